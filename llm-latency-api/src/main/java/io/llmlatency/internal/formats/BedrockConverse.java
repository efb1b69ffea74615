package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.WireFormats.asksForReasoning;
import static java.time.temporal.ChronoUnit.MILLIS;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Output;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import org.jspecify.annotations.Nullable;

/**
 * Amazon Bedrock's Converse. Each kind of event has members of its own, so it can be read without
 * its name.
 */
final class BedrockConverse implements WireFormat {
  private static final ModelPath PATH = ModelPath.bedrock("converse|converse-stream");

  @Override
  public boolean matches(String path) {
    return PATH.matches(path);
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    Json forModel = body.get("additionalModelRequestFields");
    request
        .provider("aws.bedrock")
        .operation("chat")
        .model(PATH.model(path))
        .streamed(path.endsWith("-stream"))
        .maxTokens(body.get("inferenceConfig").get("maxTokens").count())
        .asksForReasoning(
            asksForReasoning(forModel.get("thinking").get("type"))
                || asksForReasoning(forModel.get("reasoningConfig").get("type"))
                || asksForReasoning(forModel.get("reasoning_effort")));
    return true;
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    read(event, reply);
    if (event.get("usage").or(event.get("metrics")).isPresent()) {
      reply.done();
    }
  }

  static void read(Json event, ReplySink reply) {
    if (event.get("role").isPresent()) {
      reply.generationStarted(); // No block is opened for reasoning.
    }
    flagIfServerTool(event.get("start"), reply);
    for (Json block : event.get("output").get("message").get("content").elements()) {
      flagIfServerTool(block, reply);
    }
    boolean optimized = "optimized".equals(event.get("performanceConfig").get("latency").text());
    reply.serviceTier(optimized ? "optimized" : event.get("serviceTier").get("type").text());
    Json delta = event.get("delta");
    reply.output(delta.get("text"), Output.ANSWER);
    reply.output(delta.get("toolUse").get("input"), Output.ANSWER);
    reply.output(event.get("start").get("toolUse").get("name"), Output.ANSWER);
    Json reasoning = delta.get("reasoningContent");
    reply.output(reasoning.get("text"), Output.REASONING);
    reply.output(reasoning.get("redactedContent"), Output.REASONING_SUMMARY);
    if (reasoning.get("signature").hasText()) {
      reply.reasoningEnded();
    }
    reply.finishReason(event.get("stopReason").text());
    readUsage(event.get("usage"), reply);
    reply.timings(
        ServerTimings.builder()
            .total(event.get("metrics").get("latencyMs").duration(MILLIS))
            .build());
  }

  private static void flagIfServerTool(Json block, ReplySink reply) {
    if (WireFormats.typeOf(block.get("toolUse")).equals("server_tool_use")
        || block.get("toolResult").isPresent()) {
      reply.flag(Flag.SERVER_WORK);
    }
  }

  /** Bedrock spells each count {@code …Tokens} in some places, {@code …TokenCount} in others. */
  static void readUsage(Json usage, ReplySink reply) {
    if (usage.isPresent()) {
      reply.usageWithCacheApart(
          Usage.builder()
              .inputTokens(count(usage, "input"))
              .cachedTokens(count(usage, "cacheReadInput"))
              .cacheWriteTokens(count(usage, "cacheWriteInput"))
              .outputTokens(count(usage, "output"))
              .build());
    }
  }

  private static @Nullable Long count(Json usage, String kind) {
    return usage.get(kind + "Tokens").or(usage.get(kind + "TokenCount")).count();
  }
}
