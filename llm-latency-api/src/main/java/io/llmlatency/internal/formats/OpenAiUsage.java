package io.llmlatency.internal.formats;

import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import org.jspecify.annotations.Nullable;

/** The token counts of OpenAI's Chat and Responses. Compatible servers mix the two spellings. */
final class OpenAiUsage {
  private OpenAiUsage() {}

  static void read(Json usage, ReplySink reply) {
    if (!usage.isPresent()) {
      return;
    }
    Usage counts = counts(usage);
    long reasoning = counts.reasoningTokens().orElse(0L);
    Long onlyInTotal = tokensOnlyInTotal(counts, usage);
    // Some servers, such as xAI, count reasoning in the total but not in the output.
    if (reasoning > 0 && onlyInTotal != null && onlyInTotal == reasoning) {
      reply.usageWithReasoningApart(counts);
    } else {
      reply.usage(counts);
    }
    reply.serviceTier(usage.get("service_tier").text());
    WireFormats.readToolCounts(usage, reply);
  }

  /** Google's OpenAI-compatible API counts reasoning only in the total. */
  static void readGeminiReasoning(Json usage, ReplySink reply) {
    Usage counts = counts(usage);
    Long onlyInTotal = tokensOnlyInTotal(counts, usage);
    if (counts.reasoningTokens().isEmpty() && onlyInTotal != null && onlyInTotal >= 0) {
      reply.usageWithReasoningApart(counts.toBuilder().reasoningTokens(onlyInTotal).build());
    }
  }

  private static Usage counts(Json usage) {
    Json inputDetails = usage.get("prompt_tokens_details").or(usage.get("input_tokens_details"));
    Json outputDetails =
        usage.get("completion_tokens_details").or(usage.get("output_tokens_details"));
    Json cached =
        inputDetails
            .get("cached_tokens")
            .or(usage.get("prompt_cache_hit_tokens"))
            .or(usage.get("cached_tokens"))
            .or(usage.get("num_cached_tokens"));
    return Usage.builder()
        .inputTokens(usage.get("prompt_tokens").or(usage.get("input_tokens")).count())
        .cachedTokens(cached.count())
        .cacheWriteTokens(inputDetails.get("cache_write_tokens").count())
        .outputTokens(usage.get("completion_tokens").or(usage.get("output_tokens")).count())
        .reasoningTokens(
            outputDetails.get("reasoning_tokens").or(usage.get("reasoning_tokens")).count())
        .build();
  }

  /** Returns the total less input and output, if all three are there. */
  private static @Nullable Long tokensOnlyInTotal(Usage counts, Json usage) {
    Long total = usage.get("total_tokens").count();
    if (total == null || counts.inputTokens().isEmpty() || counts.outputTokens().isEmpty()) {
      return null;
    }
    return total - counts.inputTokens().get() - counts.outputTokens().get();
  }
}
