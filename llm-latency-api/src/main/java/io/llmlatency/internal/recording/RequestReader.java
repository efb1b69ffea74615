package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.formats.StoredInput;
import io.llmlatency.internal.json.JsonReader;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.WireFormat;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Describes a request through the format that its path matched. */
record RequestReader(WireFormat format, String path, Server server) {

  /**
   * Returns the request as the body describes it, or null if it is no LLM call.
   *
   * @param body null if it cannot be read, or not yet
   * @param request what is known without the body
   * @param knownModel is used if the request names none
   */
  @Nullable CallRequest read(
      @Nullable RequestBodyCopy body, CallRequest.Builder request, Optional<String> knownModel) {
    Predicate<Json> isLlmCall =
        json ->
            format.readRequest(
                path, json, request.refersToStoredInput(StoredInput.isReferredTo(json)));
    if (!(body == null ? isLlmCall.test(JsonReader.absent()) : body.test(isLlmCall))) {
      return null;
    }
    request.endpoint(server.endpoint());
    if (server.provider() != null) {
      request.provider(server.provider()); // In place of the format's guess.
    }
    if (body != null) {
      request.bytes(body.size());
    }
    CallRequest described = request.build();
    Optional<String> model = described.model().map(Names::capped).or(() -> knownModel);
    return model.equals(described.model()) ? described : request.model(model.orElse(null)).build();
  }
}
