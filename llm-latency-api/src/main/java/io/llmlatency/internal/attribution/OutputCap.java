package io.llmlatency.internal.attribution;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import java.util.Locale;
import java.util.Set;

/** Knows the answers that {@code max_tokens} stopped. */
public final class OutputCap {
  private static final Set<String> REASONS = Set.of("length", "max_tokens", "max_output_tokens");

  private OutputCap() {}

  public static boolean wasReached(Evidence call) {
    long written = call.reply().usage().outputTokens().orElse(0L);
    return call.request().maxTokens().filter(cap -> written >= cap).isPresent()
        || REASONS.contains(call.reply().finishReason().orElse("").toLowerCase(Locale.ROOT));
  }

  /**
   * Servers hold a tool's arguments until they are complete, and never send those that the cap cuts
   * short. A capped stream that falls silent, with tokens that its chunks do not account for, was
   * therefore decoding to its end.
   */
  static Evidence withUnsentTokens(Evidence call) {
    Timeline timeline = call.timeline();
    boolean fellSilent =
        timeline
            .lastToken()
            .filter(last -> Durations.atLeast(timeline.end().minus(last), Delivery.SHORTEST_TAIL))
            .isPresent();
    if (!fellSilent || call.reply().outcome() != Outcome.OK || !wasReached(call)) {
      return call;
    }
    Tokens tokens = new Tokens(call);
    return tokens.streamed() < 2 * tokens.streamedChunks()
        ? call
        : new Evidence(
            call.request(),
            timeline.toBuilder().lastToken(timeline.end()).build(),
            call.reply().toBuilder().firstOutputTokens(null).build(),
            call.flags());
  }
}
