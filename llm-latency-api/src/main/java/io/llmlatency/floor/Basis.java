package io.llmlatency.floor;

/**
 * Why a {@link Floor} is taken to hold no load. The constants go from the weakest reason to the
 * strongest.
 */
public enum Basis {
  /**
   * There is no such reason. The floor is the fastest that the server has been, which is an upper
   * bound on its work: time beyond the floor is load, and time within it is work or load.
   */
  FASTEST_SEEN,
  /** The calls' times rose with the server's load, and came near enough to idle to extrapolate. */
  STEP_MODEL,
  /** The calls ran one at a time, and were too steady for other tenants to have been there. */
  ALONE,
  /** The server is a known hosted provider, whose usual pace is the product that one buys. */
  HOSTED,
  /** The server's own metrics showed it nearly idle. */
  SERVER_IDLE,
  /** The user declared the floor. */
  DECLARED;

  /** Whether the time within such a floor is work. */
  public boolean isUnloaded() {
    return this != FASTEST_SEEN;
  }
}
