package io.llmlatency.cli.report;

import io.llmlatency.text.Formats;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says how the workloads of two runs differ. */
final class WorkloadDifferences {
  /** Generated prompts and sampled traffic vary by less than this from run to run. */
  private static final double TOLERANCE = 1.1;

  private WorkloadDifferences() {}

  static List<String> of(Workload before, Workload now) {
    return Stream.of(
            difference("Prompt sizes differ", " tokens", before.promptTokens(), now.promptTokens()),
            difference("max_tokens differs", "", before.maxTokens(), now.maxTokens()),
            difference("Concurrency differs", " in flight", before.inFlight(), now.inFlight()),
            streaming(before.streamedShare(), now.streamedShare()))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<String> difference(
      String what, String unit, Workload.@Nullable Range before, Workload.@Nullable Range now) {
    boolean alike =
        (before == null || now == null)
            ? Objects.equals(before, now)
            : isWithin(TOLERANCE, before.median(), now.median())
                && isWithin(2, before.max(), now.max());
    return alike
        ? Optional.empty()
        : Optional.of(what + ": " + text(before, unit) + " before, " + text(now, unit) + " now.");
  }

  private static Optional<String> streaming(double before, double now) {
    return Math.abs(before - now) <= TOLERANCE - 1
        ? Optional.empty()
        : Optional.of(
            "Streaming differs: "
                + Formats.percent(before)
                + " of calls before, "
                + Formats.percent(now)
                + " now.");
  }

  private static boolean isWithin(double factor, long a, long b) {
    return Math.max(a, b) <= factor * Math.min(a, b);
  }

  private static String text(Workload.@Nullable Range range, String unit) {
    return range == null ? "not recorded" : range.text(unit);
  }
}
