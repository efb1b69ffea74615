package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;

/**
 * The size of a call. The first output token is part of prefill, and is in none of these counts.
 *
 * @param uncached prompt tokens that the server had to process
 * @param cached prompt tokens that it says it read from its cache
 * @param unseen tokens generated before the first output arrived: hidden reasoning, or all of an
 *     answer that came whole
 * @param seen tokens generated after that, whose time was measured
 */
public record Size(long uncached, long cached, long unseen, long seen) {
  public static final Size NONE = new Size(0, 0, 0, 0);

  public long prompt() {
    return uncached + cached;
  }

  public long generated() {
    return unseen + seen;
  }

  double prefillOn(Floor floor) {
    return floor.prefillMillis(uncached, cached);
  }

  double unseenOn(Floor floor) {
    return floor.decodeMillis(prompt(), unseen);
  }

  double seenOn(Floor floor) {
    return floor.decodeMillis(prompt() + unseen, seen);
  }

  double firstOutputOn(Floor floor) {
    return prefillOn(floor) + unseenOn(floor);
  }

  double decodeOn(Floor floor) {
    return unseenOn(floor) + seenOn(floor);
  }

  double totalOn(Floor floor) {
    return prefillOn(floor) + decodeOn(floor);
  }
}
