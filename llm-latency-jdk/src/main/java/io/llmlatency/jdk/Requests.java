package io.llmlatency.jdk;

import io.llmlatency.http.HttpRecorder;
import java.net.http.HttpRequest;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and copies requests. */
final class Requests {
  private Requests() {}

  static @Nullable String header(HttpRequest request, String name) {
    return request.headers().firstValue(name).orElse(null);
  }

  static List<String> controlHeaders(HttpRequest request) {
    return HttpRecorder.headersToStrip(name -> header(request, name));
  }

  static HttpRequest.Builder without(HttpRequest request, Collection<String> headers) {
    return HttpRequest.newBuilder(
        request, (name, value) -> headers.stream().noneMatch(name::equalsIgnoreCase));
  }
}
