package io.llmlatency.internal.metrics;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.floor.Histories;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the latest call to each model showed of its server: the floor that it was read against, and
 * the load by the server's metrics. Every {@code LlmLatency} has one. Thread-safe.
 */
public final class ServerState implements CallListener {
  private static final int MAX_MODELS = 1_024;
  private static final Duration LOAD_HOLDS_FOR = Duration.ofMinutes(1);

  private final BoundedMap<FloorKey, Latest> byKey = new BoundedMap<>(MAX_MODELS);

  private static final class Latest {
    volatile @Nullable Floor floor;
    volatile @Nullable ServerLoad load;
    volatile Instant loadAt = Instant.EPOCH;
  }

  private ServerState() {}

  /** Returns a rule that follows the first 1,024 models. */
  public static ServerState create() {
    return new ServerState();
  }

  @Override
  public void onCall(CallRecord call) {
    call.floor().ifPresent(floor -> of(Histories.keyOf(call.evidence())).floor = floor);
    if (call.reply().serverLoad().isPresent()) {
      Latest latest = of(FloorKey.of(call.request()));
      latest.load = call.reply().serverLoad().get();
      latest.loadAt = call.request().startedAt().plus(call.duration());
    }
  }

  /** Returns the floors in use. Unlike {@code LlmLatency.floors()}, this fits nothing. */
  public Floors snapshot() {
    return new Floors(each(latest -> latest.floor));
  }

  /** Returns the load during each model's latest call, if that ended in the minute before. */
  public Map<FloorKey, ServerLoad> loads(Instant now) {
    return each(latest -> latest.loadAt.plus(LOAD_HOLDS_FOR).isBefore(now) ? null : latest.load);
  }

  private Latest of(FloorKey key) {
    return Objects.requireNonNullElseGet(
        byKey.getOrCreate(key, unused -> new Latest()), Latest::new);
  }

  private <T> Map<FloorKey, T> each(Function<Latest, @Nullable T> part) {
    Map<FloorKey, T> found = new HashMap<>();
    byKey.asMap().forEach((key, latest) -> found.compute(key, (same, none) -> part.apply(latest)));
    return found;
  }
}
