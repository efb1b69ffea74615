package io.llmlatency.guard;

import static java.util.Objects.requireNonNull;

import io.llmlatency.CallBuilder;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Opener;
import io.llmlatency.call.TokenIterator;
import io.llmlatency.guard.EndpointQueue.Admission;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.CallInFlight;
import io.llmlatency.internal.Checks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends new calls to a fallback, or refuses them with an expected wait, while their endpoint has a
 * long queue. Calls that are already waiting are left alone. Thread-safe.
 *
 * <pre>{@code
 * QueueGuard guard = QueueGuard.builder(latency).maxQueueTime(Duration.ofSeconds(2)).build();
 *
 * try (var tokens =
 *     guard.iterate(
 *         latency.call("large"),
 *         () -> large.tokenIterator(prompt),
 *         queued -> latency.call("small").iterate(() -> small.tokenIterator(prompt)))) {
 *   tokens.forEachRemaining(System.out::print);
 * }
 * }</pre>
 *
 * <p>The queue is made of the calls that this guard let through, and of any other HTTP call to the
 * endpoint that the same {@link LlmLatency} measures. A call does not count while it is held up in
 * this process. Make one guard and keep it: it lives as long as its {@link LlmLatency}.
 */
public final class QueueGuard {
  private static final int MAX_ENDPOINTS = 1_024;

  private final LlmLatency latency;
  private final Thresholds thresholds;
  private final List<GuardListener> listeners;
  private final ListenerContext context;
  private final BoundedMap<String, EndpointQueue> queues =
      new BoundedMap<>(MAX_ENDPOINTS, EndpointQueue::isIdle);

  @SuppressWarnings("ThreadLocalUsage") // One guard must not take the calls of another.
  private final ThreadLocal<@Nullable ActiveDecision> active = new ThreadLocal<>();

  /** A decision that the current thread is carrying out. */
  private static final class ActiveDecision {
    final GuardDecision decision;
    final EndpointQueue queue;
    @Nullable QueueEntry reserved;

    ActiveDecision(GuardDecision decision, EndpointQueue queue, @Nullable QueueEntry reserved) {
      this.decision = decision;
      this.queue = queue;
      this.reserved = reserved;
    }
  }

  private QueueGuard(Builder builder) {
    this.latency = builder.latency;
    this.thresholds =
        new Thresholds(builder.maxWaiting, builder.maxQueueNanos, builder.hold.toNanos());
    this.context = latency.context();
    List<GuardListener> shared = context.listeners(GuardListener.class);
    this.listeners = Stream.concat(shared.stream(), builder.listeners.stream()).toList();
  }

  /** Returns a builder, which needs at least one threshold. */
  public static Builder builder(LlmLatency latency) {
    return new Builder(latency);
  }

  /** Returns the instance whose calls this guard watches. */
  public LlmLatency latency() {
    return latency;
  }

  /** Iterates over the primary's tokens as {@link CallBuilder#iterate} does, or the fallback's. */
  public <T extends @Nullable Object, E extends Exception> TokenIterator<T> iterate(
      CallBuilder primary,
      Opener<? extends Iterator<T>, E> source,
      Fallback<TokenIterator<T>, E> fallback)
      throws E {
    return route(primary.request(), () -> primary.iterate(source), fallback);
  }

  /**
   * Iterates over the primary's tokens, with no fallback.
   *
   * @throws QueuedException at once, instead of joining a long queue
   */
  public <T extends @Nullable Object, E extends Exception> TokenIterator<T> iterate(
      CallBuilder primary, Opener<? extends Iterator<T>, E> source) throws E {
    return route(primary.request(), () -> primary.iterate(source));
  }

  /**
   * Runs either the primary or the fallback, on this thread, for any kind of call. The first
   * measured call that the primary starts on this thread takes the place in the queue.
   *
   * @param request describes the primary's call, as {@link CallBuilder#request} does
   */
  public <T, E extends Exception> T route(
      CallRequest request, Opener<T, E> primary, Fallback<T, E> fallback) throws E {
    requireNonNull(fallback, "fallback");
    return admitOrDivert(request, primary, queued -> Optional.of(() -> fallback.open(queued)));
  }

  /**
   * As {@link #route(CallRequest, Opener, Fallback)}, with no fallback.
   *
   * @throws QueuedException at once, instead of joining a long queue. The call is recorded as
   *     having failed with it
   */
  public <T, E extends Exception> T route(CallRequest request, Opener<T, E> primary) throws E {
    return admitOrRefuse(request, primary, refusal -> describe(request).start().fail(refusal));
  }

  /** Admits the call after all if, asked while there is a queue, {@code diversion} has no way. */
  <T, E extends Exception> T admitOrDivert(
      CallRequest request, Opener<T, E> primary, Function<Queued, Optional<Opener<T, E>>> diversion)
      throws E {
    EndpointQueue queue = queue(EndpointQueue.nameFor(request));
    Admission admission = queue.admit(request);
    Queued queued = admission.queued();
    if (queued == null) {
      return admit(admission.decision(), queue, admission.entry(), request, primary);
    }
    Opener<T, E> fallback = diversion.apply(queued).orElse(null);
    if (fallback == null) {
      return admit(GuardDecision.ADMITTED, queue, queue.enter(request), request, primary);
    }
    notifyListeners(GuardDecision.DIVERTED, request, queued);
    return run(new ActiveDecision(GuardDecision.DIVERTED, queue, null), fallback);
  }

