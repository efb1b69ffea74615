package io.llmlatency.okhttp;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.io.IOException;
import okhttp3.MediaType;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.BufferedSource;
import okio.ForwardingSource;
import okio.Okio;
import okio.Source;
import org.jspecify.annotations.Nullable;

/** A response body that reports each read as it returns. It never reads ahead of its caller. */
final class Download extends ResponseBody {
  private final ResponseBody body;
  private final BufferedSource source;

  Download(ResponseBody body, HttpExchange exchange, RunningCall call) {
    this.body = body;
    this.source = Okio.buffer(new Tap(body.source(), exchange, call));
  }

  @Override
  public @Nullable MediaType contentType() {
    return body.contentType();
  }

  @Override
  public long contentLength() {
    return body.contentLength();
  }

  @Override
  public BufferedSource source() {
    return source;
  }

  @Override
  public void close() {
    super.close();
    body.close();
  }

  private final class Tap extends ForwardingSource {
    private final HttpExchange exchange;
    private final RunningCall call;
    private final BodySink toExchange;
    private long unread = body.contentLength();
    private boolean started;

    Tap(Source source, HttpExchange exchange, RunningCall call) {
      super(source);
      this.exchange = exchange;
      this.call = call;
      this.toExchange = new ExchangeSink(exchange);
    }

    @Override
    public long read(Buffer sink, long wanted) throws IOException {
      exchange.awaitingBody();
      if (!started) {
        started = true;
        call.readingStarted(exchange);
      }
      long count;
      try {
        count = super.read(sink, wanted);
      } catch (Throwable failure) {
        call.reportFailure(failure, exchange);
        throw failure;
      }
      if (count > 0) {
        sink.copyTo(toExchange, sink.size() - count, count);
        unread -= count;
      }
      // A caller who knows the length need not read on to the end.
      if (count == -1 || unread == 0) {
        exchange.bodyEnded();
      }
      return count;
    }

    @Override
    public void close() throws IOException {
      exchange.closed(); // First, since OkHttp then spends up to 100 ms on draining the body.
      super.close();
    }
  }

  /** Okio hands an output stream its segments' own arrays, so nothing is copied. */
  private static final class ExchangeSink extends BodySink {
    private final HttpExchange exchange;

    ExchangeSink(HttpExchange exchange) {
      this.exchange = exchange;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      exchange.bodyReceived(bytes, offset, length);
    }
  }
}
