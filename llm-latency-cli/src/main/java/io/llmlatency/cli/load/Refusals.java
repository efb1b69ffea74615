package io.llmlatency.cli.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.llmlatency.cli.workload.ProbeRequest;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import okhttp3.HttpUrl;

/** Explains, in one line, the failures that more calls would only repeat. */
final class Refusals {
  private static final int LONGEST_MESSAGE = 240;

  private Refusals() {}

  /** Returns the cause if the server could not be reached at all. */
  static Optional<String> of(ProbeRequest request, IOException failure) {
    String server = request.url().host() + ":" + request.url().port();
    if (failure instanceof ConnectException || failure instanceof NoRouteToHostException) {
      Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
      return Optional.of(
          "cannot connect to "
              + server
              + ": "
              + String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT));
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
  static Optional<String> of(ProbeRequest request, int status, String body) {
    HttpUrl url = request.url();
    String answered =
        "HTTP " + status + " from " + url.host() + ":" + url.port() + url.encodedPath() + ": ";
    // The answer to a wrong key often quotes a part of it, so that one is never shown.
    return switch (status) {
      case 301, 302, 303, 307, 308 ->
          Optional.of(answered + "a redirect, which is not followed; check --url");
      case 401, 403 ->
          Optional.of(
              answered + "the key is missing or was refused; name its variable with --key-env");
      case 404, 405 ->
          Optional.of(
              answered
                  + "unknown model \""
                  + request.model()
                  + "\", or wrong --url or --api"
                  + quote(body, request));
      case 400, 402, 413, 422 ->
          Optional.of(
              answered
                  + "the request for \""
                  + request.model()
                  + "\" was refused"
                  + quote(body, request));
      default -> Optional.empty();
    };
  }

  private static String quote(String body, ProbeRequest request) {
    String message =
        request.credentials().redact(message(body), request.url()).strip().replaceAll("\\s+", " ");
    return message.isEmpty()
        ? ""
        : " (" + message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)) + ")";
  }

  private static String message(String body) {
    try {
      JsonNode json = new ObjectMapper().readTree(body);
      return Stream.of("/error/message", "/error", "/message", "/detail")
          .map(json::at)
          .filter(JsonNode::isTextual)
          .map(JsonNode::asText)
          .findFirst()
          .orElse("");
    } catch (IOException notJson) {
      return "";
    }
  }
}
