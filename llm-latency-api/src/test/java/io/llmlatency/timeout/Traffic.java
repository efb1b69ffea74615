package io.llmlatency.timeout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Plays calls through an {@link LlmLatency} and its check, on a fake clock. */
final class Traffic {
  static final ClientTimeouts OKHTTP_DEFAULTS =
      ClientTimeouts.builder()
          .connect(ofSeconds(10))
          .idle(ofSeconds(10))
          .total(ClientTimeouts.OFF)
          .build();

  private static final String TOKEN = "{'choices':[{'delta':{'content':'a'}}]}";

  final List<TimeoutFinding> announced = new CopyOnWriteArrayList<>();
  final TimeoutCheck check;
  final Rig rig;
  private FakeRequest request = FakeRequest.chat();

  Traffic(Hop... hops) {
    this(declaring(hops));
  }

  Traffic(TimeoutCheck.Builder builder) {
    check = builder.logWarnings(false).onFinding(announced::add).build();
    rig = new Rig(LlmLatency.builder().listener(check));
  }

  static TimeoutCheck.Builder declaring(Hop... hops) {
    TimeoutCheck.Builder builder = TimeoutCheck.builder();
    Arrays.stream(hops).forEach(builder::hop);
    return builder;
  }

  static Traffic from(ClientTimeouts client, Hop... hops) {
    return new Traffic(declaring(hops).client(client));
  }

  Traffic sending(FakeRequest request) {
    this.request = request;
    return this;
  }

  Traffic header(String name, String value) {
    return sending(request.withHeader(name, value));
  }

  Traffic play(int times, Consumer<Call> script) {
    for (int i = 0; i < times; i++) {
      script.accept(new Call(rig.send(request)));
    }
    assertThat(rig.latency.faultCount()).isZero();
    return this;
  }

  /** Healthy streams that begin after half a second, with twenty even gaps. */
  Traffic streams(int times, double seconds) {
    return play(times, call -> call.after(0.5).token().tokens(20, (seconds - 0.5) / 20).done());
  }

  /** Healthy answers that are silent for a while, and then take a second. */
  Traffic lateStarts(int times, double silentSeconds) {
    return play(times, call -> call.after(silentSeconds).token().tokens(10, 0.1).done());
  }

  TimeoutFinding onlyFinding() {
    assertThat(check.findings()).hasSize(1);
    return check.findings().get(0);
  }

  Optional<Expiry> explainLast() {
    return check.explain(rig.calls.get(rig.calls.size() - 1));
  }

  /** The server's side of one call. Like llama.cpp, it holds its headers until it has a byte. */
  final class Call {
    final HttpExchange exchange;
    private boolean answered;

    Call(HttpExchange exchange) {
      this.exchange = exchange;
    }

    Call after(double seconds) {
      exchange.awaitingBody();
      rig.clock.advance(Duration.ofNanos(Math.round(seconds * 1e9)));
      return this;
    }

    Call token() {
      return send("data: " + TOKEN.replace('\'', '"') + "\n\n");
    }

    Call tokens(int count, double gapSeconds) {
      for (int i = 0; i < count; i++) {
        after(gapSeconds).token();
      }
      return this;
    }

    Call pings(int count, double gapSeconds) {
      for (int i = 0; i < count; i++) {
        after(gapSeconds).send(": ping\n\n");
      }
      return this;
    }

    Call finishReason() {
      return send("data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\n");
    }

    void done() {
      send("data: {\"choices\":[],\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":21}}\n\n");
      send("data: [DONE]\n\n");
    }

    void status(int status) {
      exchange.responseStarted(status, name -> null);
      exchange.bodyEnded();
    }

    void timeOut() {
      exchange.failed(new SocketTimeoutException());
    }

    void breakOff() {
      exchange.failed(new IOException("unexpected end of stream"));
    }

    private Call send(String text) {
      if (!answered) {
        answered = true;
        exchange.responseStarted(200, Map.of("Content-Type", "text/event-stream")::get);
      }
      byte[] bytes = text.getBytes(UTF_8);
      exchange.bodyReceived(bytes, 0, bytes.length);
      return this;
    }
  }
}
