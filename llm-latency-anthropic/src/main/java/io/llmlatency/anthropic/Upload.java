package io.llmlatency.anthropic;

import com.anthropic.core.http.HttpRequestBody;
import io.llmlatency.http.HttpExchange;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A request body that reports when it has been written. The Bedrock and Vertex backends write it to
 * memory, before they connect, and send a body of their own.
 */
record Upload(HttpRequestBody body, HttpExchange exchange) implements HttpRequestBody {
  @Override
  public void writeTo(OutputStream out) {
    body.writeTo(exchange.requestBodySink().map(copy -> copy.tee(out)).orElse(out));
    exchange.requestSent(body.contentLength());
  }

  @Override
  public @Nullable String contentType() {
    return body.contentType();
  }

  @Override
  public long contentLength() {
    return body.contentLength();
  }

  @Override
  public boolean repeatable() {
    return body.repeatable();
  }

  @Override
  public void close() {
    body.close();
  }
}
