package io.llmlatency.internal.metrics;

import io.llmlatency.floor.FloorKey;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.text.Formats;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The floors in use and the servers' load. Those beyond the cap have no sum, and are left out. */
final class ServerGauges {
  static final List<Metric> METRICS =
      List.of(
          Catalog.FLOOR_OVERHEAD,
          Catalog.FLOOR_INPUT,
          Catalog.FLOOR_OUTPUT,
          Catalog.SERVER_RUNNING,
          Catalog.SERVER_WAITING);

  private final ServerState state;
  private final InstantSource clock;
  private final BoundedMap<FloorKey, FloorKey> admitted;

  ServerGauges(ServerState state, InstantSource clock, int maxNames) {
    this.state = state;
    this.clock = clock;
    this.admitted = new BoundedMap<>(maxNames);
  }

  void read(Map<Series, Double> values) {
    state
        .snapshot()
        .byKey()
        .forEach(
            (key, floor) -> {
              Map<String, Object> labels = labels(key);
              labels.put(Labels.FLOOR_BASIS, Formats.label(floor.basis()));
              put(
                  values,
                  key,
                  new Series(Catalog.FLOOR_OVERHEAD, labels),
                  seconds(floor.overheadMillis()));
              put(
                  values,
                  key,
                  new Series(Catalog.FLOOR_INPUT, labels),
                  seconds(floor.millisPerToken()));
              put(
                  values,
                  key,
                  new Series(Catalog.FLOOR_OUTPUT, labels),
                  seconds(floor.decodeMillis(0, 1)));
            });
    state
        .loads(clock.instant())
        .forEach(
            (key, load) -> {
              put(values, key, new Series(Catalog.SERVER_RUNNING, labels(key)), load.running());
              put(values, key, new Series(Catalog.SERVER_WAITING, labels(key)), load.waiting());
            });
  }

  private void put(
      Map<Series, Double> values, FloorKey key, Series series, Optional<Double> value) {
    if (value.isPresent() && admitted.getOrCreate(key, Function.identity()) != null) {
      values.put(series, value.get());
    }
  }

  /** A floor's term that is not known is zero. */
  private static Optional<Double> seconds(double millis) {
    return Optional.of(millis / 1e3).filter(time -> time > 0);
  }

  private static Map<String, Object> labels(FloorKey key) {
    Map<String, Object> labels = new HashMap<>();
    Optional.ofNullable(key.endpoint()).map(Labels::ofEndpoint).ifPresent(labels::putAll);
    Optional.ofNullable(key.model()).ifPresent(name -> labels.put(Labels.REQUEST_MODEL, name));
    Optional.ofNullable(key.scenario()).ifPresent(name -> labels.put(Labels.SCENARIO, name));
    Optional.ofNullable(key.serviceTier()).ifPresent(name -> labels.put(Labels.SERVICE_TIER, name));
    Optional.ofNullable(key.upstream()).ifPresent(name -> labels.put(Labels.UPSTREAM, name));
    return labels;
  }
}
