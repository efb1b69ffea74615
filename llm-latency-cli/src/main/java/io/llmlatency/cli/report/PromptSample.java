package io.llmlatency.cli.report;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.PromptSize;
import io.llmlatency.internal.statistics.Reservoir;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps a sample of first tokens by prompt size, to be drawn. Not thread-safe. */
final class PromptSample {
  private static final int SIZE = 800;
  private static final int MAX_FLOORS = 4;
  private static final int FLOOR_SEGMENTS = 24;
  private static final List<Phase> WAIT =
      List.of(Phase.CLIENT, Phase.NETWORK, Phase.QUEUE, Phase.PREFILL, Phase.SERVER);

  private final Reservoir<FirstToken> sample = new Reservoir<>(SIZE);

  /** The sample, and the floors of the models that it holds most of. */
  record Chart(List<FirstToken> sample, List<FloorLine> floors) {}

  /** One call's first token, and the phase that held most of the wait for it. */
  record FirstToken(
      long uncachedTokens, double ttftMs, Phase mainPhase, @JsonIgnore FloorKey key) {}

  record FloorLine(@Nullable String endpoint, @Nullable String model, List<FloorPoint> points) {}

  /** The wait of an unqueued call. */
  record FloorPoint(long uncachedTokens, double waitMs) {}

  void add(CallRecord call) {
    Duration wait = call.timeline().firstToken().orElse(null);
    PromptSize size = PromptSize.of(call.evidence()).orElse(null);
    if (wait != null && size != null) {
      sample.add(
          () ->
              new FirstToken(
                  size.uncachedTokens(),
                  Durations.toMillis(wait),
                  mainPhase(call),
                  FloorKey.of(call.request())));
    }
  }

  Chart chart(Floors floors) {
    Map<FloorKey, LongSummaryStatistics> sizes =
        sample.stream()
            .collect(
                groupingBy(
                    FirstToken::key,
                    LinkedHashMap::new,
                    Collectors.summarizingLong(FirstToken::uncachedTokens)));
    List<FloorLine> lines =
        sizes.entrySet().stream()
            .sorted(Comparator.comparing(model -> -model.getValue().getCount()))
            .flatMap(model -> line(floors, model.getKey(), model.getValue()).stream())
            .limit(MAX_FLOORS)
            .toList();
    return new Chart(sample.stream().toList(), lines);
  }

  private static Phase mainPhase(CallRecord call) {
    return Collections.max(
        WAIT, Comparator.comparing(phase -> call.phase(phase).orElse(Duration.ZERO)));
  }

  private static Optional<FloorLine> line(
      Floors floors, FloorKey key, LongSummaryStatistics sizes) {
    Optional<Floor> floor = floors.find(key);
    Set<FloorPoint> points = new LinkedHashSet<>();
    for (int i = 0; i <= FLOOR_SEGMENTS; i++) {
      long tokens = sizes.getMin() + (sizes.getMax() - sizes.getMin()) * i / FLOOR_SEGMENTS;
      floor
          .flatMap(known -> known.at(tokens))
          .ifPresent(wait -> points.add(new FloorPoint(tokens, Durations.toMillis(wait))));
    }
    return floor.map(unused -> new FloorLine(key.endpoint(), key.model(), List.copyOf(points)));
  }
}
