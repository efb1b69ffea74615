package io.llmlatency.internal.recording;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.floor.ServerMetrics;
import io.llmlatency.internal.CallInFlight;
import io.llmlatency.internal.Faults;
import io.llmlatency.internal.attribution.Attributor;
import io.llmlatency.internal.floor.Histories;
import io.llmlatency.internal.polling.Poller;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What all calls of one {@code LlmLatency} share: clocks, attribution and listeners. */
public final class Pipeline implements ListenerContext, CallInFlight.Source, AutoCloseable {
  private final ErrorCodes errorCodes = new ErrorCodes();
  private final List<CallListener> listeners;
  private final ScenarioRule scenarioRule;
  private final Attributor attributor;
  private final Histories histories;
  private final InstantSource wallClock;
  private final LongSupplier ticker;
  private final Faults faults = new Faults();
  private final InFlight inFlight = new InFlight(this::startPolling);
  private final WrappedCallRegistry wrappedCalls = new WrappedCallRegistry();
  private final OpenTurns turns = new OpenTurns();
  private final List<Consumer<CallInFlight>> watchers = new CopyOnWriteArrayList<>();
  private final Map<String, Poller> pollers = new HashMap<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final CompletableFuture<@Nullable Void> lastCallEnded = new CompletableFuture<>();

  public Pipeline(
      List<CallListener> listeners,
      Map<Long, String> scenariosByLength,
      Histories histories,
      Collection<ServerMetrics> serverMetrics,
      InstantSource wallClock,
      LongSupplier ticker) {
    this.listeners = List.copyOf(listeners);
    this.scenarioRule = new ScenarioRule(scenariosByLength);
    this.attributor = new Attributor(histories);
    this.histories = histories;
    this.wallClock = wallClock;
    this.ticker = ticker;
    serverMetrics.forEach(
        metrics ->
            pollers.put(
                metrics.endpoint(),
                new Poller(metrics, () -> inFlight.hasCallsTo(metrics.endpoint()))));
  }

  @Override
  public InstantSource clock() {
    return wallClock;
  }

  @Override
  public long nanoTime() {
    return ticker.getAsLong();
  }

  @Override
  public <T> void runCallbacks(List<T> callbacks, Consumer<T> action) {
    faults.forEach(callbacks, action);
  }

  @Override
  public void watchCalls(Consumer<CallInFlight> watcher) {
    watchers.add(requireNonNull(watcher, "watcher"));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // What the action throws goes to the faults.
  public void whenClosed(Runnable action) {
    List<Runnable> actions = List.of(action);
    lastCallEnded.thenRun(() -> faults.forEach(actions, Runnable::run));
  }

  @Override
  public Optional<Duration> unqueuedWait(CallRequest request) {
    return histories.of(request).unqueuedWait(request);
  }

  @Override
  public boolean mayReasonUnseen(CallRequest request) {
    return histories.of(request).mayReasonUnseen(request);
  }

  @Override
  public <T> List<T> listeners(Class<T> type) {
    return listeners.stream().filter(type::isInstance).map(type::cast).toList();
  }

  public Faults faults() {
    return faults;
  }

  /** Returns the handle of the current thread's wrapped call, or an empty string if it has none. */
  public String currentHandle() {
    WrappedCall current = wrappedCalls.current();
    return current == null ? "" : current.handle();
  }

  /** Treats logged evidence as a call that has just ended. */
  public CallRecord replay(Evidence evidence) {
    CallRecord record = attribute(evidence, /* live= */ false);
    faults.forEach(listeners, listener -> listener.onCall(record));
    evidence.timeline().endedTurn().ifPresent(this::publish);
    return record;
  }

  /** Captures the current thread's context. */
  @SuppressWarnings("ReferenceEquality")
  public Caller caller() {
    List<CallListener> bound = new ArrayList<>(listeners.size());
    faults.forEach(listeners, listener -> bound.add(requireNonNull(listener.bindToCaller())));
    OpenTurn turn = OpenTurn.current();
    return new Caller(bound, turn != null && turn.pipeline == this ? turn : null);
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      inFlight.close();
      turns.abandonAll();
      pollers.values().forEach(Poller::close);
      lastCallEnded.complete(null);
      for (CallListener listener : listeners) {
        if (listener instanceof AutoCloseable resource) {
          faults.close(resource);
        }
      }
    }
  }

  void notifyWatchers(CallInFlight call) {
    faults.forEach(watchers, watcher -> watcher.accept(call));
  }

  void publish(TurnRecord turn) {
    faults.forEach(listeners, listener -> listener.onTurn(turn));
  }

  OpenTurns turns() {
    return turns;
  }

  ErrorCodes errorCodes() {
    return errorCodes;
  }

  WrappedCallRegistry wrappedCalls() {
    return wrappedCalls;
  }

  InFlight inFlight() {
    return inFlight;
  }

  Timestamp now() {
    return new Timestamp(wallClock.instant().truncatedTo(ChronoUnit.MICROS), nanoTime());
  }

  LiveCall start(Caller caller, Timestamp start, CallRequest request) {
    List<CallListener> bound = caller.listeners();
    List<LiveCall.Observer> observers = new ArrayList<>(bound.size());
    faults.forEach(
        bound,
        listener ->
            observers.add(
                new LiveCall.Observer(listener, requireNonNull(listener.onStart(request)))));
    OpenTurn turn = caller.turn();
    return new LiveCall(this, start, observers, turn != null && turn.callStarted() ? turn : null);
  }

  CallRecord attribute(Evidence evidence, boolean live) {
    try {
      return attributor.attribute(
          scenarioRule.apply(live ? withServerLoad(evidence) : evidence), live);
    } catch (Throwable fault) {
      faults.report(attributor, fault);
      return CallRecord.builder(evidence)
          .phases(Map.of(Phase.SERVER, evidence.timeline().end()))
          .split(Split.UNKNOWN)
          .build();
    }
  }

  private void startPolling(CallRequest request) {
    pollerOf(request).ifPresent(poller -> faults.forEach(List.of(poller), Poller::callStarted));
  }

  private Evidence withServerLoad(Evidence call) {
    return pollerOf(call.request())
        .flatMap(poller -> poller.loadDuring(call))
        .map(load -> call.reply().toBuilder().serverLoad(load).build())
        .map(reply -> new Evidence(call.request(), call.timeline(), reply, call.flags()))
        .orElse(call);
  }

  private Optional<Poller> pollerOf(CallRequest request) {
    return request.endpoint().map(pollers::get);
  }
}
