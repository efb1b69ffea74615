package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.Errors.failIfAny;
import static io.llmlatency.internal.formats.WireFormats.flagServerWorkIfAny;
import static io.llmlatency.internal.formats.WireFormats.typeOf;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Output;
import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.Objects;

/** Google's Interactions API. */
final class GeminiInteractions implements WireFormat {
  @Override
  public boolean matches(String path) {
    return path.endsWith("/interactions");
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    boolean streamed = body.get("stream").isTrue();
    request
        .provider("gcp.gemini")
        .operation("generate_content")
        .model(body.get("model").text())
        .streamed(streamed)
        .maxTokens(body.get("generation_config").get("max_output_tokens").count());
    boolean onlyEnqueues = body.get("background").isTrue() && !streamed;
    return !body.isPresent() || (body.get("model").isPresent() && !onlyEnqueues);
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    switch (Objects.requireNonNullElse(event.get("event_type").text(), "")) {
      case "step.start" -> readStep(event.get("step"), reply);
      case "step.delta" -> readDelta(event.get("delta"), reply);
      case "interaction.created" -> readInteraction(event.get("interaction"), reply);
      case "interaction.completed" -> {
        readInteraction(event.get("interaction"), reply);
        reply.done();
      }
      case "error" -> {
        failIfAny(event.get("error"), reply);
        reply.failed();
      }
      case "" -> readInteraction(event, reply);
      default -> {}
    }
  }

  private static void readStep(Json step, ReplySink reply) {
    reply.output(step.get("name"), Output.ANSWER);
    String type = typeOf(step);
    if (type.equals("thought")) {
      reply.generationStarted();
    } else if (type.endsWith("_call") && !type.equals("function_call")) {
      reply.flag(Flag.SERVER_WORK);
    }
  }

  private static void readDelta(Json delta, ReplySink reply) {
    switch (typeOf(delta)) {
      case "text" -> reply.output(delta.get("text"), Output.ANSWER);
      case "image", "audio" -> reply.output(delta.get("data"), Output.ANSWER);
      case "arguments_delta" -> reply.output(delta.get("arguments"), Output.ANSWER);
      case "thought_summary" ->
          reply.output(delta.get("content").get("text"), Output.REASONING_SUMMARY);
      default -> {}
    }
  }

  private static void readInteraction(Json interaction, ReplySink reply) {
    reply.id(interaction.get("id").text());
    reply.model(interaction.get("model").text());
    Json usage = interaction.get("usage");
    reply.usageWithReasoningApart(
        Usage.builder()
            .inputTokens(usage.get("total_input_tokens").count())
            .cachedTokens(usage.get("total_cached_tokens").count())
            .outputTokens(usage.get("total_output_tokens").count())
            .reasoningTokens(usage.get("total_thought_tokens").count())
            .build());
    reply.serviceTier(interaction.get("service_tier").text());
    flagServerWorkIfAny(reply, usage.get("total_tool_use_tokens"));
    failIfAny(interaction.get("error"), reply);
    String status = Objects.requireNonNullElse(interaction.get("status").text(), "");
    switch (status) {
      case "completed", "incomplete", "requires_action" -> reply.finishReason(status);
      case "failed" -> reply.failed();
      default -> {}
    }
  }
}