  /** Has {@code recorder} start and fail a call in place of one that is refused. */
  <T, E extends Exception> T admitOrRefuse(
      CallRequest request, Opener<T, E> primary, Consumer<QueuedException> recorder) throws E {
    EndpointQueue queue = queue(EndpointQueue.nameFor(request));
    Admission admission = queue.admit(request);
    Queued queued = admission.queued();
    if (queued == null) {
      return admit(admission.decision(), queue, admission.entry(), request, primary);
    }
    notifyListeners(GuardDecision.QUEUED, request, queued);
    QueuedException refusal = new QueuedException(queued);
    return run(
        new ActiveDecision(GuardDecision.QUEUED, queue, null),
        () -> {
          context.runCallbacks(List.of(recorder), each -> each.accept(refusal));
          throw refusal;
        });
  }

  private <T, E extends Exception> T admit(
      GuardDecision decision,
      EndpointQueue queue,
      @Nullable QueueEntry entry,
      CallRequest request,
      Opener<T, E> primary)
      throws E {
    notifyListeners(decision, request, null);
    return run(new ActiveDecision(decision, queue, entry), primary);
  }

  private CallBuilder describe(CallRequest request) {
    CallBuilder call = latency.call(request.model().orElse("unknown")).scenario(request.scenario());
    request.id().ifPresent(call::id);
    request.endpoint().ifPresent(call::endpoint);
    request.provider().ifPresent(call::provider);
    request.promptTokens().ifPresent(call::promptTokens);
    return request.streamed() ? call : call.notStreamed();
  }

  private void notifyListeners(
      GuardDecision decision, CallRequest request, @Nullable Queued queued) {
    context.runCallbacks(
        listeners, listener -> listener.onDecision(decision, request, Optional.ofNullable(queued)));
  }

  private <T, E extends Exception> T run(ActiveDecision decided, Opener<T, E> opener) throws E {
    ActiveDecision outer = active.get();
    // A fallback that is guarded in turn is still recorded as diverted.
    ActiveDecision current =
        outer != null && outer.decision == GuardDecision.DIVERTED
            ? new ActiveDecision(outer.decision, decided.queue, decided.reserved)
            : decided;
    active.set(current);
    try {
      return opener.open();
    } finally {
      active.set(outer);
      if (current.reserved != null) {
        current.queue.release(current.reserved);
      }
    }
  }

  /** Runs on the thread that starts a call, for every call of the {@link LlmLatency}. */
  private void started(CallInFlight call) {
    ActiveDecision current = active.get();
    if (current != null) {
      call.note(current.decision);
      if (current.reserved != null) {
        current.queue.bind(current.reserved, call);
        current.reserved = null;
        return;
      }
    }
    CallRequest request = call.request();
    if (call.isHttp() && !isAccountedFor(call, request)) {
      EndpointQueue queue = queue(EndpointQueue.nameFor(request));
      queue.bind(queue.enter(request), call);
    }
  }

  /** A call that was kept away is not in the primary's queue, even at the same address. */
  private static boolean isAccountedFor(CallInFlight call, CallRequest request) {
    GuardDecision decision = request.guardDecision().orElse(null);
    return decision == GuardDecision.DIVERTED
        || decision == GuardDecision.QUEUED
        || call.wrapper()
            .filter(wrapper -> wrapper.guardDecision().isPresent())
            .filter(wrapper -> wrapper.endpoint().equals(request.endpoint()))
            .isPresent();
  }

  /** An endpoint that finds no room gets an empty queue each time, so its calls are admitted. */
  private EndpointQueue queue(String endpoint) {
    EndpointQueue queue =
        queues.getOrCreate(endpoint, name -> new EndpointQueue(name, thresholds, context));
    return queue != null ? queue : new EndpointQueue(endpoint, thresholds, context);
  }

  /** Builds a {@link QueueGuard}. */
  public static final class Builder {

    private final LlmLatency latency;
    private final List<GuardListener> listeners = new ArrayList<>();
    private int maxWaiting = Integer.MAX_VALUE;
    private long maxQueueNanos = Long.MAX_VALUE;
    private Duration hold = Duration.ofSeconds(2);

    private Builder(LlmLatency latency) {
      this.latency = requireNonNull(latency, "latency");
    }

    /**
     * Lets at most this many streamed calls to one endpoint await their first token, those in
     * prefill included. This needs no floor, and so catches a burst from the first call on. Set it
     * well above the calls per second times the usual seconds to a first token, or it keeps healthy
     * calls away.
     */
    public Builder maxWaiting(int calls) {
      Checks.positive("maxWaiting", calls);
      this.maxWaiting = calls;
      return this;
    }

    /**
     * Keeps a model's calls away once three have been queued for longer than this, and no later one
     * has got through sooner. This suits any rate of calls, and also sees other clients' load. It
     * needs a floor, or timings from the server.
     *
     * <p>A call that is not streamed or hides its reasoning shows its queue only when it ends.
     * Until then it takes ten, each this much slower than the longest recent one of its scenario.
     */
    public Builder maxQueueTime(Duration time) {
      this.maxQueueNanos = Checks.positiveUpToAYear("maxQueueTime", time).toNanos();
      return this;
    }

    /** Sets the least time before the primary is tried again. The default is 2 s. */
    public Builder hold(Duration time) {
      this.hold = Checks.positiveUpToAYear("hold", time);
      return this;
    }

    /** Adds a listener for decisions. */
    public Builder listener(GuardListener listener) {
      listeners.add(requireNonNull(listener, "listener"));
      return this;
    }

    /** Returns a guard that watches the calls that start from now on. */
    public QueueGuard build() {
      if (maxWaiting == Integer.MAX_VALUE && maxQueueNanos == Long.MAX_VALUE) {
        throw new IllegalArgumentException("a guard needs maxWaiting, maxQueueTime or both");
      }
      QueueGuard guard = new QueueGuard(this);
      ((CallInFlight.Source) latency.context()).watchCalls(guard::started);
      return guard;
    }
  }
}
