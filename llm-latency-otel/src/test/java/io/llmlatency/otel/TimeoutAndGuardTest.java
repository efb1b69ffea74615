package io.llmlatency.otel;

import static io.opentelemetry.api.common.AttributeKey.doubleKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.llmlatency.CallBuilder;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.guard.QueuedException;
import io.llmlatency.http.HttpExchange;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import java.net.SocketTimeoutException;
import java.util.Collection;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TimeoutAndGuardTest extends OtelFixture {
  private static final AttributeKey<String> HOP = stringKey("llm.latency.timeout.hop");
  private static final AttributeKey<String> DECISION = stringKey("llm.latency.guard.decision");

  private HttpExchange withReadTimeout() {
    return request(latency.http().captureOrigin(), Map.of("X-Stainless-Read-Timeout", "10"));
  }

  @Test
  void aTimedOutCallsSpanSaysWhichTimeoutFiredAndInWhichPhase() {
    HttpExchange exchange = withReadTimeout();
    exchange.requestSent(100);
    at(10_001);
    exchange.failed(new SocketTimeoutException());

    assertThat(span("chat m").getAttributes().asMap())
        .contains(
            entry(HOP, "client"),
            entry(stringKey("llm.latency.timeout.kind"), "idle"),
            entry(doubleKey("llm.latency.timeout.limit"), 10.0),
            entry(stringKey("llm.latency.timeout.phase"), "server"));
  }

  @Test
  void aHealthyCallShowsItsHeadroomAndNoTimeout() {
    answer(withReadTimeout());

    assertThat(span("chat m").getAttributes().get(HOP)).isNull();
    assertThat(metric("llm.latency.timeout.headroom").getDoubleGaugeData().getPoints())
        .singleElement()
        .satisfies(
            point -> {
              assertThat(point.getValue()).isEqualTo(9.05);
              assertThat(point.getAttributes().get(HOP)).isEqualTo("client");
            });
  }

  @Test
  void aGuardsDecisionsAreOnSpansAndInACounter() {
    QueueGuard guard = QueueGuard.builder(latency).maxWaiting(1).build();
    CallBuilder large = latency.call("large").endpoint("gpu:8000");
    Span caller = sdk.getTracer("test").spanBuilder("caller").startSpan();

    try (Scope unused = caller.makeCurrent();
        CallRecorder first = guard.route(large.request(), large::start)) {
      guard.route(large.request(), large::start, queued -> latency.call("small").start()).end();
      assertThatThrownBy(() -> guard.route(large.request(), large::start))
          .isInstanceOf(QueuedException.class);
      first.end();
    }
    caller.end();

    assertThat(spans.getFinishedSpanItems())
        .filteredOn(span -> span.getName().equals("chat large"))
        .extracting(span -> span.getAttributes().get(DECISION))
        .containsExactly("queued", "admitted");
    assertThat(span("chat small").getAttributes().get(DECISION)).isEqualTo("diverted");
    assertThat(span("caller").getEvents())
        .extracting(event -> event.getAttributes().get(DECISION))
        .containsExactly("diverted", "queued");
    Collection<LongPointData> counts =
        metric("llm.latency.guard.decisions").getLongSumData().getPoints();
    assertThat(counts).extracting(LongPointData::getValue).containsOnly(1L);
    assertThat(counts)
        .extracting(point -> point.getAttributes().get(DECISION))
        .containsExactlyInAnyOrder("admitted", "diverted", "queued");
  }
}
