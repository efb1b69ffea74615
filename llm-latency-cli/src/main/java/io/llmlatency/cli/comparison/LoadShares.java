package io.llmlatency.cli.comparison;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.Phase;
import io.llmlatency.internal.text.Formats;
import java.util.Optional;

/** Says how much of two targets' time is load, which only capacity can cut. */
record LoadShares(MeanCall before, MeanCall after) {
  /** Load is worth naming from this share of the time. */
  private static final double LARGE = 0.25;

  /** Shares that lie closer are given as one. */
  private static final double SIMILAR = 0.15;

  /** Queue or slowdown is named only from this share of the load. */
  private static final double NAMED_PART = 0.2;

  /** Returns the shares if both are known, and either is large. */
  static Optional<LoadShares> of(MeanCall before, MeanCall after) {
    boolean known = before.loadShare() != null && after.loadShare() != null;
    return known && Math.max(load(before), load(after)) >= LARGE
        ? Optional.of(new LoadShares(before, after))
        : Optional.empty();
  }

  /** Whether the second target has clearly less of it. */
  boolean falls() {
    return load(after) < load(before) - SIMILAR;
  }

  String clause(String first, String second) {
    String ofSecond = share(after) + " of " + second + "'s time is ";
    String ofFirst = share(before) + " of " + first + "'s";
    if (Math.min(load(before), load(after)) >= LARGE && !kind(before).equals(kind(after))) {
      return ofSecond + kind(after) + ", where " + ofFirst + " is " + kind(before);
    }
    return Math.abs(load(before) - load(after)) < SIMILAR
        ? "at this load " + ofSecond + kind(after) + ", much as with " + first
        : ofSecond + kind(falls() ? before : after) + ", against " + ofFirst;
  }

  private static String share(MeanCall calls) {
    boolean estimate = calls.estimated() || !kind(calls).equals("queue");
    return (calls.atLeast() ? "at least " : estimate ? "about " : "")
        + Formats.percent(load(calls));
  }

  private static String kind(MeanCall calls) {
    double queue = calls.share(Phase.QUEUE);
    if (queue >= (1 - NAMED_PART) * load(calls)) {
      return "queue";
    } else if (calls.share(Phase.SERVER) >= LARGE) {
      return "queue or slowdown";
    }
    return queue < NAMED_PART * load(calls) ? "slowdown" : "queue and slowdown";
  }

  private static double load(MeanCall calls) {
    return requireNonNull(calls.loadShare());
  }
}
