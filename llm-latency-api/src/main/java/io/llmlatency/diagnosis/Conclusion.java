package io.llmlatency.diagnosis;

import java.util.Optional;

/**
 * The main cause of some calls' time, and what to do about it.
 *
 * @param cause one sentence, which also says how sure that is
 * @param action one sentence, with a figure only where the calls show what it would save
 * @param saving that saving, if the action is a {@link Lever}
 */
public record Conclusion(String cause, String action, Optional<Saving> saving) {
  /** Whether the cause is load on the server. */
  public boolean isLoad() {
    return saving.filter(advice -> advice.lever() == Lever.CAPACITY).isPresent();
  }
}
