package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.WireFormats.asksForReasoning;
import static io.llmlatency.internal.formats.WireFormats.typeOf;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Output;
import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.Objects;

/** Cohere's Chat, in both versions. The provider Writer also uses /v1/chat, for OpenAI's format. */
final class Cohere implements WireFormat {
  @Override
  public boolean matches(String path) {
    return path.endsWith("/v2/chat") || path.endsWith("/v1/chat");
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    request
        .provider(
            path.endsWith("/v1/chat") && body.get("messages").isPresent() ? "openai" : "cohere")
        .operation("chat")
        .model(body.get("model").text())
        .streamed(body.get("stream").isTrue())
        .maxTokens(body.get("max_tokens").count())
        .asksForReasoning(asksForReasoning(body.get("thinking").get("type")));
    return !body.isPresent() || body.get("model").isPresent();
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    if (event.get("choices").isPresent()) {
      OpenAiChat.read(event, reply);
      return;
    }
    Json delta = event.get("delta");
    Json message = delta.get("message");
    switch (Objects.requireNonNullElse(event.get("event_type").text(), typeOf(event))) {
      case "content-start", "content-delta" -> {
        reply.output(message.get("content").get("text"), Output.ANSWER);
        reply.output(message.get("content").get("thinking"), Output.REASONING);
      }
      case "tool-plan-delta" -> reply.output(message.get("tool_plan"), Output.REASONING);
      case "tool-call-start", "tool-call-delta" ->
          readTool(message.get("tool_calls").get("function"), reply);
      case "text-generation" -> reply.output(event.get("text"), Output.ANSWER);
      case "tool-calls-chunk" -> {
        reply.output(event.get("text"), Output.REASONING);
        readTool(event.get("tool_call_delta"), reply);
      }
      case "search-results" -> reply.flag(Flag.SERVER_WORK);
      case "message-end", "stream-end" -> {
        readResult(event.get("response"), reply);
        readResult(delta.or(event), reply);
        reply.done();
      }
      case "message-start", "stream-start", "" -> readResult(event, reply);
      default -> {}
    }
  }

  private static void readTool(Json tool, ReplySink reply) {
    reply.output(tool.get("name"), Output.ANSWER);
    reply.output(tool.get("arguments").or(tool.get("parameters")), Output.ANSWER);
  }

  private static void readResult(Json result, ReplySink reply) {
    reply.id(result.get("id").or(result.get("generation_id")).text());
    Errors.failIfAny(result.get("error"), reply);
    reply.finishReason(result.get("finish_reason").text());
    // The billed units leave out the template and the tools, which the model processes too.
    Json usage = result.get("usage").or(result.get("meta"));
    Json tokens = usage.get("tokens");
    reply.usage(
        Usage.builder()
            .inputTokens(tokens.get("input_tokens").count())
            .cachedTokens(usage.get("cached_tokens").count())
            .outputTokens(tokens.get("output_tokens").count())
            .reasoningTokens(tokens.get("reasoning_tokens").count())
            .build());
  }
}
