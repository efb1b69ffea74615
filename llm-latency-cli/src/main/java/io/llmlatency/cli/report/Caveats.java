package io.llmlatency.cli.report;

import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.attribution.OutputCap;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.stats.Summary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Says what limits a report's figures. Not thread-safe. */
final class Caveats {
  private long cappedWhileReasoning;

  void add(CallRecord call) {
    if (call.outcome() == Outcome.OK
        && onlyReasoned(call.reply())
        && OutputCap.wasReached(call.evidence())) {
      cappedWhileReasoning++;
    }
  }

  List<String> notes(Workload workload, Summary total, AlertSnapshot alerts) {
    Map<String, Long> notes = new LinkedHashMap<>();
    notes.put(
        "Queue and prefill are estimated in %s: prefill is what the fastest calls of that size take, and queue is the excess.",
        total.calls(Split.ESTIMATED));
    notes.put(
        "Decode is estimated in %s, where tokens were not seen as they were made.",
        total.estimates(Figure.DECODE));
    workload.unsplitReasons.forEach(
        (reason, calls) ->
            notes.put(
                "\"server\" is time that could not be split in %s: " + cause(reason) + ".", calls));
    workload.flags.forEach(
        (flag, calls) ->
            effect(flag).ifPresent(effect -> notes.put("In %s, " + effect + ".", calls)));
    notes.put(
        "Trend alerts skipped %s: there are too many scenarios, endpoints and models.",
        alerts.unwatchedCalls());
    notes.put(
        "In %s, reasoning used up the cap on output, so no answer came: raise --max-tokens, or the request's own cap.",
        cappedWhileReasoning);
    return notes.entrySet().stream()
        .filter(note -> note.getValue() > 0)
        .map(note -> note.getKey().replace("%s", calls(note.getValue(), total)))
        .toList();
  }

  private static String calls(long count, Summary total) {
    return count == total.calls() ? "every call" : Formats.count(count, "call");
  }

  private static boolean onlyReasoned(Reply reply) {
    long reasoning = reply.usage().reasoningTokens().orElse(0L);
    return (reasoning > 0 && reasoning >= reply.usage().outputTokens().orElse(0L))
        || (reply.reasoningChunks() > 0
            && reply.reasoningChunks() >= reply.outputChunks().orElse(0L));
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
      case CACHED_ANSWER -> "a gateway answered from its cache";
      case UNREPORTED -> "the time is in none of the server's own figures";
      case UNREADABLE ->
          "the response could not be read, as on a path or in a format that is not supported";
      case UNKNOWN_PROMPT_SIZE -> "the prompt's size is unknown";
      case QUEUE_OR_PREFILL ->
          "even the fastest calls waited this long, so it is prefill or a queue that never empties";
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
