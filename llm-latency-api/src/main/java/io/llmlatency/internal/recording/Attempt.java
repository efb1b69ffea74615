package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Output;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects the evidence of one attempt, and passes it on exactly once, at its end. Thread-safe. */
final class Attempt {
  /**
   * A client that finds its pooled connection closed sends again at once. That is network time, and
   * no retry: back-offs begin at about half a second.
   */
  private static final Duration LONGEST_RECONNECT = Duration.ofMillis(250);

  private static final Duration NOTICEABLE_DISPATCH = Duration.ofMillis(10);
  private static final Duration USUAL_DISPATCH = Duration.ofMillis(50);

  private final LiveCall call;
  private final Consumer<@Nullable Evidence> onEnd;
  private final Arrivals arrivals = new Arrivals();
  private final FirstOutput firstOutput = new FirstOutput();
  private final Timeline.Builder timeline = Timeline.builder();
  private final Reply.Builder reply = Reply.builder();
  private final Set<Flag> flags = EnumSet.noneOf(Flag.class);

  private volatile Function<Evidence, @Nullable Evidence> review = seen -> seen;
  private CallRequest request;
  private InFlight.@Nullable Entry entry;
  private @Nullable AtomicInteger countedIn;
  private @Nullable Integer othersInFlight;
  private Usage usage = Usage.NONE;
  private ServerTimings timings = ServerTimings.NONE;
  private @Nullable Duration sent;
  private @Nullable Ending pendingEnding;
  private @Nullable Duration inDispatcherSince;
  private int requestsInDispatcher;
  private boolean awaitsRequest;
  private boolean refused;
  private boolean expectsTrailer;
  private boolean ended;

  /** Creates an attempt, which gives {@code onEnd} its evidence, or null if it is discarded. */
  Attempt(LiveCall call, CallRequest request, Consumer<@Nullable Evidence> onEnd) {
    this.call = call;
    this.request = request;
    this.onEnd = onEnd;
  }

  LiveCall call() {
    return call;
  }

  /** Lets a function change the evidence at the end, or discard the attempt by returning null. */
  void reviewWith(Function<Evidence, @Nullable Evidence> review) {
    this.review = review;
  }

  synchronized void replaceRequest(CallRequest described) {
    request = described;
  }

  /** Counts as in flight until it ends, which it does at the latest when its owner is dropped. */
  synchronized void trackIn(InFlight inFlight, Object owner) {
    if (!ended) {
      entry = inFlight.add(this, owner);
      countedIn = inFlight.countFor(request);
      othersInFlight = countedIn == null ? null : countedIn.getAndIncrement();
    }
  }

  /** Is abandoned also when this other owner is dropped. */
  synchronized void alsoOwnedBy(Object owner) {
    if (entry != null) {
      entry.alsoOwnedBy(owner);
    }
  }

  /** Stops counting as in flight: at its end, or when a wrapper's HTTP attempt takes its place. */
  synchronized void uncount() {
    if (countedIn != null) {
      countedIn.decrementAndGet();
      countedIn = null;
    }
  }

  synchronized CallRequest request() {
    return request;
  }

  synchronized void updateRequest(Consumer<CallRequest.Builder> change) {
    CallRequest.Builder changed = request.toBuilder();
    change.accept(changed);
    request = changed.build();
  }

  synchronized void requestSize(@Nullable Long bytes) {
    if (!request.bytes().equals(Optional.ofNullable(bytes))) {
      request = request.toBuilder().bytes(bytes).build();
    }
  }

  synchronized void updateTimeline(Consumer<Timeline.Builder> change) {
    change.accept(timeline);
  }

  synchronized void updateReply(Consumer<Reply.Builder> change) {
    change.accept(reply);
  }

  synchronized void flag(Flag flag) {
    flags.add(flag);
  }

  synchronized void usage(Usage later) {
    usage = usage.equals(Usage.NONE) ? later : usage.updatedBy(later);
  }

  /**
   * Notes that the server was asked for timings, which it sends after a stream's {@code [DONE]}.
   */
  synchronized void expectTrailer() {
    expectsTrailer = true;
  }

  synchronized boolean expectsTrailer() {
    return expectsTrailer;
  }

  synchronized void timings(ServerTimings later) {
    if (flags.contains(Flag.CACHED_ANSWER)) {
      return; // They are those of the call that made the answer.
    }
    timings = timings.equals(ServerTimings.NONE) ? later : timings.updatedBy(later);
  }

  synchronized void httpStarted(Duration dispatcherWait) {
    timeline.attemptStart(call.elapsed());
    flagIfNoticeable(dispatcherWait);
  }

  /** Notes that the client connects or writes. If it has sent the request, it is trying again. */
  synchronized void transmitting() {
    if (sent == null) {
      return;
    }
    if (refused || Durations.atLeast(call.elapsed().minus(sent), LONGEST_RECONNECT)) {
      timeline.attemptStart(call.elapsed()).dns(null).connect(null).tls(null);
      flags.add(Flag.BACK_OFF);
      request = request.toBuilder().attempt(request.attempt() + 1).build();
    }
    sent = null;
    refused = false;
  }

  synchronized void refused() {
    refused = true;
  }

  /** Notes that no request will be seen, so that the wait for the reply begins with the call. */
  synchronized void expectReplyFromStart() {
    arrivals.expect(0);
  }

  synchronized void requestSent() {
    long now = call.elapsedNanos();
    sent = Durations.ofNanos(now);
    arrivals.expect(now);
  }

  /** Undoes {@link #requestSent}, which some adapters must report before the client connects. */
  synchronized void neverSent() {
    sent = null;
  }

