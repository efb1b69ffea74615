package io.llmlatency.guard;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.internal.CallInFlight;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One call in an endpoint's queue, from its admission. Guarded by the queue's lock. */
final class QueueEntry {
  final long number;
  final long since;
  final ModelState model;
  private final CallRequest asked;

  /** Null for the moment between the admission and the start of the call. */
  @Nullable CallInFlight call;

  boolean answered;

  /** Whether this is a probe whose result is not known yet. */
  boolean probing;

  QueueEntry(long number, long since, CallRequest asked, ModelState model) {
    this.number = number;
    this.since = since;
    this.asked = asked;
    this.model = model;
  }

  CallRequest request() {
    return call == null ? asked : call.request();
  }

  boolean askedToStream() {
    return asked.streamed();
  }

  boolean hasOutput() {
    return call != null && call.hasOutput();
  }

  boolean isWaiting() {
    return call == null || call.isWaiting();
  }

  long waitedNanos() {
    return call == null ? 0 : call.waited().toNanos();
  }

  /** Returns how much of the wait up to a moment was queue, given what it takes without one. */
  long queuedNanos(long unqueuedNanos, long until) {
    return model.whileLoaded(waitedNanos(), until) - unqueuedNanos;
  }

  /** Whether output will come straight after prefill, rather than after decoding of any length. */
  boolean showsFirstToken(ListenerContext context) {
    return request().streamed() && !model.isBuffered() && !context.mayReasonUnseen(request());
  }

  /** Returns the wait for output if nothing is queued, where the request is enough to tell it. */
  Optional<Long> unqueuedWaitNanos(ListenerContext context) {
    return showsFirstToken(context) ? floorNanos(context) : Optional.empty();
  }

  /** Returns the same for a call that is known to show its first token. */
  Optional<Long> floorNanos(ListenerContext context) {
    CallRequest request = request();
    boolean sizeIsKnown = !request.refersToStoredInput() || request.promptTokens().isPresent();
    return sizeIsKnown ? context.unqueuedWait(request).map(Duration::toNanos) : Optional.empty();
  }
}
