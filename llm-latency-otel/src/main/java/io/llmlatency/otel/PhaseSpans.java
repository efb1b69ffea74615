package io.llmlatency.otel;

import static io.llmlatency.internal.metrics.CallMetrics.seconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.text.Formats;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.time.Duration;

/** The children of a call's span: one for each phase, end to end. */
final class PhaseSpans {
  private static final Phase[] PHASES = Phase.values();
  private static final Duration SHORTEST_CLIENT_SPAN = Duration.ofMillis(1);

  private PhaseSpans() {}

  static void add(Tracer tracer, Context parent, long callStartNanos, CallRecord call) {
    long start = callStartNanos;
    for (Phase phase : PHASES) {
      Duration time = call.phases().get(phase);
      if (time == null) {
        continue;
      }
      long end = start + time.toNanos();
      if (phase != Phase.CLIENT || time.compareTo(SHORTEST_CLIENT_SPAN) >= 0) {
        Span span = startSpan(tracer, Formats.label(phase), parent, start);
        describe(phase, call, span);
        if (Figure.of(phase).isEstimateIn(call)) {
          // A trace view shows only names until a span is unfolded, and queries rely on the
          // phase's.
          startSpan(tracer, "estimated", parent.with(span), start).end(end, NANOSECONDS);
        }
        span.end(end, NANOSECONDS);
      }
      start = end;
    }
  }

  private static Span startSpan(Tracer tracer, String name, Context parent, long startNanos) {
    return tracer
        .spanBuilder(name)
        .setParent(parent)
        .setStartTimestamp(startNanos, NANOSECONDS)
        .startSpan();
  }

  private static void describe(Phase phase, CallRecord call, Span span) {
    switch (phase) {
      case NETWORK -> describeNetwork(call, span);
      case QUEUE, PREFILL -> span.setAttribute(Keys.SPLIT, Formats.label(call.split()));
      case SERVER ->
          call.unsplitReason()
              .ifPresent(why -> span.setAttribute(Keys.UNSPLIT_REASON, Formats.label(why)));
      case DECODE -> {
        if (Figure.DECODE.isEstimateIn(call)) {
          span.setAttribute(Keys.SPLIT, Formats.label(Split.ESTIMATED));
        }
      }
      case CLIENT, TAIL -> {}
    }
  }

  private static void describeNetwork(CallRecord call, Span span) {
    Timeline timeline = call.timeline();
    timeline.dns().ifPresent(time -> span.setAttribute(Keys.DNS, seconds(time)));
    timeline.connect().ifPresent(time -> span.setAttribute(Keys.CONNECT, seconds(time)));
    timeline.tls().ifPresent(time -> span.setAttribute(Keys.TLS, seconds(time)));
    if (call.roundTrip().isPresent()) {
      span.setAttribute(Keys.ROUND_TRIP, seconds(call.roundTrip().get()));
      span.setAttribute(
          Keys.ROUND_TRIP_SOURCE, timeline.handshake().isPresent() ? "handshake" : "server_timing");
    }
    if (call.flags().contains(Flag.NETWORK_PARTIAL)) {
      span.setAttribute(Keys.PARTIAL, true);
    }
  }
}
