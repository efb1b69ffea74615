package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.Errors.failIfAny;
import static io.llmlatency.internal.formats.WireFormats.asksForReasoning;
import static io.llmlatency.internal.formats.WireFormats.mayBePrompt;
import static io.llmlatency.internal.formats.WireFormats.typeOf;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Output;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.Set;

/** OpenAI's Responses, also served by Azure, Bedrock, DeepSeek, OpenRouter and local engines. */
final class OpenAiResponses implements WireFormat {
  /** Tool calls that have no name, and whose arguments may not be streamed. */
  private static final Set<String> NAMELESS_TOOL_CALLS =
      Set.of(
          "computer_call",
          "local_shell_call",
          "shell_call",
          "apply_patch_call",
          "tool_search_call");

  private static final Set<String> INFERENCE_ITEMS =
      Set.of(
          "", "message", "reasoning", "function_call", "custom_tool_call", "mcp_approval_request");

  @Override
  public boolean matches(String path) {
    return path.endsWith("/responses");
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    boolean streamed = body.get("stream").isTrue();
    request
        .provider("openai")
        .operation("chat")
        .model(body.get("model").text())
        .streamed(streamed)
        .maxTokens(body.get("max_output_tokens").count())
        .asksForReasoning(asksForReasoning(body.get("reasoning").get("effort")));
    boolean onlyEnqueues = body.get("background").isTrue() && !streamed;
    return !onlyEnqueues && (mayBePrompt(body) || body.get("input").isPresent());
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    Json delta = event.get("delta");
    switch (typeOf(event)) {
      case "response.output_text.delta",
          "response.refusal.delta",
          "response.audio.delta",
          "response.audio.transcript.delta",
          "response.function_call_arguments.delta",
          "response.custom_tool_call_input.delta",
          "response.mcp_call_arguments.delta",
          "response.code_interpreter_call_code.delta",
          "response.shell_call_command.delta",
          "response.apply_patch_call_operation_diff.delta" ->
          reply.output(delta, Output.ANSWER);
      case "response.reasoning_text.delta", "response.reasoning.delta" ->
          reply.output(delta, Output.REASONING);
      case "response.reasoning_summary_text.delta" -> reply.output(delta, Output.REASONING_SUMMARY);
      case "response.image_generation_call.partial_image" ->
          reply.output(event.get("partial_image_b64"), Output.ANSWER);
      case "response.output_item.added" -> readItemStart(event.get("item"), reply);
      case "response.output_item.done" -> {
        if (typeOf(event.get("item")).equals("reasoning")) {
          reply.reasoningEnded();
        }
      }
      case "response.created" -> readResponse(event.get("response"), reply);
      case "response.completed", "response.incomplete" -> readLastEvent(event, reply);
      case "response.failed", "error" -> {
        failIfAny(event.get("error"), reply);
        readLastEvent(event, reply);
        reply.failed(event.get("code").text());
      }
      case "" -> readResponse(event, reply);
      default -> {}
    }
  }

  private static void readItemStart(Json item, ReplySink reply) {
    if (typeOf(item).equals("reasoning")) {
      reply.generationStarted();
    } else if (item.get("name").hasText() || NAMELESS_TOOL_CALLS.contains(typeOf(item))) {
      reply.token(Output.ANSWER);
    }
    flagIfServerTool(item, reply);
  }

  /** An unknown type of item counts as a server-side tool, as most new types are. */
  private static void flagIfServerTool(Json item, ReplySink reply) {
    String type = typeOf(item);
    boolean inference = INFERENCE_ITEMS.contains(type) || NAMELESS_TOOL_CALLS.contains(type);
    if (!inference || "server".equals(item.get("execution").text())) {
      reply.flag(Flag.SERVER_WORK);
    }
  }

  private static void readLastEvent(Json event, ReplySink reply) {
    ChatTimings.read(event, reply);
    readResponse(event.get("response"), reply);
    reply.done();
  }

  private static void readResponse(Json response, ReplySink reply) {
    reply.id(response.get("id").text());
    reply.model(response.get("model").text());
    ChatTimings.read(response, reply);
    reply.serviceTier(response.get("service_tier").text());
    reply.upstream(response.get("provider").text());
    OpenAiUsage.read(response.get("usage"), reply);
    for (Json item : response.get("output").elements()) {
      flagIfServerTool(item, reply);
    }
    failIfAny(response.get("error"), reply);
    String status = response.get("status").text();
    if ("failed".equals(status)) {
      reply.failed();
    } else if ("completed".equals(status) || "incomplete".equals(status)) {
      reply.finishReason(status);
      reply.finishReason(response.get("incomplete_details").get("reason").text());
    }
  }
}
