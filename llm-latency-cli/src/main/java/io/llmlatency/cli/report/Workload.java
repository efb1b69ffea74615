package io.llmlatency.cli.report;

import io.llmlatency.call.Flag;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.text.Formats;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What was asked of the servers, without which the figures mean little.
 *
 * @param from the start of the first call
 * @param to the end of the last
 * @param endpoints the first few that were called
 * @param models the first few that were asked for
 * @param streamedShare the share of the calls that were streamed
 * @param promptTokens the prompts' sizes
 * @param promptsSizedByBytes whether some of those are guessed from the request's bytes
 * @param outputTokens the answers' sizes
 * @param maxTokens the caps on them
 * @param inFlight the calls that a process had running at an endpoint as each began, itself
 *     included
 * @param errors the failures by HTTP status or exception
 * @param flags how many calls have each flag
 * @param unsplitReasons why successful calls have a server phase
 * @param guardDecisions what a queue guard did with the calls that it saw
 */
public record Workload(
    @Nullable Instant from,
    @Nullable Instant to,
    List<String> endpoints,
    List<String> models,
    double streamedShare,
    @Nullable Range promptTokens,
    boolean promptsSizedByBytes,
    @Nullable Range outputTokens,
    @Nullable Range maxTokens,
    @Nullable Range inFlight,
    Map<String, Long> errors,
    Map<Flag, Long> flags,
    Map<UnsplitReason, Long> unsplitReasons,
    Map<GuardDecision, Long> guardDecisions) {

  private static final int MAX_NAMES = 3;

  /** Returns the models and endpoints, as in " to small, large at llm.test:443". */
  public String subject() {
    return names(" to ", models) + names(" at ", endpoints);
  }

  private static String names(String before, List<String> names) {
    String first =
        names.stream().limit(MAX_NAMES).map(Formats::name).collect(Collectors.joining(", "));
    return names.isEmpty() ? "" : before + first + (names.size() > MAX_NAMES ? " and others" : "");
  }

  /** The extremes and the middle of some counts. */
  public record Range(long min, long median, long max) {
    /** Returns the range as in {@code 64}, or {@code 200 to 2,000 (median 310)}. */
    public String text(String unit) {
      return min == max
          ? Formats.count(min) + unit
          : Formats.count(min)
              + " to "
              + Formats.count(max)
              + unit
              + " (median "
              + Formats.count(median)
              + ")";
    }
  }
}
