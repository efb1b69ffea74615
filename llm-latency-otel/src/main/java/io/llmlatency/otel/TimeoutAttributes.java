package io.llmlatency.otel;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.metrics.CallMetrics;
import io.llmlatency.internal.metrics.Labels;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.timeout.Expiry;
import io.llmlatency.timeout.TimeoutCheck;
import io.opentelemetry.api.trace.Span;
import org.jspecify.annotations.Nullable;

/** Says on a span which timeout fired. Thread-safe. */
final class TimeoutAttributes {
  private volatile @Nullable TimeoutCheck check;

  void use(TimeoutCheck latest) {
    check = latest;
  }

  void describe(CallRecord call, Span span) {
    TimeoutCheck current = check;
    Expiry expiry = current == null ? null : current.explain(call).orElse(null);
    if (expiry == null) {
      return;
    }
    span.setAttribute("llm.latency.timeout.phase", Formats.label(expiry.phase()));
    expiry
        .hop()
        .ifPresent(
            hop ->
                span.setAttribute(Labels.TIMEOUT_HOP, hop.name())
                    .setAttribute(Labels.TIMEOUT_KIND, Formats.label(hop.kind()))
                    .setAttribute("llm.latency.timeout.limit", CallMetrics.seconds(hop.limit())));
  }
}
