package io.llmlatency.cli.workload;

import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.function.IntToLongFunction;

/** What a plan will spend, over all its targets. */
public final class Cost {
  /** A loop that runs for a time has no fixed number of calls, so this many are sampled. */
  private static final int TIMED_SAMPLE = 1_000;

  private static final Duration WORTH_MENTIONING = Duration.ofMinutes(1);

  private final boolean callsKnown;
  private long calls;
  private long promptTokens;
  private long outputTokens;
  private boolean uncapped;
  private Duration scheduled = Duration.ZERO;

  public Cost(Plan plan) {
    this.callsKnown = plan.calls().isPresent();
    plan.turns().forEach(turn -> add(turn.batch()));
  }

  /** The tokens of all prompts and all answers at their caps. */
  public long tokens() {
    return promptTokens + outputTokens;
  }

  /** Returns the cost in words, such as "20 calls: about 4,000 prompt tokens and ...". */
  public String text() {
    long per = callsKnown ? 1 : calls;
    String answers =
        uncapped
            ? "answers with no cap"
            : (callsKnown ? "at most " : "") + Formats.count(outputTokens / per, "output token");
    String tokens =
        "about " + Formats.count(promptTokens / per, "prompt token") + " and " + answers;
    if (!callsKnown) {
      return "calls for " + length(scheduled) + ", each with " + tokens;
    }
    return Formats.count(calls, "call")
        + (scheduled.compareTo(WORTH_MENTIONING) < 0 ? "" : " over at least " + length(scheduled))
        + ": "
        + tokens;
  }

  /** Returns how long a run takes, in the units that suit it. */
  public static String length(Duration run) {
    if (run.toMinutes() < 2) {
      return Formats.time(run);
    } else if (run.toHours() < 2) {
      return run.toMinutes() + " min";
    }
    return run.toDays() < 2
        ? run.toHours() + " h " + run.toMinutesPart() + " min"
        : run.toDays() + " days";
  }

  private void add(Batch batch) {
    Duration limit = batch.timeLimit();
    IntToLongFunction due = batch.dueNanos();
    int size = limit == null ? batch.size() : Math.min(batch.size(), TIMED_SAMPLE);
    for (int i = 0; i < size; i++) {
      RequestTemplate request = batch.requests().apply(i);
      calls++;
      promptTokens += request.promptTokens();
      outputTokens += request.maxTokens();
      uncapped |= request.maxTokens() == 0;
    }
    if (limit != null) {
      scheduled = scheduled.plus(limit);
    } else if (due != null && size > 0) {
      scheduled = scheduled.plusNanos(due.applyAsLong(size - 1));
    }
  }
}
