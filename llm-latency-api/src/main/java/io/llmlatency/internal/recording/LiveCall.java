package io.llmlatency.internal.recording;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Evidence;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.Names;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A call whose start the listeners have been told of. It shields the caller from what their
 * observers throw.
 */
final class LiveCall {
  /** W3C Trace Context: a version, a trace id that is not all zeros, a span id and flags. */
  private static final Pattern TRACEPARENT =
      Pattern.compile("[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?:[0-9a-f]{16}-([0-9a-f]{2}))?");

  private final Pipeline pipeline;
  private final Timestamp start;
  private volatile List<Observer> observers;
  private final CompletableFuture<Optional<CallRecord>> ended = new CompletableFuture<>();
  private volatile @Nullable OpenTurn turn;
  private volatile @Nullable Trace trace;

  private record Trace(String id, boolean sampled) {}

  /** An observer and its listener, which a fault is blamed on. */
  record Observer(CallListener listener, CallObserver observer) {}

  LiveCall(Pipeline pipeline, Timestamp start, List<Observer> observers, @Nullable OpenTurn turn) {
    this.turn = turn;
    this.pipeline = pipeline;
    this.start = start;
    this.observers = observers;
    forEachObserver(
        observer ->
            observer
                .traceId()
                .ifPresent(id -> trace = new Trace(Names.capped(id), observer.traceSampled())));
  }

  /** For a call that started with no observers, since it was not yet known to be one. */
  void takeObserversOf(LiveCall announced) {
    observers = announced.observers;
    turn = announced.turn;
    trace = announced.trace != null ? announced.trace : trace;
  }

  Timestamp start() {
    return start;
  }

  ErrorCodes errorCodes() {
    return pipeline.errorCodes();
  }

  long elapsedNanos() {
    return Math.max(0, pipeline.nanoTime() - start.nanos());
  }

  Duration elapsed() {
    return Durations.ofNanos(elapsedNanos());
  }

  /** Returns each observer's headers, unless the request already has one of them. */
  Map<String, String> requestHeaders(Predicate<String> isOnRequest) {
    Map<String, String> headers = Map.of();
    for (Observer each : observers) {
      try {
        Map<String, String> wanted = each.observer().requestHeaders();
        if (!wanted.isEmpty() && mayAdd(wanted, isOnRequest)) {
          headers = headers.isEmpty() ? wanted : union(headers, wanted);
        }
      } catch (Throwable fault) {
        pipeline.faults().reportWhole(each.listener(), fault);
      }
    }
    return headers;
  }

  private static boolean mayAdd(Map<String, String> wanted, Predicate<String> isOnRequest) {
    for (Map.Entry<String, String> header : wanted.entrySet()) {
      // A client would refuse the whole request over one illegal header.
      if (!Names.isWord(header.getKey(), "-_") || !isPrintable(header.getValue())) {
        throw new IllegalArgumentException("illegal header");
      } else if (isOnRequest.test(header.getKey())) {
        return false;
      }
    }
    return true;
  }

  private static Map<String, String> union(Map<String, String> first, Map<String, String> second) {
    Map<String, String> both = new HashMap<>(first);
    both.putAll(second);
    return both;
  }

  private static boolean isPrintable(String value) {
    for (int i = 0; i < value.length(); i++) {
      if (value.charAt(i) < ' ' || value.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }

  CallScope makeCurrent() {
    Deque<AutoCloseable> scopes = new ArrayDeque<>(observers.size());
    forEachObserver(observer -> scopes.push(observer.makeCurrent()));
    return () -> {
      while (!scopes.isEmpty()) {
        pipeline.faults().close(scopes.pop());
      }
    };
  }

  @SuppressWarnings("FutureReturnValueIgnored") // What the action throws goes to the faults.
  void whenEnded(Consumer<Optional<CallRecord>> action) {
    ended.thenAccept(
        record -> pipeline.faults().forEach(List.of(action), each -> each.accept(record)));
  }

  /** Ends the call: without a record, if there is no evidence. This is called once. */
  void end(@Nullable Evidence evidence) {
    OpenTurn partOf = turn;
    CallRecord record =
        evidence == null ? null : pipeline.attribute(inTurn(evidence, partOf), /* live= */ true);
    ended.complete(Optional.ofNullable(record));
    // Micrometer takes an exemplar from the current span, and a stream may end on any thread.
    try (CallScope unused = makeCurrent()) {
      forEachObserver(
          record == null ? CallObserver::onDiscard : observer -> observer.onEnd(record));
    }
    if (partOf != null) {
      boolean isPart = record != null && record.request().turnId().isPresent();
      partOf.callEnded(this, isPart ? record : null);
    }
  }

  private Evidence inTurn(Evidence call, @Nullable OpenTurn turn) {
    if (turn == null || turn.leftInBackground(start, call.timeline().end())) {
      return call;
    }
    CallRequest request = call.request().toBuilder().turnId(turn.id()).build();
    return new Evidence(request, call.timeline(), call.reply(), call.flags());
  }

  /** Names the call's trace, if it has one. */
  CallRequest.Builder addTrace(CallRequest.Builder request) {
    Trace known = trace;
    return known == null ? request : request.traceId(known.id()).traceSampled(known.sampled());
  }

  /** Notes the trace of a request that other instrumentation has given a {@code traceparent}. */
  void noteTraceparent(@Nullable String header) {
    Matcher parts = header == null || trace != null ? null : TRACEPARENT.matcher(header);
    if (parts != null && parts.lookingAt()) {
      String flags = parts.group(2);
      trace = new Trace(parts.group(1), flags == null || Integer.parseInt(flags, 16) % 2 == 1);
    }
  }

  private void forEachObserver(Consumer<CallObserver> action) {
    for (int i = 0; i < observers.size(); i++) {
      try {
        action.accept(observers.get(i).observer());
      } catch (Throwable fault) {
        pipeline.faults().reportWhole(observers.get(i).listener(), fault);
      }
    }
  }
}
