package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A request on a route where no LLM is known to answer. Unless its body or its answer shows an LLM
 * call, no listener hears of it, it is not counted as in flight, and it has no record.
 */
final class Candidate {
  private final Pipeline pipeline;
  private final Attempt attempt;
  private final @Nullable Caller untold;
  private final AtomicBoolean confirmed = new AtomicBoolean();

  /**
   * @param untold the context whose listeners have not been told of the start, or null if they have
   */
  Candidate(Pipeline pipeline, Attempt attempt, @Nullable Caller untold) {
    this.pipeline = pipeline;
    this.attempt = attempt;
    this.untold = untold;
  }

  /** Another service may well answer with a {@code text} or a {@code status}, but not like this. */
  static boolean isModelsAnswer(Attempt attempt, Reply reply) {
    return reply.usage().inputTokens().orElse(0L) + reply.usage().outputTokens().orElse(0L) > 0
        || reply.outputChunks().orElse(0L) > 1
        || (attempt.hasOutput() && reply.finishReason().isPresent());
  }

  /** Notes that the body shows an LLM call. */
  void confirm(Exchange owner) {
    if (tellListeners()) {
      attempt.trackIn(pipeline.inFlight(), owner);
      pipeline.notifyWatchers(new AttemptView(attempt, /* http= */ true, /* wrapper= */ null));
    }
  }

  /** Returns what to record of the ended attempt: nothing, if it was no LLM call. */
  @Nullable Evidence review(Evidence seen) {
    if (!confirmed.get() && !isModelsAnswer(attempt, seen.reply())) {
      return null;
    } else if (!tellListeners()) {
      return seen;
    }
    CallRequest traced = attempt.call().addTrace(seen.request().toBuilder()).build();
    return new Evidence(traced, seen.timeline(), seen.reply(), seen.flags());
  }

  private boolean tellListeners() {
    if (!confirmed.compareAndSet(false, true) || untold == null) {
      return false;
    }
    LiveCall call = attempt.call();
    call.takeObserversOf(pipeline.start(untold, call.start(), attempt.request()));
    return true;
  }
}
