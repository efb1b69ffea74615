package io.llmlatency.spring;

import io.llmlatency.guard.HttpGuard;
import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.AbstractClientHttpRequestFactoryWrapper;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;

/**
 * Creates measured requests, and sees to it that of two adapters only one measures and guards.
 *
 * <p>The inner one does, with the outer one's settings, since a wrapping factory between them may
 * buffer, and need not pass attributes on. The two meet on the thread that creates the request. If
 * a wrapper creates its inner request only when it is executed, the outer one measures.
 */
final class MeasuringFactory implements ClientHttpRequestFactory {
  private static final ThreadLocal<@Nullable Creation> CREATING = new ThreadLocal<>();

  private final ClientHttpRequestFactory factory;
  private final HttpRecorder recorder;
  private final @Nullable HttpGuard guard;

  /** A request that an adapter is creating, and its settings. */
  private static final class Creation {
    final @Nullable String path;
    final HttpRecorder recorder;
    final @Nullable HttpGuard guard;
    boolean takenOver;

    Creation(@Nullable String path, HttpRecorder recorder, @Nullable HttpGuard guard) {
      this.path = path;
      this.recorder = recorder;
      this.guard = guard;
    }
  }

  MeasuringFactory(
      ClientHttpRequestFactory factory, HttpRecorder recorder, @Nullable HttpGuard guard) {
    this.factory = factory;
    this.recorder = recorder;
    this.guard = guard;
  }

  /** Whether a factory is one of Spring's wrappers, with an adapter of this recorder within. */
  static boolean wrapsAdapter(ClientHttpRequestFactory factory, HttpRecorder recorder) {
    return factory instanceof AbstractClientHttpRequestFactoryWrapper wrapper
        && (wrapper.getDelegate() instanceof MeasuringFactory inner
            ? inner.recorder.id().equals(recorder.id())
            : wrapsAdapter(wrapper.getDelegate(), recorder));
  }

  @Override
  public ClientHttpRequest createRequest(URI uri, HttpMethod method) throws IOException {
    Creation outer = CREATING.get();
    Creation own = new Creation(uri.getRawPath(), recorder, guard);
    // A wrapper may change the host. With another path, it makes a request of its own.
    if (outer != null
        && outer.recorder.id().equals(recorder.id())
        && Objects.equals(outer.path, own.path)) {
      outer.takenOver = true;
      own = new Creation(own.path, outer.recorder, outer.guard != null ? outer.guard : guard);
    }
    CREATING.set(own);
    try {
      ClientHttpRequest request = factory.createRequest(uri, method);
      return own.takenOver
          ? request
          : new MeasuredRequest(factory, request, own.recorder, own.guard);
    } finally {
      CREATING.set(outer);
    }
  }
}
