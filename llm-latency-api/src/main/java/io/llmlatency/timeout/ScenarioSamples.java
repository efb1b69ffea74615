package io.llmlatency.timeout;

import static java.util.Objects.requireNonNullElseGet;

import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The latest calls of one scenario. Adding one takes no lock. */
final class ScenarioSamples {
  /** A client that passes on what is left of a deadline has other timeouts for each call. */
  private static final int MAX_CHAINS = 16;

  /** The count of calls at risk restarts when the ring is full, but no more often than this. */
  private static final Duration MIN_COUNTING_PERIOD = Duration.ofMinutes(1);

  /** While no call is at risk, only the settings can have changed, and that is rare. */
  private static final Duration QUIET_REVIEW_PERIOD = Duration.ofHours(1);

  private final String scenario;
  private final List<Hop> declared;
  private final AtomicReferenceArray<@Nullable TimeoutSample> ring;
  private final AtomicLong added = new AtomicLong();
  private final AtomicLong atRisk = new AtomicLong();
  private final BoundedMap<Route, HopChain> chains = new BoundedMap<>(MAX_CHAINS, chain -> true);
  private volatile Instant atRiskSince = Instant.EPOCH;
  private volatile long lastAtRisk;
  private volatile Instant lastFullReview = Instant.EPOCH;
  private volatile @Nullable HopChain latest;
  private volatile @Nullable ScenarioSamples turns;

  private record Route(@Nullable String endpoint, ClientTimeouts client) {}

  ScenarioSamples(String scenario, List<Hop> declared, int capacity) {
    this.scenario = scenario;
    this.declared = declared;
    this.ring = new AtomicReferenceArray<>(capacity);
  }

  String scenario() {
    return scenario;
  }

  /** Returns the latest turns that ended with a call of this scenario, under their limits. */
  synchronized ScenarioSamples turns() {
    if (turns == null) {
      List<Hop> limits = declared.stream().filter(Hop::limitsTurns).toList();
      turns = new ScenarioSamples(scenario, limits, ring.length());
    }
    return turns;
  }

  List<TimeoutSample> turnSamples() {
    ScenarioSamples known = turns;
    return known == null ? List.of() : known.samples();
  }

  /** Returns the timeouts on a route, shared with the other calls that take it. */
  HopChain chain(@Nullable String endpoint, ClientTimeouts client) {
    HopChain last = latest;
    if (last != null && Objects.equals(last.endpoint(), endpoint) && last.client().equals(client)) {
      return last;
    }
    HopChain chain =
        requireNonNullElseGet(
            chains.getOrCreate(new Route(endpoint, client), this::chainOn),
            () -> chainOn(new Route(endpoint, client)));
    latest = chain;
    return chain;
  }

  private HopChain chainOn(Route route) {
    return HopChain.of(declared, scenario, route.endpoint(), route.client());
  }

  /** Whether calls have been dropped to make room for later ones. */
  boolean hasDroppedCalls() {
    return added.get() > ring.length();
  }

  Optional<HopChain> latestChain() {
    return Optional.ofNullable(latest);
  }

  /**
   * Adds a call, and returns whether a review is due: each time the number of calls, or of calls at
   * risk, has doubled, and when the ring has been filled anew. So a new problem is found at once,
   * and reviews stay rare however many calls it affects.
   */
  boolean add(TimeoutSample sample, boolean isAtRisk, Instant now) {
    long count = added.incrementAndGet();
    int slot = (int) (count % ring.length());
    ring.lazySet(slot, sample);
    if (isAtRisk) {
      lastAtRisk = count;
    }
    if (slot == 0) {
      return filled(count, now);
    }
    boolean doubled = count < ring.length() && isReviewPoint(count);
    return (isAtRisk && isReviewPoint(atRisk.incrementAndGet())) || doubled;
  }

  private boolean filled(long count, Instant now) {
    if (hasPassed(MIN_COUNTING_PERIOD, atRiskSince, now)) {
      atRiskSince = now;
      atRisk.set(0);
    }
    // The review after the last call at risk has left the ring is the one that clears its finding.
    boolean due =
        count - lastAtRisk < 2L * ring.length()
            || hasPassed(QUIET_REVIEW_PERIOD, lastFullReview, now);
    if (due) {
      lastFullReview = now;
    }
    return due;
  }

  private static boolean hasPassed(Duration period, Instant since, Instant now) {
    return Durations.atLeast(Duration.between(since, now).abs(), period);
  }

  /** Returns the calls, the latest first. */
  List<TimeoutSample> samples() {
    long count = added.get();
    List<TimeoutSample> samples = new ArrayList<>();
    for (long n = count; n > Math.max(0, count - ring.length()); n--) {
      TimeoutSample sample = ring.get((int) (n % ring.length()));
      if (sample != null) {
        samples.add(sample);
      }
    }
    return samples;
  }

  private static boolean isReviewPoint(long count) {
    return count == LimitCheck.MIN_CALLS || Long.bitCount(count) == 1;
  }
}
