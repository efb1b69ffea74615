package io.llmlatency.timeout;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import java.util.Optional;

/**
 * Why a call ran out of time.
 *
 * @param hop the timeout that fired, if a known one fits the moment
 * @param phase where the call was: {@code NETWORK} until the request was sent, {@code SERVER} until
 *     the first token, and then {@code DECODE}
 */
public record Expiry(Optional<Hop> hop, Phase phase) {
  static Optional<Expiry> of(CallRecord call, TerminationCause termination, HopChain chain) {
    TimeoutSample sample = new TimeoutSample(call, termination, chain);
    Optional<Hop> hop = sample.firedConnectTimeout().or(sample::firedHop);
    if (hop.isEmpty()
        && (termination == TerminationCause.BROKEN || termination == TerminationCause.CANCELLED)) {
      return Optional.empty();
    }
    Phase phase =
        TerminationCause.wasNeverSent(call.timeline())
            ? Phase.NETWORK
            : call.timeline().firstToken().isEmpty() ? Phase.SERVER : Phase.DECODE;
    return Optional.of(new Expiry(hop, phase));
  }
}
