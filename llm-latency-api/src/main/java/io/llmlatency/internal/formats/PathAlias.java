package io.llmlatency.internal.formats;

import io.llmlatency.call.CallRequest;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the requests to a gateway's own path as if they went to a standard one. */
public final class PathAlias implements WireFormat {
  private final String ending;
  private final String standardPath;
  private final WireFormat format;

  public PathAlias(String ending, String standardPath) {
    if (!ending.startsWith("/") || ending.contains("?")) {
      throw new IllegalArgumentException(
          "ending must begin with a slash and have no query, but is " + ending);
    }
    this.ending = ending;
    this.standardPath = standardPath;
    this.format =
        WireFormats.builtIn().stream()
            .filter(builtIn -> builtIn.matches(standardPath))
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "standardPath must be a known API's, such as /v1/chat/completions, but is "
                            + standardPath));
  }

  @Override
  public boolean matches(String path) {
    return path.endsWith(ending);
  }

  /** The user has said that this is an LLM call, whatever its body looks like. */
  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    format.readRequest(standardPath, body, request);
    return true;
  }

  @Override
  public void readHeaders(Function<String, @Nullable String> headers, ReplySink reply) {
    format.readHeaders(headers, reply);
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    format.readEvent(event, reply);
  }
}