  synchronized void headersArrived(int status) {
    arrived();
    timeline.headers(Durations.ofNanos(arrivals.lastActivity()));
    reply.httpStatus(status);
    if (status >= 300) {
      pendingEnding = Ending.error(Integer.toString(status));
    }
  }

  void consumerReady() {
    arrivals.consumerReady(call.elapsedNanos());
  }

  synchronized void arrived() {
    arrivals.arrived(call.elapsedNanos());
  }

  /** Notes that the latest arrival held a chunk of output, whose length is 0 if it is unknown. */
  synchronized void output(Output kind, int textBytes) {
    arrivals.output(kind == Output.ANSWER);
    firstOutput.add(arrivals.lastActivity(), kind, textBytes, usage);
    if (kind == Output.REASONING_SUMMARY) {
      flags.add(Flag.SUMMARIZED_REASONING);
    }
  }

  /** Counts the output so far as reasoning: it has turned out to be the start of a think tag. */
  synchronized void allWasReasoning() {
    arrivals.allWasReasoning();
    firstOutput.allWasReasoning();
  }

  synchronized void generationStarted() {
    arrivals.generationStarted();
  }

  /** Whether there is any sign of an answer. Counts of zero are none. */
  synchronized boolean wasAnswered() {
    return arrivals.hasOutput()
        || pendingEnding != null
        || usage.inputTokens().orElse(0L) + usage.outputTokens().orElse(0L) > 0;
  }

  synchronized boolean hasOutput() {
    return arrivals.hasOutput();
  }

  /** Notes that a request under this wrapper has entered or left an HTTP client's dispatcher. */
  synchronized void inDispatcher(boolean inside) {
    requestsInDispatcher += inside ? 1 : -1;
    if (requestsInDispatcher == 0) {
      inDispatcherSince = null;
    } else if (inDispatcherSince == null) {
      inDispatcherSince = call.elapsed();
    }
  }

  /** Notes that a request is yet to start. If the attempt is cut short, nothing was sent. */
  synchronized void awaitRequest() {
    awaitsRequest = true;
  }

  synchronized boolean hasEnded() {
    return ended;
  }

  synchronized boolean isWaiting() {
    if (arrivals.hasOutput() || ended || pendingEnding != null) {
      return false;
    }
    boolean undispatched =
        inDispatcherSince != null
            && Durations.atLeast(call.elapsed().minus(inDispatcherSince), USUAL_DISPATCH);
    return !undispatched && !arrivals.isUnattended(call.elapsedNanos());
  }

  synchronized Duration waited() {
    return Durations.ofNanos(arrivals.waited(call.elapsedNanos()));
  }

  /** Notes that the answer is whole, so that a caller who stops here has not cancelled it. */
  synchronized void answerComplete() {
    if (pendingEnding == null) {
      pendingEnding = Ending.OK;
    }
  }

  /** Ends at the latest arrival. */
  void endAtLastActivity(Ending ending) {
    end(ending, /* now= */ false);
  }

  void endNow(Ending ending) {
    end(ending, /* now= */ true);
  }

  /** Ends without a record, because the request turned out to be no LLM call. */
  void discard() {
    end(/* ending= */ null, /* now= */ false);
  }

  private void end(@Nullable Ending ending, boolean now) {
    Evidence evidence;
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      uncount();
      if (now) {
        arrivals.interrupted(call.elapsedNanos());
      }
      evidence = ending == null ? null : evidence(finalEnding(ending));
    }
    try {
      onEnd.accept(evidence == null ? null : review.apply(evidence));
    } finally {
      if (entry != null) {
        entry.remove();
      }
    }
  }

  private Ending finalEnding(Ending ending) {
    boolean lessSpecific = ending.isByCaller() || ending.outcome() == Outcome.TRUNCATED;
    return pendingEnding != null && (lessSpecific || pendingEnding.outcome().isFailure())
        ? pendingEnding
        : ending;
  }

  private void flagIfNoticeable(Duration dispatcherWait) {
    if (Durations.atLeast(dispatcherWait, NOTICEABLE_DISPATCH)) {
      flags.add(Flag.DISPATCHER_WAIT);
    }
  }

  /** Gives all the time to the client, if the request is known not to have left it. */
  private void describeIfUnsent(Ending ending) {
    boolean pending = awaitsRequest || inDispatcherSince != null;
    if (pending && ending.outcome() != Outcome.OK && !arrivals.hasOutput()) {
      Duration end = Durations.ofNanos(arrivals.lastActivity());
      timeline.attemptStart(end);
      if (inDispatcherSince != null) {
        flagIfNoticeable(end.minus(inDispatcherSince));
      }
    }
  }

  private Evidence evidence(Ending ending) {
    describeIfUnsent(ending);
    boolean nothingRead = flags.contains(Flag.UNREADABLE) && !arrivals.hasOutput();
    arrivals.describe(request.streamed() && !nothingRead, timeline, reply);
    timeline.sent(sent).end(Durations.ofNanos(arrivals.lastActivity()));
    if (arrivals.hasOutput() && usage.outputTokens().equals(Optional.of(0L))) {
      usage = usage.toBuilder().outputTokens(null).build(); // A gateway's placeholder.
    }
    reply.firstOutputTokens(firstOutput.tokens(usage));
    reply.outcome(ending.outcome()).errorType(ending.errorType()).usage(usage).reported(timings);
    request = call.addTrace(request.toBuilder()).inFlightAtStart(othersInFlight).build();
    return new Evidence(request, timeline.build(), reply.build(), flags);
  }
}
