package io.llmlatency.okhttp;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.regex.Pattern;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;

/** The usual ways of pointing a request at a fallback. */
final class Rewrites {
  /** A list of what is safe, since a credential may go by any name. */
  private static final Pattern HARMLESS_HEADERS =
      Pattern.compile(
          "accept(-encoding)?|content-(type|encoding)|user-agent|trace(parent|state)"
              + "|anthropic-(version|beta)|openai-beta|x-stainless-.*|x-llm-latency-.*",
          Pattern.CASE_INSENSITIVE);

  private static final List<String> HARMLESS_PARAMETERS = List.of("alt", "api-version");

  private Rewrites() {}

  static Request toServer(Request request, HttpUrl server, Headers headers) {
    HttpUrl.Builder url = server.newBuilder().encodedPath(request.url().encodedPath());
    for (String name : HARMLESS_PARAMETERS) {
      request.url().queryParameterValues(name).forEach(value -> url.addQueryParameter(name, value));
    }
    Headers.Builder kept = request.headers().newBuilder();
    for (String name : request.headers().names()) {
      if (!HARMLESS_HEADERS.matcher(name).matches() || headers.get(name) != null) {
        kept.removeAll(name);
      }
    }
    return request.newBuilder().url(url.build()).headers(kept.addAll(headers).build()).build();
  }

  static Request withContent(Request request, String encodedPath, byte[] content) {
    RequestBody body = requireNonNull(request.body(), "an LLM call has a body");
    return request
        .newBuilder()
        .url(request.url().newBuilder().encodedPath(encodedPath).build())
        .removeHeader("Content-Length")
        .method(request.method(), RequestBody.create(content, body.contentType()))
        .build();
  }
}
