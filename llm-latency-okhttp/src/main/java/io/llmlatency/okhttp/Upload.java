package io.llmlatency.okhttp;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.util.Set;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import okio.Buffer;
import okio.BufferedSink;
import okio.ForwardingSink;
import okio.Okio;
import okio.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * A request body that is written only when OkHttp asks. It reports the bytes as they pass if they
 * could not be read beforehand, and times the writing if no event listener does.
 */
final class Upload extends RequestBody {
  private final RequestBody body;
  private final RunningCall call;

  Upload(RequestBody body, RunningCall call) {
    this.body = body;
    this.call = call;
  }

  @Override
  public @Nullable MediaType contentType() {
    return body.contentType();
  }

  @Override
  public long contentLength() throws IOException {
    return body.contentLength();
  }

  @Override
  public boolean isOneShot() {
    return body.isOneShot();
  }

  @Override
  public boolean isDuplex() {
    return body.isDuplex();
  }

  @Override
  public void writeTo(BufferedSink sink) throws IOException {
    HttpExchange exchange = call.pending();
    if (exchange == null || body.isDuplex()) {
      body.writeTo(sink);
      return;
    }
    // Only a connection has a timeout. Without one, an interceptor is logging or signing the body.
    boolean timed = !call.hasListener() && sink.timeout() != Timeout.NONE;
    if (timed) {
      exchange.requestStarted();
    }
    BodySink copy = exchange.requestBodySink().orElse(null);
    long bytes;
    if (copy != null) {
      bytes = writeAndCopy(sink, copy);
    } else {
      body.writeTo(sink);
      bytes = body.contentLength();
    }
    if (timed) {
      exchange.requestSent(bytes);
    }
  }

  boolean reportsTo(HttpRecorder recorder) {
    return call.reportsTo(recorder);
  }

  /** Returns the request as the caller made it, so that it is a new call if it is sent again. */
  Request removeFrom(Request request, Set<String> addedHeaders) {
    Request.Builder original = request.newBuilder();
    addedHeaders.forEach(original::removeHeader);
    if (request.body() == this) {
      original.method(request.method(), body);
    }
    return original.build();
  }

  private long writeAndCopy(BufferedSink sink, BodySink copy) throws IOException {
    Tee tee = new Tee(sink, copy);
    BufferedSink buffered = Okio.buffer(tee);
    body.writeTo(buffered);
    if (buffered.isOpen()) {
      buffered.emit();
    }
    return tee.bytes;
  }

  private static final class Tee extends ForwardingSink {
    private final BufferedSink sink;
    private final BodySink copy;
    private long bytes;

    Tee(BufferedSink sink, BodySink copy) {
      super(sink);
      this.sink = sink;
      this.copy = copy;
    }

    @Override
    public void write(Buffer source, long count) throws IOException {
      bytes += count;
      source.copyTo(copy, 0, count);
      sink.write(source, count);
      sink.emit();
    }
  }
}
