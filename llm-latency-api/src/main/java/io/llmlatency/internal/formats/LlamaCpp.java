package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.Errors.failIfAny;
import static io.llmlatency.internal.formats.WireFormats.mayBePrompt;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Output;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;

/** The completion routes that are llama.cpp's own. */
final class LlamaCpp implements WireFormat {
  @Override
  public boolean matches(String path) {
    return path.endsWith("/completion") || path.endsWith("/infill");
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    request
        .provider("llama.cpp")
        .operation("text_completion")
        .model(body.get("model").text())
        .streamed(body.get("stream").isTrue())
        .maxTokens(body.get("n_predict").count());
    return mayBePrompt(body) || body.get("input_prefix").isPresent();
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    read(event, reply);
  }

  static void read(Json event, ReplySink reply) {
    reply.output(event.get("content"), Output.ANSWER);
    failIfAny(event.get("error"), reply);
    if (event.get("stop").isTrue()) {
      reply.model(event.get("model").text());
      reply.finishReason(event.get("stop_type").text());
      ChatTimings.read(event, reply);
      reply.done();
    }
  }
}
