package io.llmlatency.internal.attribution;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.floor.ModelHistory;
import io.llmlatency.internal.floor.Sample;
import io.llmlatency.internal.floor.Size;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Puts a {@link Measurement} into the numbers that a floor takes. */
final class Sampling {
  /** With any of these, a call's time is not that of generating its counted tokens in a row. */
  private static final Set<Flag> NOT_ONE_GENERATION =
      Set.of(
          Flag.CACHED_ANSWER,
          Flag.SERVER_WORK,
          Flag.SLOW_CONSUMER,
          Flag.MULTIPLE_CHOICES,
          Flag.UNREADABLE);

  private Sampling() {}

  /**
   * Returns nothing if no part of the call can be read against a floor. The prompt is left to
   * {@link ModelHistory#withPrompt}.
   */
  static Optional<Sample> of(Evidence call, Measurement measured) {
    boolean finished = call.reply().outcome() == Outcome.OK;
    Duration prefill = measured.phase(Phase.PREFILL);
    Duration decode = measured.phase(Phase.DECODE);
    Duration lastOutput = call.timeline().end().minus(measured.phase(Phase.TAIL));
    if (measured.obstacle().isPresent()) {
      // Nothing shows where the wait ended, so the call is read as one that came whole.
      double time = Durations.toMillis(measured.rest().plus(prefill).plus(decode));
      Sample.When when = ModelHistory.when(call, lastOutput);
      return measured
          .outputTokens()
          .filter(n -> n > 0 && finished)
          .filter(n -> measured.flags().stream().noneMatch(NOT_ONE_GENERATION::contains))
          .map(n -> new Sample(when, new Size(0, 0, n - 1, 0), time, 0, clues(call, measured, 0)));
    }
    boolean reported = measured.phases().containsKey(Phase.PREFILL);
    // The chunks of a stream that was cut short may each hold several tokens.
    double pace =
        measured
            .pace()
            .filter(time -> finished || measured.outputTokens().isPresent())
            .map(Durations::toMillis)
            .orElse(0.0);
    long unseen = pace == 0 || measured.isReported() ? 0 : measured.extrapolatedTokens();
    Duration extrapolated = unseen == 0 ? Duration.ZERO : measured.extrapolated();
    Duration seenTime = decode.minus(extrapolated);
    long seen =
        pace == 0
            ? 0
            : measured
                .outputTokens()
                .map(all -> Math.max(0, all - 1 - unseen))
                .orElse(Math.round(Durations.toMillis(seenTime) / pace));
    Duration wait = reported ? prefill : measured.rest();
    Sample.When when = ModelHistory.when(call, lastOutput.minus(decode).plus(extrapolated));
    double stalls =
        measured.timePerOutputToken().isPresent() ? Stalls.millisIn(call.reply().gaps(), seen) : 0;
    return Optional.of(
        new Sample(
            when,
            new Size(0, 0, unseen, seen),
            Durations.toMillis(wait.plus(extrapolated)),
            seen == 0 ? 0 : Durations.toMillis(seenTime),
            clues(call, measured, Math.min(stalls, 0.9 * Durations.toMillis(seenTime)))));
  }

  private static Sample.Clues clues(Evidence call, Measurement measured, double stalls) {
    Duration loading = call.reply().reported().load().orElse(Duration.ZERO);
    boolean leavesRemainder =
        measured.isReported()
            && measured.obstacle().isEmpty()
            && !measured.phases().containsKey(Phase.QUEUE);
    return new Sample.Clues(
        call.request().scenario(),
        measured.isReported(),
        Durations.toMillis(
            Durations.excess(measured.phase(Phase.QUEUE), loading).plus(measured.routerQueue())),
        leavesRemainder ? Durations.toMillis(Durations.excess(measured.rest(), loading)) : 0,
        stalls,
        call.reply().model().orElse(null),
        call.reply().serverLoad().orElse(null));
  }

  /** Whether a sample's tokens account for the call's decoding, so that its load can be known. */
  static boolean coversDecode(Sample sample, Measurement measured) {
    return sample.size().unseen() + sample.size().seen() > 0
        || measured.outputTokens().filter(n -> n == 1).isPresent();
  }
}
