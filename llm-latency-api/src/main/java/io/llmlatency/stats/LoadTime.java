package io.llmlatency.stats;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.LoadShare;
import java.time.Duration;
import java.util.Optional;

/** The time in load and in work, summed over calls. */
final class LoadTime {
  private double allNanos;

  // Over the calls whose load is known.
  private double knownNanos;
  private double serverNanos;
  private double loadNanos;
  private double slowdownNanos;

  void add(CallRecord call) {
    allNanos += (double) call.duration().toNanos();
    Optional<Duration> load = call.load();
    if (load.isPresent()) {
      knownNanos += (double) call.duration().toNanos();
      serverNanos += (double) call.serverTime().toNanos();
      loadNanos += (double) load.get().toNanos();
      slowdownNanos += (double) call.slowdown().orElse(Duration.ZERO).toNanos();
    }
  }

  void addAll(LoadTime other) {
    allNanos += other.allNanos;
    knownNanos += other.knownNanos;
    serverNanos += other.serverNanos;
    loadNanos += other.loadNanos;
    slowdownNanos += other.slowdownNanos;
  }

  Optional<LoadShare> shares() {
    if (2 * knownNanos <= allNanos) {
      return Optional.empty();
    }
    double workNanos = serverNanos - loadNanos;
    return Optional.of(
        new LoadShare(loadNanos / knownNanos, slowdownNanos / knownNanos, workNanos / knownNanos));
  }
}
