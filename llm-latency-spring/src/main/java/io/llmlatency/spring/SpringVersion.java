package io.llmlatency.spring;

import org.springframework.http.HttpRequest;

/** Refuses a version of Spring on which an adapter would break requests. */
final class SpringVersion {
  private SpringVersion() {}

  static void check() {
    try {
      var unused = HttpRequest.class.getMethod("getAttributes");
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("llm-latency needs Spring 6.2 (Boot 3.4) or later", e);
    }
  }
}
