package io.llmlatency.boot;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.SenderContext;
import io.micrometer.tracing.handler.TracingObservationHandler.TracingContext;
import io.micrometer.tracing.otel.bridge.OtelSpan;
import io.opentelemetry.api.trace.Span;
import java.util.Optional;

/** Finds the span of Spring AI's observation of a chat model. */
final class ChatObservations {
  /** The class that this one needs, from Micrometer Tracing's bridge to OpenTelemetry. */
  static final String BRIDGE = "io.micrometer.tracing.otel.bridge.OtelSpan";

  private ChatObservations() {}

  /** Returns it if the current observation is a chat model's, or an HTTP request's made by one. */
  static Optional<Span> currentSpan(ObservationRegistry registry) {
    Observation.Scope scope = registry.getCurrentObservationScope();
    // An HTTP client opens a scope even if it is not observed.
    while (scope != null && isHttpOrNoop(scope.getCurrentObservation())) {
      scope = scope.getPreviousObservationScope();
    }
    if (scope == null || !isChat(scope.getCurrentObservation().getContextView())) {
      return Optional.empty();
    }
    TracingContext tracing =
        scope.getCurrentObservation().getContextView().get(TracingContext.class);
    return tracing != null && tracing.getSpan() instanceof OtelSpan span
        ? Optional.of(OtelSpan.toOtel(span))
        : Optional.empty();
  }

  private static boolean isHttpOrNoop(Observation observation) {
    return observation.isNoop() || observation.getContextView() instanceof SenderContext;
  }

  private static boolean isChat(Observation.ContextView context) {
    KeyValue operation = context.getLowCardinalityKeyValue("gen_ai.operation.name");
    return operation != null && operation.getValue().equals("chat");
  }
}
