package io.llmlatency;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.TokenReader;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is logged of an exception in the user's code. */
class FaultLogTest {
  private final RuntimeException failure =
      new IllegalStateException("no table calls", new IOException("disk full"));
  private final Logger logger = Logger.getLogger("io.llmlatency");
  private final List<Throwable> logged = new CopyOnWriteArrayList<>();
  private final Handler handler =
      new Handler() {
        @Override
        public void publish(LogRecord entry) {
          if (entry.getThrown() != null && entry.getThrown().getMessage() != null) {
            logged.add(entry.getThrown());
          }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  @BeforeEach
  void listen() {
    logger.addHandler(handler);
    logger.setUseParentHandlers(false);
  }

  @AfterEach
  void stopListening() {
    logger.removeHandler(handler);
    logger.setUseParentHandlers(true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"attach", "onStart", "onCall", "close"})
  void aListenersExceptionIsLoggedWholeAndOnce(String method) {
    try (LlmLatency latency = LlmLatency.builder().listener(new Failing(method)).build()) {
      latency.call("m").start().end();
      latency.call("m").start().end();
    }

    assertThat(logged).containsExactly(failure);
  }

  @Test
  void aReadersMessagesAreLeftOutSinceTheyMayQuoteTheAnswer() {
    TokenReader<String> reader =
        (token, sink) -> {
          throw failure;
        };
    try (LlmLatency latency = LlmLatency.builder().build();
        var tokens = latency.call("m").iterate(List.of("secret")::iterator, reader)) {
      assertThat(tokens).toIterable().containsExactly("secret");
    }

    assertThat(logged).hasSize(1);
    assertThat(logged.get(0)).hasMessage(IllegalStateException.class.getName()).hasNoCause();
  }

  @Test
  void anExceptionThatCannotBePrintedDoesNotReachTheCaller() {
    CallListener listener =
        call -> {
          throw new IllegalStateException() {
            @Override
            public String getMessage() {
              throw failure;
            }
          };
        };
    try (LlmLatency latency = LlmLatency.builder().listener(listener).build()) {
      latency.call("m").start().end();

      assertThat(latency.faultCount()).isOne();
    }
  }

  private final class Failing implements CallListener, AutoCloseable {
    private final String method;

    Failing(String method) {
      this.method = method;
    }

    @Override
    public void attach(ListenerContext context) {
      failIn("attach");
    }

    @Override
    public CallObserver onStart(CallRequest request) {
      failIn("onStart");
      return CallListener.super.onStart(request);
    }

    @Override
    public void onCall(CallRecord call) {
      failIn("onCall");
    }

    @Override
    public void close() {
      failIn("close");
    }

    private void failIn(String called) {
      if (called.equals(method)) {
        throw failure;
      }
    }
  }
}
