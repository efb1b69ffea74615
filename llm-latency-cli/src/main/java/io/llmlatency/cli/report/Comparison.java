package io.llmlatency.cli.report;

import io.llmlatency.report.Figures;
import io.llmlatency.text.Formats;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An earlier run, to set beside this one.
 *
 * @param workload the earlier workload
 * @param total the earlier figures
 * @param warnings how the workloads differ, in sentences
 */
public record Comparison(Workload workload, Figures total, List<String> warnings) {
  /** Generated prompts and sampled traffic vary by less than this from run to run. */
  private static final double TOLERANCE = 1.1;

  /** Compares the workloads. */
  public static Comparison of(Report earlier, Workload now) {
    Workload before = earlier.workload();
    List<String> warnings =
        Stream.of(
                difference(
                    "Prompt sizes differ", " tokens", before.promptTokens(), now.promptTokens()),
                difference("max_tokens differs", "", before.maxTokens(), now.maxTokens()),
                difference("Concurrency differs", " in flight", before.inFlight(), now.inFlight()),
                streaming(before.streamedShare(), now.streamedShare()))
            .flatMap(Optional::stream)
            .toList();
    return new Comparison(before, earlier.total(), warnings);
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
