package io.llmlatency.otel;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.Turn;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.log.CallLog;
import io.llmlatency.log.CallLogReader;
import io.llmlatency.trace.Traces;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SampledTracesTest extends OtelFixture {
  private static final String SPAN = "00f067aa0ba902b7";

  @Test
  void onlySampledTracesAreListedLiveAndFromTheLog(@TempDir Path directory) throws IOException {
    Path log = directory.resolve("calls.jsonl");
    Traces live = Traces.wholeRun();
    try (LlmLatency traced =
        LlmLatency.builder()
            .clock(() -> START.plusNanos(nanos.get()), nanos::get)
            .listener(OtelListener.create(sdk))
            .listener(live)
            .listener(CallLog.open(log))
            .build()) {
      for (int i = 1; i <= 45; i++) {
        try (Scope unused = everyTenthSampled(i).makeCurrent();
            CallRecorder call = traced.call("m").start()) {
          nanos.addAndGet(i * 1_000_000L);
          call.end();
        }
      }
    }
    Traces replayed = Traces.wholeRun();
    try (LlmLatency replaying = LlmLatency.builder().listener(replayed).build();
        CallLogReader lines = CallLogReader.open(log, Assertions::fail)) {
      for (var call = lines.next(); call.isPresent(); call = lines.next()) {
        replaying.replay(call.get());
      }
    }

    for (Traces traces : List.of(live, replayed)) {
      assertThat(traces.snapshot().slowCalls())
          .extracting(call -> call.request().traceId().orElseThrow())
          .containsExactly(trace(40), trace(30), trace(20));
    }
  }

  @Test
  void aTurnOffersItsTraceOnlyIfThatWasSampled() {
    List<TurnRecord> turns = new ArrayList<>();
    CallListener keepsTurns =
        new CallListener() {
          @Override
          public void onCall(CallRecord call) {}

          @Override
          public void onTurn(TurnRecord turn) {
            turns.add(turn);
          }
        };
    try (LlmLatency traced =
        LlmLatency.builder().listener(OtelListener.create(sdk)).listener(keepsTurns).build()) {
      for (int i = 9; i <= 11; i++) {
        // The span is no longer current when the turn ends.
        try (Turn unusedTurn = traced.turn("ask");
            Scope unused = everyTenthSampled(i).makeCurrent()) {
          traced.call("m").start().end();
        }
      }

      assertThat(metric("llm.latency.turn.duration").getHistogramData().getPoints())
          .flatExtracting(HistogramPointData::getExemplars)
          .extracting(exemplar -> exemplar.getSpanContext().getTraceId())
          .containsExactly(trace(10));
    }
    assertThat(turns)
        .extracting(turn -> turn.traceId().orElse("none"))
        .containsExactly("none", trace(10), "none");
  }

  private static Span everyTenthSampled(int number) {
    TraceFlags flags = number % 10 == 0 ? TraceFlags.getSampled() : TraceFlags.getDefault();
    return Span.wrap(SpanContext.create(trace(number), SPAN, flags, TraceState.getDefault()));
  }

  private static String trace(int number) {
    return "%032x".formatted(number);
  }
}
