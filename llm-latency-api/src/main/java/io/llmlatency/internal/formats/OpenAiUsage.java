package io.llmlatency.internal.formats;

import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import org.jspecify.annotations.Nullable;

/** The token counts of OpenAI's Chat and Responses. Their clones mix the two spellings. */
final class OpenAiUsage {
  private OpenAiUsage() {}

  static void read(Json usage, ReplySink reply) {
    if (!usage.isPresent()) {
      return;
    }
    Usage counts = counts(usage);
    long reasoning = counts.reasoningTokens().orElse(0L);
    Long beyond = totalBeyond(counts, usage);
    // Some clones, such as xAI, leave reasoning out of the output. Their total gives it away.
    if (reasoning > 0 && beyond != null && beyond == reasoning) {
      reply.usageWithReasoningApart(counts);
    } else {
      reply.usage(counts);
    }
    reply.serviceTier(usage.get("service_tier").text());
    WireFormats.readToolCounts(usage, reply);
  }

  /** Google's clone counts reasoning in the total alone. */
  static void readGeminiReasoning(Json usage, ReplySink reply) {
    Usage counts = counts(usage);
    Long beyond = totalBeyond(counts, usage);
    if (counts.reasoningTokens().isEmpty() && beyond != null && beyond >= 0) {
      reply.usageWithReasoningApart(counts.toBuilder().reasoningTokens(beyond).build());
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
  private static @Nullable Long totalBeyond(Usage counts, Json usage) {
    Long total = usage.get("total_tokens").count();
    if (total == null || counts.inputTokens().isEmpty() || counts.outputTokens().isEmpty()) {
      return null;
    }
    return total - counts.inputTokens().get() - counts.outputTokens().get();
  }
}
