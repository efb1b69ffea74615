package io.llmlatency.guard;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import java.util.Optional;

/**
 * Is told of each decision, on the caller's thread, and must not block. A call listener that
 * implements this receives those of every guard of its {@code LlmLatency}.
 */
@FunctionalInterface
public interface GuardListener {
  /**
   * Receives a decision before it is carried out.
   *
   * @param request the call as it would go to the primary
   * @param queued the queue that the call was kept out of, if it was
   */
  void onDecision(GuardDecision decision, CallRequest request, Optional<Queued> queued);
}
