package io.llmlatency.aws;

import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.Flow;
import org.reactivestreams.FlowAdapters;
import org.reactivestreams.Publisher;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.http.Abortable;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * One SDK call, and its latest attempt. The SDK tells no interceptor why an attempt got no
 * response, nor when: such an attempt becomes part of the next one's client phase.
 */
final class Execution {
  private final HttpRecorder recorder;
  private final CallOrigin origin;
  private final RequestOverrides overrides;
  private volatile Optional<HttpExchange> exchange = Optional.empty();
  private volatile boolean answered;

  Execution(HttpRecorder recorder, RequestOverrides overrides) {
    this.recorder = recorder;
    this.origin = recorder.captureOrigin();
    this.overrides = overrides;
  }

  void sending(SdkHttpRequest request, ExecutionAttributes attributes) {
    RequestView view = new RequestView(request, overrides, attributes);
    if (exchange.isEmpty() || answered) {
      finished();
      answered = false;
      exchange = recorder.start(view, origin);
    } else {
      exchange.ifPresent(HttpExchange::refused);
      exchange.ifPresent(HttpExchange::requestStarted);
    }
    exchange.ifPresent(attempt -> attempt.requestSent(view.contentLength()));
  }

  void answered(SdkHttpResponse response) {
    answered = true;
    exchange.ifPresent(
        attempt ->
            attempt.responseStarted(
                response.statusCode(), name -> response.firstMatchingHeader(name).orElse(null)));
  }

  /** Returns the body that the SDK is to read, unless this is no LLM call. */
  Optional<InputStream> tap(InputStream body) {
    return exchange
        .map(attempt -> attempt.tap(body))
        .map(
            tapped ->
                body instanceof Abortable connection
                    ? AbortableInputStream.create(tapped, connection)
                    : tapped);
  }

  /** As {@link #tap(InputStream)}, for an asynchronous client. */
  Optional<Publisher<ByteBuffer>> tap(Publisher<ByteBuffer> body) {
    return exchange.map(
        attempt ->
            sdk -> {
              Flow.Subscriber<ByteBuffer> tap =
                  attempt.tap(
                      FlowAdapters.toFlowSubscriber(sdk),
                      (buffer, action) -> action.accept(buffer));
              body.subscribe(FlowAdapters.toSubscriber(tap));
            });
  }

  /** Ends an attempt whose body the SDK has not read to its end, or that had none. */
  void finished() {
    exchange.ifPresent(HttpExchange::closed);
  }

  void failed(Throwable failure) {
    exchange.ifPresent(attempt -> attempt.failed(failure));
  }
}
