package io.llmlatency.anthropic;

import com.anthropic.core.http.HttpRequestBody;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A request body that reports when it has been written. The Bedrock and Vertex backends write it to
 * memory, before they connect, and send a body of their own.
 */
final class Upload implements HttpRequestBody {
  private final HttpRequestBody body;
  private final HttpExchange exchange;

  Upload(HttpRequestBody body, HttpExchange exchange) {
    this.body = body;
    this.exchange = exchange;
  }

  @Override
  public void writeTo(OutputStream out) {
    BodySink copy = exchange.requestBodySink().orElse(null);
    body.writeTo(copy == null ? out : new Tee(out, copy));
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

  private static final class Tee extends FilterOutputStream {
    private final BodySink copy;

    Tee(OutputStream out, BodySink copy) {
      super(out);
      this.copy = copy;
    }

    @Override
    public void write(int oneByte) throws IOException {
      copy.write(oneByte);
      out.write(oneByte);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      copy.write(bytes, offset, length);
      out.write(bytes, offset, length);
    }
  }
}
