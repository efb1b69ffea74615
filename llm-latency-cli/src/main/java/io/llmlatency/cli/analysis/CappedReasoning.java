package io.llmlatency.cli.analysis;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.text.Formats;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the calls that reached their cap on output while the model was still reasoning. */
final class CappedReasoning implements CallListener {
  private static final Set<String> CAP_REASONS =
      Set.of("length", "max_tokens", "max_output_tokens");

  private final AtomicLong calls = new AtomicLong();

  @Override
  public void onCall(CallRecord call) {
    if (call.outcome() == Outcome.OK && onlyReasoned(call.reply()) && reachedCap(call)) {
      calls.incrementAndGet();
    }
  }

  Optional<String> note() {
    return calls.get() == 0
        ? Optional.empty()
        : Optional.of(
            "In "
                + Formats.count(calls.get(), "call")
                + ", reasoning used up the cap on output, so no answer came: raise --max-tokens, or the request's own cap.");
  }

  private static boolean onlyReasoned(Reply reply) {
    long reasoning = reply.usage().reasoningTokens().orElse(0L);
    return (reasoning > 0 && reasoning >= reply.usage().outputTokens().orElse(0L))
        || (reply.reasoningChunks() > 0
            && reply.reasoningChunks() >= reply.outputChunks().orElse(0L));
  }

  private static boolean reachedCap(CallRecord call) {
    long written = call.reply().usage().outputTokens().orElse(0L);
    return call.request().maxTokens().filter(cap -> written >= cap).isPresent()
        || CAP_REASONS.contains(call.reply().finishReason().orElse("").toLowerCase(Locale.ROOT));
  }
}
