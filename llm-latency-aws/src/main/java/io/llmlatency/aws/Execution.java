package io.llmlatency.aws;

import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;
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
  private volatile @Nullable HttpExchange exchange;
  private volatile boolean answered;

  Execution(HttpRecorder recorder, RequestOverrides overrides) {
    this.recorder = recorder;
    this.origin = recorder.captureOrigin();
    this.overrides = overrides;
  }

  void sending(SdkHttpRequest request, ExecutionAttributes attributes) {
    RequestView view = new RequestView(request, overrides, attributes);
    HttpExchange current = exchange;
    if (current == null || answered) {
      finished();
      answered = false;
      current = recorder.start(view, origin).orElse(null);
      exchange = current;
    } else {
      current.refused();
      current.requestStarted();
    }
    if (current != null) {
      current.requestSent(view.contentLength());
    }
  }

  void answered(SdkHttpResponse response) {
    answered = true;
    HttpExchange current = exchange;
    if (current != null) {
      current.responseStarted(
          response.statusCode(), name -> response.firstMatchingHeader(name).orElse(null));
    }
  }

  InputStream tap(InputStream body) {
    HttpExchange current = exchange;
    if (current == null) {
      return body;
    }
    InputStream tapped = current.tap(body);
    return body instanceof Abortable connection
        ? AbortableInputStream.create(tapped, connection)
        : tapped;
  }

  Publisher<ByteBuffer> tap(Publisher<ByteBuffer> body) {
    HttpExchange current = exchange;
    if (current == null) {
      return body;
    }
    return subscriber -> {
      Flow.Subscriber<? super ByteBuffer> sdk = FlowAdapters.toFlowSubscriber(subscriber);
      Flow.Subscriber<ByteBuffer> tap = current.tap(sdk, (buffer, action) -> action.accept(buffer));
      body.subscribe(FlowAdapters.toSubscriber(tap));
    };
  }

  /** Ends an attempt whose body the SDK has not read to its end, or that had none. */
  void finished() {
    HttpExchange current = exchange;
    if (current != null) {
      current.closed();
    }
  }

  void failed(Throwable failure) {
    HttpExchange current = exchange;
    if (current != null) {
      current.failed(failure);
    }
  }
}
