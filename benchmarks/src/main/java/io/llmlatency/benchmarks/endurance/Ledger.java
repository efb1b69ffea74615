package io.llmlatency.benchmarks.endurance;

import static io.llmlatency.benchmarks.endurance.Endurance.check;

import io.llmlatency.LlmLatency;
import io.llmlatency.benchmarks.Telemetry;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Outcome;
import io.llmlatency.stats.Percentiles;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/** A listener that counts starts and ends, and notices a call that ends twice. */
final class Ledger implements CallListener {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** The default of 16 MB takes over a million calls to fill, which would look like a leak. */
  private static final long PERCENTILES_BYTES = 2 << 20;

  private final LongAdder started = new LongAdder();
  private final LongAdder endedAgain = new LongAdder();
  private final Map<Outcome, Long> ended = new ConcurrentHashMap<>();
  private volatile int othersInFlight;

  /** Returns a builder with the starter's set-up, an objective and this ledger. */
  LlmLatency.Builder withEveryListener() {
    return Telemetry.asInStarter()
        .listener(Percentiles.builder().maxBytes(PERCENTILES_BYTES).build())
        .objectives("ttft.p95<1.5s")
        .listener(this);
  }

  @Override
  public void onCall(CallRecord call) {
    ended.merge(call.outcome(), 1L, Long::sum);
  }

  @Override
  public CallObserver onStart(CallRequest request) {
    started.increment();
    AtomicBoolean open = new AtomicBoolean(true);
    return call -> {
      othersInFlight = call.request().inFlightAtStart().orElse(0);
      if (open.getAndSet(false)) {
        onCall(call);
      } else {
        endedAgain.increment();
      }
    };
  }

  Map<Outcome, Long> outcomes() {
    return new TreeMap<>(ended);
  }

  /** Waits for the collector to find the dropped calls. */
  void awaitEveryEnd() throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (ended.values().stream().mapToLong(Long::longValue).sum() < started.sum()) {
      check(
          System.nanoTime() - deadline < 0, "of " + started + " calls, only these ended: " + ended);
      System.gc();
      Thread.sleep(20);
    }
    check(endedAgain.sum() == 0, endedAgain + " calls ended twice");
  }

  /** Makes one more call to an endpoint, which must find no other in flight. */
  void checkNoneInFlight(LlmLatency latency, String endpoint) {
    latency.call("last").endpoint(endpoint).start().end();
    check(othersInFlight == 0, othersInFlight + " calls are still in flight");
  }
}
