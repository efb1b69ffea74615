package io.llmlatency.objective;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.internal.aggregation.Calls;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Pairs a retry with the failed attempt before it. When nothing wraps an SDK, each attempt is a
 * call of its own, and only the next attempt shows that a failure was retried. Thread-safe.
 */
final class RetryMatcher {
  /** SDKs wait no longer than a minute, even when a server asks them to. */
  private static final long LONGEST_BACK_OFF_MILLIS = 120_000;

  private static final int MAX_FAILURES = 10_000;

  private final TreeSet<Failure> open =
      new TreeSet<>(
          Comparator.comparing(Failure::scenario)
              .thenComparingInt(Failure::target)
              .thenComparingInt(Failure::attempt)
              .thenComparingLong(Failure::startMillis)
              .thenComparingLong(Failure::number));
  private final Deque<Failure> oldestFirst = new ArrayDeque<>();
  private long failures;

  /** A failed attempt. Its target is a hash of the endpoint and the model. */
  record Failure(
      String scenario, int target, int attempt, long startMillis, long endMillis, long number) {}

  /** Notes a call, and returns the failure that it is the retry of. */
  Optional<Failure> add(CallRecord call) {
    Optional<Failure> retried =
        Calls.isSeparateRetry(call) ? takeFailureBefore(call) : Optional.empty();
    if (call.outcome().isFailure()) {
      remember(call);
    }
    return retried;
  }

  private synchronized Optional<Failure> takeFailureBefore(CallRecord retry) {
    Failure latest = describe(retry, retry.request().attempt() - 1, Long.MAX_VALUE);
    Failure found = open.floor(latest);
    boolean matches =
        found != null
            && found.scenario().equals(latest.scenario())
            && found.target() == latest.target()
            && found.attempt() == latest.attempt()
            && found.endMillis() >= latest.startMillis() - LONGEST_BACK_OFF_MILLIS;
    return matches && open.remove(found) ? Optional.ofNullable(found) : Optional.empty();
  }

  private synchronized void remember(CallRecord call) {
    Failure failure = describe(call, call.request().attempt(), failures++);
    open.add(failure);
    oldestFirst.add(failure);
    if (oldestFirst.size() > MAX_FAILURES) {
      open.remove(oldestFirst.remove());
    }
  }

  private static Failure describe(CallRecord call, int attempt, long number) {
    CallRequest request = call.request();
    return new Failure(
        request.scenario(),
        Objects.hash(request.endpoint(), request.model()),
        attempt,
        request.startedAt().toEpochMilli(),
        Calls.endMillis(call),
        number);
  }
}
