package io.llmlatency.internal.recording;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Timeouts;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A call that the user wrapped, and the HTTP attempts that join it.
 *
 * <p>With no HTTP attempt, the record is made from what the wrapper saw. Otherwise it is made from
 * the attempt: a success ends the call, and a failure is held back in case a retry follows. An
 * attempt that comes after a success, or while another is running, starts a new call.
 *
 * <p>A request joins whatever model it names, since nothing tells an alias from another model.
 *
 * <p>A cancelled attempt is held back too: the cause may be the caller's timeout, which only the
 * wrapper sees.
 *
 * <p>A wrapper that starts under another one of the same model continues the outer one's call.
 */
final class WrappedCall {
  private final Pipeline pipeline;
  private final Caller caller;
  private final CallRequest request;
  private final Attempt own;
  private final AttemptView view;
  private final Set<Attempt> running = new HashSet<>(2);
  private @Nullable String handle;
  private @Nullable Waiting waiting;
  private @Nullable Cancelled cancelled;
  private boolean ended;

  /** A call with no attempt running: not yet begun, or between a failure and its retry. */
  private record Waiting(LiveCall call, @Nullable Evidence failure) {}

  /** A call whose attempt was cancelled, for a reason that only the wrapper can tell. */
  private record Cancelled(LiveCall call, Evidence evidence) {}

  static WrappedCall start(Pipeline pipeline, Caller caller, CallRequest described) {
    WrappedCall outer = pipeline.wrappedCalls().current();
    if (outer != null && outer.request.model().equals(described.model())) {
      Waiting unstarted = outer.takeUnstarted();
      if (unstarted != null) {
        return new WrappedCall(
            pipeline, outer.caller, outer.mergedWithInner(described), unstarted.call());
      }
    }
    Timestamp start = pipeline.now();
    CallRequest started = described.toBuilder().startedAt(start.wall()).build();
    return new WrappedCall(pipeline, caller, started, pipeline.start(caller, start, started));
  }

  private WrappedCall(Pipeline pipeline, Caller caller, CallRequest started, LiveCall call) {
    this.pipeline = pipeline;
    this.caller = caller;
    this.own = new Attempt(call, started, seen -> wrapperEnded(requireNonNull(seen)));
    this.waiting = new Waiting(call, null);
    own.expectReplyFromStart();
    this.view = new AttemptView(own, /* http= */ false, /* wrapper= */ null);
    pipeline.notifyWatchers(view);
    this.request = own.request(); // With what a guard has noted.
  }

  /** Handles are random, so that one sent to another instance or process matches no call there. */
  synchronized String handle() {
    if (handle == null) {
      handle = UUID.randomUUID().toString();
      own.awaitRequest();
      if (!ended) {
        pipeline.wrappedCalls().add(handle, this);
      }
    }
    return handle;
  }

  CallRequest request() {
    return request;
  }

  /** The attempt that the wrapper reports to. */
  Attempt own() {
    return own;
  }

  /** Returns the attempt for an HTTP request that was made under this wrapper. */
  Attempt join(Timestamp start, CallRequest described) {
    endCancelled(null);
    Waiting taken = takeWaitingFor(described);
    CallRequest.Builder joined = described.toBuilder();
    LiveCall call;
    if (taken == null) {
      call = pipeline.start(caller, start, joined.promptTokens(null).build());
    } else {
      call = taken.call();
      joined.startedAt(call.start().wall());
    }
    Evidence failure = taken == null ? null : taken.failure();
    if (failure != null) {
      joined.attempt(failure.request().attempt() + 1);
    }
    Attempt attempt =
        new Attempt(
            call,
            joined.build(),
            evidence -> {
              if (evidence == null) {
                attemptDiscarded(call, taken);
              } else {
                attemptEnded(call, evidence);
              }
            });
    if (failure != null) {
      attempt.flag(Flag.BACK_OFF);
      attempt.updateTimeline(
          timeline -> timeline.timedOutAttempt(Timeouts.timedOutAttemptAfter(failure)));
    }
    synchronized (this) {
      running.add(attempt);
    }
    view.follow(attempt);
    return attempt;
  }

  /**
   * Returns an inner wrapper's request, with the values that it lacks filled in from this one's.
   */
  private CallRequest mergedWithInner(CallRequest inner) {
    boolean named = !inner.scenario().equals(CallRequest.DEFAULT_SCENARIO);
    return inner.toBuilder()
        .startedAt(request.startedAt())
        .scenario(named ? inner.scenario() : request.scenario())
        .id(inner.id().or(request::id).orElse(null))
        .endpoint(inner.endpoint().or(request::endpoint).orElse(null))
        .provider(inner.provider().or(request::provider).orElse(null))
        .promptTokens(inner.promptTokens().or(request::promptTokens).orElse(null))
        .maxTokens(inner.maxTokens().or(request::maxTokens).orElse(null))
        .guardDecision(request.guardDecision().orElse(null))
        .build();
  }

