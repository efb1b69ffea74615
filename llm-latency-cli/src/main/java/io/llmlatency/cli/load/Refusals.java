package io.llmlatency.cli.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.llmlatency.cli.io.Json;
import io.llmlatency.cli.workload.ProbeRequest;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import okhttp3.HttpUrl;
import okio.ByteString;

/** Explains, in one line, the failures that more calls would only repeat. */
final class Refusals {
  private static final int LONGEST_MESSAGE = 240;

  private Refusals() {}

  /** Returns the cause if the server could not be reached at all. */
  static Optional<String> of(ProbeRequest request, IOException failure) {
    String server = request.url().host() + ":" + request.url().port();
    if (failure instanceof ConnectException || failure instanceof NoRouteToHostException) {
      Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
      String why = String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT);
      return Optional.of("cannot connect to " + server + ": " + why);
    } else if (failure instanceof SocketTimeoutException) {
      // The client has no read timeout, so this is the one for connecting.
      return Optional.of("cannot connect to " + server + ": no answer");
    } else if (failure instanceof UnknownHostException) {
      return Optional.of("cannot find the host " + request.url().host());
    } else if (failure instanceof SSLException) {
      return Optional.of("TLS with " + server + " failed: " + failure.getMessage());
    }
    return Optional.empty();
  }

  /** Returns the cause if the status says that the request itself is wrong. */
  static Optional<String> of(ProbeRequest request, int status, ByteString body) {
    HttpUrl url = request.url();
    String model = '"' + request.model() + '"';
    // The answer to a wrong key often quotes a part of it, so that one is never shown.
    String cause =
        switch (status) {
          case 301, 302, 303, 307, 308 -> "a redirect, which is not followed; check --url";
          case 401, 403 -> "the key is missing or was refused; name its variable with --key-env";
          case 404, 405 ->
              "unknown model " + model + ", or wrong --url or --api" + quote(body, request);
          case 400, 402, 413, 422 ->
              "the request for " + model + " was refused" + quote(body, request);
          default -> null;
        };
    String from = url.host() + ":" + url.port() + url.encodedPath();
    return Optional.ofNullable(cause).map(text -> "HTTP " + status + " from " + from + ": " + text);
  }

  private static String quote(ByteString body, ProbeRequest request) {
    return Stream.of("/error/message", "/error", "/message/detail", "/message", "/detail")
        .map(Json.parse(body)::at)
        .map(Refusals::text)
        .filter(message -> !message.isBlank())
        .map(message -> request.credentials().redact(message, request.url()))
        .map(message -> message.strip().replaceAll("\\s+", " "))
        .map(
            message ->
                " (" + message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)) + ")")
        .findFirst()
        .orElse("");
  }

  /**
   * A validator lists its complaints. Each one's {@code input} may be the prompt, and is left out.
   */
  private static String text(JsonNode message) {
    if (!message.isArray()) {
      return message.isTextual() ? message.asText() : "";
    }
    StringJoiner complaints = new StringJoiner("; ");
    for (JsonNode complaint : message) {
      StringJoiner field = new StringJoiner(".", "", ": ").setEmptyValue("");
      complaint.path("loc").forEach(part -> field.add(part.asText()));
      complaints.add(field + complaint.path("msg").asText());
    }
    return complaints.toString();
  }
}
