package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.formats.StoredInput;
import io.llmlatency.internal.formats.WireFormats;
import io.llmlatency.internal.json.JsonReader;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.WireFormat;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Describes a request through the format that its path matched.
 *
 * @param known whether an LLM is known to answer at this server and path
 */
record RequestReader(WireFormat format, String path, Server server, boolean known) {

  /**
   * A request that may be an LLM call.
   *
   * @param certain whether it is one, whatever the answer
   */
  record Reading(CallRequest request, boolean certain) {}

  /**
   * Returns the request as the body describes it, or null if it is no LLM call.
   *
   * @param body null if it cannot be read, or not yet
   * @param request what is known without the body
   * @param knownModel is used if the request names none
   */
  @Nullable Reading read(
      @Nullable RequestBodyCopy body, CallRequest.Builder request, Optional<String> knownModel) {
    Predicate<Json> mayBeLlmCall =
        json ->
            format.readRequest(
                path, json, request.refersToStoredInput(StoredInput.isReferredTo(json)));
    if (!(body == null ? mayBeLlmCall.test(JsonReader.absent()) : body.test(mayBeLlmCall))) {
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
    boolean addressesModel = described.model().isPresent() || WireFormats.isStandard(path);
    boolean certain =
        known || (addressesModel && body != null && body.test(WireFormats::asksForText));
    Optional<String> model = described.model().map(Names::capped).or(() -> knownModel);
    return new Reading(
        model.equals(described.model()) ? described : request.model(model.orElse(null)).build(),
        certain);
  }
}
