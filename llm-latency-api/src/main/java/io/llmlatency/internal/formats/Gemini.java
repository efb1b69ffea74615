package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.Errors.failIfAny;
import static io.llmlatency.internal.formats.WireFormats.flagServerWorkIfAny;
import static io.llmlatency.internal.formats.WireFormats.readChoiceIndex;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Output;
import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Google's {@code generateContent}, on the Gemini API and on Vertex AI. */
final class Gemini implements WireFormat {
  private static final ModelPath PATH =
      ModelPath.google("", "generateContent|streamGenerateContent");

  /** The reasons that both services number alike, in the order of their numbers from 1. */
  private static final List<String> FINISH_REASONS =
      List.of("STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "OTHER");

  @Override
  public boolean matches(String path) {
    return PATH.matches(path);
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    // Requests are JSON for protocol buffers, which allows both spellings.
    Json config = body.get("generationConfig").or(body.get("generation_config"));
    Json thinking = config.get("thinkingConfig").or(config.get("thinking_config"));
    Json budget = thinking.get("thinkingBudget").or(thinking.get("thinking_budget"));
    request
        .provider(path.contains("/publishers/") ? "gcp.vertex_ai" : "gcp.gemini")
        .operation("generate_content")
        .model(PATH.model(path))
        .streamed(path.endsWith("streamGenerateContent"))
        .maxTokens(config.get("maxOutputTokens").or(config.get("max_output_tokens")).count())
        .asksForReasoning(thinking.hasContent() && !Objects.equals(budget.count(), 0L));
    return true;
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    reply.id(event.get("responseId").text());
    reply.model(event.get("modelVersion").text());
    for (Json candidate : event.get("candidates").elements()) {
      for (Json part : candidate.get("content").get("parts").elements()) {
        readPart(part, reply);
      }
      flagServerWorkIfAny(
          reply, candidate.get("groundingMetadata"), candidate.get("urlContextMetadata"));
      readChoiceIndex(candidate.get("index"), reply);
      reply.finishReason(finishReason(candidate.get("finishReason")));
    }
    reply.finishReason(event.get("promptFeedback").get("blockReason").text());
    Json usage = event.get("usageMetadata");
    reply.usageWithReasoningApart(
        Usage.builder()
            .inputTokens(usage.get("promptTokenCount").count())
            .cachedTokens(usage.get("cachedContentTokenCount").count())
            .outputTokens(usage.get("candidatesTokenCount").count())
            .reasoningTokens(usage.get("thoughtsTokenCount").count())
            .build());
    reply.serviceTier(usage.get("serviceTier").or(usage.get("trafficType")).text());
    flagServerWorkIfAny(reply, usage.get("toolUsePromptTokenCount"));
    failIfAny(event.get("error"), reply);
  }

  /** Google's gRPC-style clients ask for numbers in place of names. */
  private static @Nullable String finishReason(Json reason) {
    Long number = reason.count();
    if (number == null || number == 0) {
      return reason.text();
    }
    return number <= FINISH_REASONS.size()
        ? FINISH_REASONS.get(number.intValue() - 1)
        : number.toString();
  }

  private static void readPart(Json part, ReplySink reply) {
    Output kind = part.get("thought").isTrue() ? Output.REASONING_SUMMARY : Output.ANSWER;
    reply.output(part.get("text"), kind);
    reply.output(part.get("functionCall"), kind);
    reply.output(part.get("executableCode"), kind);
    reply.output(part.get("inlineData").get("data"), kind);
    if (part.get("toolCall").or(part.get("codeExecutionResult")).isPresent()) {
      reply.flag(Flag.SERVER_WORK);
    }
  }
}
