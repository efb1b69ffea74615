package io.llmlatency.examples;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints what the rules say of half an hour of made-up calls, in which a queue builds up. */
public final class RulesExample {
  private RulesExample() {}

  public static void main(String[] args) {
    Instant end = Instant.EPOCH.plus(Duration.ofMinutes(31));
    try (LlmLatency latency =
        LlmLatency.builder()
            .defaultRules()
            .objectives("ttft.p95<1.5s", "long:ttft.p95<8s", "duration.p95<13s")
            .scenarioForPromptsFrom(0, "short")
            .scenarioForPromptsFrom(8_000, "long")
            .clock(InstantSource.fixed(end), System::nanoTime)
            .build()) {
      madeUpCalls().forEach(latency::replay);
      System.out.println(latency.snapshot());
    }
  }

  private static Stream<Evidence> madeUpCalls() {
    Random random = new Random(1);
    return IntStream.range(0, 1_800)
        .mapToObj(
            second -> {
              long promptTokens = random.nextInt(5) == 0 ? 20_000 : 500;
              Duration queue = Duration.ofMillis(second < 1_500 ? 0 : random.nextInt(6_000));
              return call(Instant.EPOCH.plusSeconds(second), promptTokens, queue);
            });
  }

  private static Evidence call(Instant start, long promptTokens, Duration queue) {
    Duration prefill = Duration.ofMillis(promptTokens / 10);
    Duration firstToken = queue.plus(prefill);
    Duration end = firstToken.plusSeconds(1);
    return new Evidence(
        CallRequest.builder(start).model("my-model").build(),
        Timeline.builder().firstToken(firstToken).lastToken(end).end(end).build(),
        Reply.builder()
            .usage(Usage.of(promptTokens, 50))
            .reported(ServerTimings.builder().prefill(prefill).build())
            .build(),
        Set.of());
  }
}
