package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.Errors.failIfAny;
import static io.llmlatency.internal.formats.WireFormats.asksForReasoning;
import static io.llmlatency.internal.formats.WireFormats.typeOf;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Output;
import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Anthropic's Messages, also served by Vertex AI and by many gateways and local engines. */
final class Anthropic implements WireFormat {
  private static final ModelPath VERTEX =
      ModelPath.google("/publishers/anthropic/models", "rawPredict|streamRawPredict");

  @Override
  public boolean matches(String path) {
    return path.endsWith("/v1/messages") || VERTEX.matches(path);
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    String onVertex = VERTEX.model(path);
    request
        .provider(onVertex != null ? "gcp.vertex_ai" : "anthropic")
        .operation("chat")
        .model(onVertex != null ? onVertex : body.get("model").text())
        .streamed(body.get("stream").isTrue() || path.endsWith("streamRawPredict"))
        .maxTokens(body.get("max_tokens").count())
        .asksForReasoning(asksForReasoning(body.get("thinking").get("type")));
    boolean hasModel = onVertex != null || body.get("model").isPresent();
    return !"count-tokens".equals(onVertex) && (hasModel || !body.isPresent());
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    read(event, reply);
  }

  static void read(Json event, ReplySink reply) {
    switch (typeOf(event)) {
      case "content_block_start" -> readBlock(event.get("content_block"), reply);
      case "content_block_delta" -> readDelta(event.get("delta"), reply);
      case "message" -> readMessage(event, reply);
      case "message_start" -> readMessage(event.get("message"), reply);
      case "message_delta" -> {
        reply.finishReason(event.get("delta").get("stop_reason").text());
        readUsage(event.get("usage"), reply);
      }
      case "message_stop" -> reply.done();
      case "error" -> {
        failIfAny(event.get("error"), reply);
        reply.failed();
      }
      case "" -> failIfAny(event.get("error"), reply);
      default -> {}
    }
  }

  private static void readBlock(Json block, ReplySink reply) {
    reply.output(block.get("text").or(block.get("name")), Output.ANSWER);
    reply.output(block.get("thinking"), Output.REASONING);
    if (typeOf(block).equals("thinking")) {
      // Not at message_start, which gateways and local engines send before the call has queued.
      reply.generationStarted();
    } else if (typeOf(block).equals("redacted_thinking")) {
      reply.output(block.get("data"), Output.REASONING_SUMMARY);
    }
    flagIfServerTool(block, reply);
  }

  private static void flagIfServerTool(Json block, ReplySink reply) {
    String type = typeOf(block);
    if (type.endsWith("_tool_use") || type.endsWith("_tool_result") || type.equals("compaction")) {
      reply.flag(Flag.SERVER_WORK);
    }
  }

  private static void readDelta(Json delta, ReplySink reply) {
    switch (typeOf(delta)) {
      case "text_delta" -> reply.output(delta.get("text"), Output.ANSWER);
      case "input_json_delta" -> reply.output(delta.get("partial_json"), Output.ANSWER);
      case "thinking_delta" -> reply.output(delta.get("thinking"), Output.REASONING);
      case "signature_delta" -> reply.reasoningEnded();
      default -> {}
    }
  }

  private static void readMessage(Json message, ReplySink reply) {
    reply.id(message.get("id").text());
    reply.model(message.get("model").text());
    reply.finishReason(message.get("stop_reason").text());
    readUsage(message.get("usage"), reply);
    for (Json block : message.get("content").elements()) {
      flagIfServerTool(block, reply);
    }
  }

  private static void readUsage(Json usage, ReplySink reply) {
    // The top-level counts leave out context compaction, so the iterations are added up.
    List<Json> iterations = usage.get("iterations").elements();
    List<Json> steps = iterations.size() > 1 ? iterations : List.of(usage);
    reply.usageWithCacheApart(
        Usage.builder()
            .inputTokens(sum(steps, "input_tokens"))
            .cachedTokens(sum(steps, "cache_read_input_tokens"))
            .cacheWriteTokens(sum(steps, "cache_creation_input_tokens"))
            .outputTokens(sum(steps, "output_tokens"))
            .reasoningTokens(usage.get("output_tokens_details").get("thinking_tokens").count())
            .build());
    if (steps.size() > 1) {
      reply.flag(Flag.SERVER_WORK);
    }
    WireFormats.readToolCounts(usage, reply);
    boolean fast = "fast".equals(usage.get("speed").text());
    reply.serviceTier(fast ? "fast" : usage.get("service_tier").text());
  }

  private static @Nullable Long sum(List<Json> steps, String name) {
    Long sum = null;
    for (Json step : steps) {
      Long count = step.get(name).count();
      if (count != null) {
        sum = sum == null ? count : sum + count;
      }
    }
    return sum;
  }
}
