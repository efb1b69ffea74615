package io.llmlatency.boot;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.SenderContext;

/** Recognises Spring AI's observation of a chat model, whose span has the call's token counts. */
final class ChatObservations {
  private ChatObservations() {}

  /** Whether the current observation is a chat model's, or that of an HTTP request made by one. */
  static boolean isCurrent(ObservationRegistry registry) {
    Observation.Scope scope = registry.getCurrentObservationScope();
    // An HTTP client opens a scope even if it is not observed.
    while (scope != null && isHttpOrNoop(scope.getCurrentObservation())) {
      scope = scope.getPreviousObservationScope();
    }
    return scope != null && isChat(scope.getCurrentObservation().getContextView());
  }

  private static boolean isHttpOrNoop(Observation observation) {
    return observation.isNoop() || observation.getContextView() instanceof SenderContext;
  }

  private static boolean isChat(Observation.ContextView context) {
    KeyValue operation = context.getLowCardinalityKeyValue("gen_ai.operation.name");
    return operation != null && operation.getValue().equals("chat");
  }
}
