package io.llmlatency.cli.analysis;

import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.cli.report.Workload;
import io.llmlatency.report.Figures;
import io.llmlatency.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Says what limits a report's figures. */
final class Caveats {
  private Caveats() {}

  static List<String> of(Workload workload, Figures total, AlertSnapshot alerts) {
    List<String> notes = new ArrayList<>();
    if (total.estimated()) {
      notes.add(
          "Queue and prefill are estimated in "
              + calls(total.summary().calls(Split.ESTIMATED), total)
              + ": prefill is what an unqueued call of that size takes, and queue is the excess.");
    }
    long decodes = total.summary().estimates(Figure.DECODE);
    if (decodes > 0) {
      notes.add(
          "Decode is estimated in "
              + calls(decodes, total)
              + ", where tokens were not seen as they were made.");
    }
    workload
        .unsplitReasons()
        .forEach(
            (reason, count) ->
                notes.add(
                    "\"server\" is time that could not be split in "
                        + calls(count, total)
                        + ": "
                        + cause(reason)
                        + "."));
    workload
        .flags()
        .forEach(
            (flag, count) ->
                effect(flag)
                    .ifPresent(
                        effect -> notes.add("In " + calls(count, total) + ", " + effect + ".")));
    if (alerts.unwatchedCalls() > 0) {
      notes.add(
          "Trend alerts skipped "
              + calls(alerts.unwatchedCalls(), total)
              + ": there are too many scenarios, endpoints and models.");
    }
    return notes;
  }

  private static String calls(long count, Figures total) {
    return count == total.summary().calls() ? "every call" : Formats.count(count, "call");
  }

  private static String cause(UnsplitReason reason) {
    return switch (reason) {
      case NOT_STREAMED -> "the answer was not streamed, and had no token counts or no floor yet";
      case ANSWERS_ALIKE -> "unstreamed answers that all have one length show no time per token";
      case NO_OUTPUT -> "no token came";
      case SLOW_CONSUMER -> "the caller read late";
      case BURST -> "the answer came in one burst";
      case HIDDEN_REASONING -> "the wait includes hidden reasoning";
      case HELD_TOKENS -> "the first chunk held many tokens";
      case SERVER_WORK -> "the server also searched, ran tools or compacted the context";
      case UNREPORTED -> "the time is in none of the server's own figures";
      case UNREADABLE ->
          "the response could not be read, as on a path or in a format that is not supported";
      case UNKNOWN_PROMPT_SIZE -> "the prompt's size is unknown";
      case BEYOND_FLOOR -> "the prompt is far longer than those that the floor was learned from";
      case NO_FLOOR -> "no floor was known yet, which probe --calibrate or --floors would fix";
    };
  }

  private static Optional<String> effect(Flag flag) {
    return Optional.ofNullable(
        switch (flag) {
          case COLD_START -> "the server had to load the model, which counts as queue";
          case BURST -> "the answer came in one burst, as from a buffering proxy";
          case HIDDEN_REASONING -> "the model did hidden reasoning before its first token";
          case HELD_TOKENS -> "the first chunk held several tokens";
          case SERVER_WORK -> "the server also searched, ran tools or compacted the context";
          case SLOW_CONSUMER -> "the caller read late, so decode is left out";
          case CHUNKS_AS_TOKENS ->
              "the server counted no tokens, so time per token is time per chunk";
          case NETWORK_PARTIAL -> "the round trip is unknown, so network does not include it";
          case UNREADABLE -> "the response could not be read, so its tokens are missing";
          default -> null;
        });
  }
}
