package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.WireFormats.flagServerWorkIfAny;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Output;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;

/** Alibaba's own API. Its output holds either plain text, or choices like those of OpenAI. */
final class DashScope implements WireFormat {
  @Override
  public boolean matches(String path) {
    return path.endsWith("/aigc/text-generation/generation")
        || path.endsWith("/aigc/multimodal-generation/generation");
  }

  /** Streaming is asked for in a header, so the body is only a hint until the response comes. */
  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    Json input = body.get("input");
    Json parameters = body.get("parameters");
    request
        .provider("dashscope")
        .operation(input.get("prompt").isPresent() ? "text_completion" : "chat")
        .model(body.get("model").text())
        .streamed(parameters.get("stream").or(parameters.get("incremental_output")).isTrue())
        .maxTokens(parameters.get("max_tokens").count())
        .asksForReasoning(parameters.get("enable_thinking").isTrue());
    return !input.get("text").isPresent(); // Speech synthesis shares the multimodal path.
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    Json output = event.get("output");
    if (!output.isPresent()) {
      Errors.failIfCodeAndMessage(event, reply);
      return;
    }
    reply.id(event.get("request_id").text());
    reply.output(output.get("text"), Output.ANSWER);
    reply.finishReason(output.get("finish_reason").text());
    for (Json choice : output.get("choices").elements()) {
      OpenAiChat.readChoice(choice, reply);
    }
    Json usage = event.get("usage");
    OpenAiUsage.read(usage, reply);
    flagServerWorkIfAny(
        reply, output.get("search_info").get("search_results"), usage.get("plugins"));
  }
}