  private synchronized @Nullable Waiting takeUnstarted() {
    return waiting == null || waiting.failure() != null ? null : takeWaiting();
  }

  /** A request for another model is no retry, so the failure before it is a call of its own. */
  private @Nullable Waiting takeWaitingFor(CallRequest next) {
    Waiting taken = takeWaiting();
    Evidence failure = taken == null ? null : taken.failure();
    boolean bodyWasRead = next.bytes().isPresent();
    if (taken == null
        || failure == null
        || !bodyWasRead
        || failure.request().model().equals(next.model())) {
      return taken;
    }
    taken.call().end(failure);
    return null;
  }

  private synchronized @Nullable Waiting takeWaiting() {
    Waiting taken = waiting;
    // A wrapper that has seen tokens gets them from elsewhere: this request is another call.
    if (taken == null || (taken.failure() == null && own.hasOutput())) {
      return null;
    }
    waiting = null;
    own.uncount();
    return taken;
  }

  /** A request turned out to be no LLM call, so the wrapped call goes back to waiting for one. */
  private void attemptDiscarded(LiveCall call, @Nullable Waiting taken) {
    synchronized (this) {
      running.removeIf(attempt -> attempt.call() == call);
      if (taken != null && !ended && waiting == null) {
        waiting = taken;
        if (taken.failure() == null) {
          view.follow(own);
        }
        return;
      }
    }
    call.end(taken == null ? null : taken.failure());
  }

  private void attemptEnded(LiveCall call, Evidence evidence) {
    synchronized (this) {
      running.removeIf(attempt -> attempt.call() == call);
      if (evidence.reply().outcome().isFailure() && !ended && waiting == null) {
        waiting = new Waiting(call, evidence);
        return;
      } else if (evidence.reply().outcome() == Outcome.CANCELLED && !ended && cancelled == null) {
        cancelled = new Cancelled(call, evidence);
        return;
      }
    }
    call.end(evidence);
  }

  /**
   * Records a cancelled attempt that was held back: as a timeout, if the wrapper ended with one.
   */
  private void endCancelled(@Nullable Reply wrapperReply) {
    Cancelled held;
    synchronized (this) {
      held = cancelled;
      cancelled = null;
    }
    if (held == null) {
      return;
    }
    Evidence evidence = held.evidence();
    if (wrapperReply != null && wrapperReply.outcome() == Outcome.TIMEOUT) {
      Reply timedOut =
          evidence.reply().toBuilder()
              .outcome(Outcome.TIMEOUT)
              .errorType(wrapperReply.errorType().orElse(null))
              .build();
      evidence = new Evidence(evidence.request(), evidence.timeline(), timedOut, evidence.flags());
    }
    held.call().end(evidence);
  }

  private void wrapperEnded(Evidence seen) {
    Waiting last;
    List<Attempt> unfinished;
    synchronized (this) {
      ended = true;
      last = waiting;
      waiting = null;
      unfinished = List.copyOf(running);
      if (handle != null) {
        pipeline.wrappedCalls().remove(handle);
      }
    }
    endCancelled(seen.reply());
    if (last != null) {
      last.call().end(evidenceFor(last, seen));
    }
    Outcome outcome = seen.reply().outcome();
    if (outcome != Outcome.OK && outcome != Outcome.ABANDONED) {
      Ending ending = new Ending(outcome, seen.reply().errorType().orElse(null));
      unfinished.forEach(attempt -> attempt.endNow(ending));
    }
  }

  /** Returns the failed attempt, unless the wrapper then got an answer that no adapter saw. */
  private Evidence evidenceFor(Waiting last, Evidence seen) {
    Evidence failure = last.failure();
    if (failure == null) {
      return seen;
    }
    boolean answeredElsewhere =
        last.call() == own.call() && own.hasOutput() && failure.timeline().firstToken().isEmpty();
    if (!answeredElsewhere) {
      return failure;
    }
    Set<Flag> flags = EnumSet.of(Flag.BACK_OFF);
    flags.addAll(seen.flags());
    Timeline afterFailure =
        seen.timeline().toBuilder().attemptStart(failure.timeline().end()).build();
    return new Evidence(seen.request(), afterFailure, seen.reply(), flags);
  }
}
