package io.llmlatency.cli.analysis;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.call.PromptSize;
import io.llmlatency.cli.report.Charts;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Keeps a uniform sample of first tokens by prompt size, the same in every replay. Thread-safe. */
final class PromptSample implements CallListener {
  private static final int SIZE = 800;
  private static final int MAX_FLOORS = 4;
  private static final int FLOOR_SEGMENTS = 24;
  private static final List<Phase> WAIT =
      List.of(Phase.CLIENT, Phase.NETWORK, Phase.QUEUE, Phase.PREFILL, Phase.SERVER);

  private final Random random = new Random(0);
  private final List<CallRecord> sample = new ArrayList<>();
  private long seen;

  @Override
  public synchronized void onCall(CallRecord call) {
    if (call.timeline().firstToken().isEmpty() || PromptSize.of(call.evidence()).isEmpty()) {
      return;
    }
    long place = random.nextLong(++seen);
    if (sample.size() < SIZE) {
      sample.add(call);
    } else if (place < SIZE) {
      sample.set((int) place, call);
    }
  }

  /** Returns the sample, with the floors of the models that it holds most of. */
  synchronized Charts.Prompts snapshot(Floors floors) {
    Map<FloorKey, List<CallRecord>> byKey =
        sample.stream()
            .collect(
                Collectors.groupingBy(
                    call -> FloorKey.of(call.request()), LinkedHashMap::new, Collectors.toList()));
    List<Charts.FloorLine> lines =
        byKey.entrySet().stream()
            .sorted(Comparator.comparing(entry -> -entry.getValue().size()))
            .flatMap(
                entry ->
                    floors
                        .find(entry.getKey())
                        .map(floor -> line(entry.getKey(), floor, entry.getValue()))
                        .stream())
            .limit(MAX_FLOORS)
            .toList();
    return new Charts.Prompts(sample.stream().map(PromptSample::firstToken).toList(), lines);
  }

  private static Charts.FirstToken firstToken(CallRecord call) {
    Phase main =
        Collections.max(
            WAIT, Comparator.comparing(phase -> call.phase(phase).orElse(Duration.ZERO)));
    return new Charts.FirstToken(
        uncachedTokens(call), Charts.millis(call.timeline().firstToken().orElseThrow()), main);
  }

  private static Charts.FloorLine line(FloorKey key, Floor floor, List<CallRecord> calls) {
    var sizes = calls.stream().mapToLong(PromptSample::uncachedTokens).summaryStatistics();
    List<Charts.FloorPoint> points =
        LongStream.rangeClosed(0, FLOOR_SEGMENTS)
            .map(i -> sizes.getMin() + (sizes.getMax() - sizes.getMin()) * i / FLOOR_SEGMENTS)
            .distinct()
            .boxed()
            .flatMap(
                tokens ->
                    floor
                        .at(tokens)
                        .map(wait -> new Charts.FloorPoint(tokens, Charts.millis(wait)))
                        .stream())
            .toList();
    return new Charts.FloorLine(key.endpoint(), key.model(), points);
  }

  private static long uncachedTokens(CallRecord call) {
    return PromptSize.of(call.evidence()).orElseThrow().uncachedTokens();
  }
}
