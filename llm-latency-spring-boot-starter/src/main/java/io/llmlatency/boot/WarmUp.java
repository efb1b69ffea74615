package io.llmlatency.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.Turn;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.OutgoingRequest;
import io.llmlatency.micrometer.MicrometerListener;
import io.llmlatency.timeout.TimeoutCheck;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Reports a made-up call to an instance that is then thrown away. This loads the classes that would
 * otherwise hold up the first real call, perhaps on an event loop. Nothing is sent or exported.
 *
 * <p>OpenTelemetry is left out, since its first use fixes how the whole JVM stores contexts.
 */
final class WarmUp {
  private static final String METER_REGISTRY = "io.micrometer.core.instrument.MeterRegistry";
  private static final String REQUEST = "{\"model\":\"m\",\"messages\":[]}";
  private static final String ANSWER =
      """
      {"model":"m","choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}],
       "usage":{"prompt_tokens":7,"completion_tokens":3}}""";

  private WarmUp() {}

  /** Never throws. */
  static void run() {
    try {
      LlmLatency.Builder throwaway = LlmLatency.builder();
      if (ClassUtils.isPresent(METER_REGISTRY, WarmUp.class.getClassLoader())) {
        throwaway.listener(Meters.unexported());
      }
      reportCall(throwaway);
    } catch (RuntimeException | LinkageError failure) {
      // The first real call does this work instead.
    }
  }

  static void reportCall(LlmLatency.Builder throwaway) {
    throwaway.defaultRules().listener(TimeoutCheck.builder().logWarnings(false).build());
    try (LlmLatency latency = throwaway.build();
        Turn unused = latency.turn("warm-up")) {
      HttpExchange call =
          latency
              .http()
              .start(new Request("POST", "localhost", 80, "/v1/chat/completions"))
              .orElseThrow();
      call.upload(-1).close();
      call.responseStarted(200, name -> null);
      byte[] answer = ANSWER.getBytes(UTF_8);
      call.bodyReceived(answer, 0, answer.length);
      call.bodyEnded();
    }
  }

  /** Apart, since Micrometer may be absent. */
  private static final class Meters {
    static CallListener unexported() {
      return MicrometerListener.create(new SimpleMeterRegistry());
    }
  }

  private record Request(String method, String host, int port, String path)
      implements OutgoingRequest {
    @Override
    public @Nullable String header(String name) {
      return null;
    }

    @Override
    public boolean peekBody(BodySink sink) {
      sink.write(REQUEST.getBytes(UTF_8));
      return true;
    }
  }
}
