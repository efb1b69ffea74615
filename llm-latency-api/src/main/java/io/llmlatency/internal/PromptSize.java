package io.llmlatency.internal;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Usage;
import java.util.Optional;

/**
 * The size of a call's prompt: the server's count, or else the one that the caller declared, or
 * else a token for every four bytes of the request.
 *
 * @param tokens all of them, cached ones included
 * @param cachedTokens those that the server read from its cache, at most {@code tokens}
 * @param counted false if {@code tokens} is estimated from the request's bytes
 */
public record PromptSize(long tokens, long cachedTokens, boolean counted) {
  /** Roughly right for English text in JSON. */
  public static final int BYTES_PER_TOKEN = 4;

  /** What a probe sends by default, and so what its calibration covers. */
  public static final int PROBE_TOKENS = 200;

  /** Returns the size of a finished call's prompt, if anything shows it. */
  public static Optional<PromptSize> of(Evidence call) {
    return of(call.request(), call.reply().usage());
  }

  /** Returns the same from a call's parts. Before there is an answer, pass {@link Usage#NONE}. */
  public static Optional<PromptSize> of(CallRequest request, Usage usage) {
    // Some gateways send zero for the counts that they lack.
    Optional<Long> count = usage.inputTokens().filter(n -> n > 0).or(request::promptTokens);
    long cached = Math.max(0, usage.cachedTokens().orElse(0L));
    return count
        .or(() -> request.bytes().filter(n -> n > 0).map(bytes -> bytes / BYTES_PER_TOKEN))
        .map(tokens -> new PromptSize(tokens, Math.min(cached, tokens), count.isPresent()));
  }

  /** The tokens that the server had to process. */
  public long uncachedTokens() {
    return tokens - cachedTokens;
  }
}
