package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.Errors.failIfAny;
import static io.llmlatency.internal.formats.WireFormats.asksForReasoning;
import static java.time.temporal.ChronoUnit.NANOS;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Output;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;

/** Ollama's own API. */
final class Ollama implements WireFormat {

  @Override
  public boolean matches(String path) {
    return path.endsWith("/api/chat") || path.endsWith("/api/generate");
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    Json stream = body.get("stream");
    request
        .provider("ollama")
        .operation(path.endsWith("/chat") ? "chat" : "text_completion")
        .model(body.get("model").text())
        .streamed(stream.isTrue() || !stream.isPresent())
        .maxTokens(body.get("options").get("num_predict").count())
        .asksForReasoning(asksForReasoning(body.get("think")));
    return !body.isPresent() || body.get("model").isPresent();
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    Json message = event.get("message");
    reply.model(event.get("model").text());
    reply.output(message.get("content").or(event.get("response")), Output.ANSWER);
    reply.output(message.get("thinking").or(event.get("thinking")), Output.REASONING);
    reply.output(message.get("tool_calls"), Output.ANSWER);
    failIfAny(event.get("error"), reply);
    if (event.get("done").isTrue()) {
      readLastLine(event, reply);
    }
  }

  private static void readLastLine(Json event, ReplySink reply) {
    reply.usage(
        Usage.builder()
            .inputTokens(event.get("prompt_eval_count").count())
            .cachedTokens(event.get("prompt_eval_cached_count").count())
            .outputTokens(event.get("eval_count").count())
            .build());
    reply.timings(
        ServerTimings.builder()
            .load(event.get("load_duration").duration(NANOS))
            .prefill(event.get("prompt_eval_duration").duration(NANOS))
            .decode(event.get("eval_duration").duration(NANOS))
            .total(event.get("total_duration").duration(NANOS))
            .build());
    reply.finishReason(event.get("done_reason").text());
    reply.done();
  }
}
