package io.llmlatency.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.OutgoingRequest;
import java.util.Map;
import java.util.TreeMap;

/** A POST as an adapter would show it. A null body can be read only as it is sent. */
public record FakeRequest(String host, String path, String body, Map<String, String> headers)
    implements OutgoingRequest {

  public static FakeRequest of(String path, String body) {
    return new FakeRequest("llm.test", path, body, Map.of());
  }

  /** A streamed OpenAI chat with the model {@code m}. */
  public static FakeRequest chat() {
    return of("/v1/chat/completions", "{\"model\":\"m\",\"stream\":true}");
  }

  public FakeRequest withHeader(String name, String value) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(headers);
    all.put(name, value);
    return new FakeRequest(host, path, body, all);
  }

  @Override
  public String method() {
    return "POST";
  }

  @Override
  public int port() {
    return 443;
  }

  @Override
  public String header(String name) {
    return headers.get(name);
  }

  @Override
  public boolean peekBody(BodySink sink) {
    if (body != null) {
      sink.write(body.getBytes(UTF_8));
    }
    return body != null;
  }
}
