package io.llmlatency.internal.attribution;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.internal.Durations;
import io.llmlatency.report.Snapshot;
import io.llmlatency.testing.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Many calls to one model, through the default rules. Each run keeps its oddities, such as answers
 * of one token or a stub that takes no time, for long enough that a floor is fitted to them.
 */
class OddTrafficTest {
  private static final int CALLS = 240;

  @Property(tries = 40, seed = "20261231")
  void nothingFailsAndEveryFigureIsInRange(@ForAll Random random) {
    FakeClock clock = new FakeClock();
    LlmLatency.Builder builder =
        LlmLatency.builder().defaultRules().objectives("ttft.p95<1s").clock(clock, clock);
    if (random.nextInt(3) == 0) {
      builder.floor(FloorKey.of(null, "m"), anyFloor(random));
    }
    if (random.nextBoolean()) {
      builder.promptsAlike("default");
    }
    LlmLatency latency = builder.build();

    int count = 0;
    for (Ended call : traffic(random)) {
      clock.at(call.millis());
      check(call.seen().into(latency));
      if (Integer.bitCount(++count) == 1 || count == CALLS) {
        check(latency.snapshot());
      }
    }
    assertThat(latency.floors().toString()).doesNotContain("NaN", "Infinity");
  }

  private static void check(CallRecord call) {
    assertThat(call.phases().values()).noneMatch(Duration::isNegative);
    assertThat(call.phases().values().stream().reduce(Duration.ZERO, Duration::plus))
        .isEqualTo(call.duration());
    assertThat(call.unsplitReason().isPresent()).isEqualTo(call.phase(Phase.SERVER).isPresent());
    call.load().ifPresent(load -> assertThat(load).isBetween(Duration.ZERO, call.serverTime()));
    assertThat(Stream.of(call.work(), call.workOrLoad()).flatMap(Optional::stream))
        .hasSizeLessThan(2)
        .noneMatch(Duration::isNegative);
  }

  private static void check(Snapshot snapshot) {
    assertThat(snapshot + snapshot.toJson()).doesNotContain("NaN", "Infinity");
    snapshot
        .diagnosis()
        .ifPresent(
            diagnosis -> {
              assertThat(diagnosis.toString()).doesNotContainPattern(" -\\d|[1-9]\\d{2,}(?<!100)%");
              assertThat(diagnosis.savings())
                  .noneMatch(saving -> saving.p50().filter(Duration::isNegative).isPresent());
            });
  }

  private record Ended(Seen seen, double millis) {}

  /** The calls of one to three kinds, mixed or in turn, at a server with some slots. */
  private static List<Ended> traffic(Random random) {
    List<Kind> kinds =
        Stream.generate(() -> new Kind(random)).limit(oneOf(random, 1, 2, 3)).toList();
    boolean mixed = random.nextBoolean();
    boolean countsInFlight = random.nextInt(4) > 0;
    boolean polled = random.nextInt(3) == 0;
    double gap = oneOf(random, 0.0, 20.0, 1e3, 3e4, 1e6);
    PriorityQueue<Double> slots =
        new PriorityQueue<>(Collections.nCopies(oneOf(random, 1, 2, 4, CALLS), 0.0));
    List<Ended> calls = new ArrayList<>();
    double now = 0;
    for (int i = 0; i < CALLS; i++) {
      double start = now += gap * random.nextExponential();
      Kind kind = kinds.get(mixed ? random.nextInt(kinds.size()) : i * kinds.size() / CALLS);
      Seen call = kind.next(Math.max(0, slots.remove() - start));
      call.request.startedAt(FakeClock.START.plus(Durations.ofMillis(start)));
      if (countsInFlight) {
        call.request.inFlightAtStart((int) calls.stream().filter(c -> c.millis() > start).count());
      }
      call.request.scenario(random.nextBoolean() ? "default" : "kind " + kinds.indexOf(kind));
      call.reply.serverLoad(polled ? anyLoad(random) : null);
      double end = start + Durations.toMillis(call.timeline.build().end());
      slots.add(end);
      calls.add(new Ended(call, end));
    }
    calls.sort(Comparator.comparingDouble(Ended::millis));
    if (random.nextInt(5) == 0) {
      Collections.shuffle(calls, random);
    }
    return calls;
  }

  private static ServerLoad anyLoad(Random random) {
    return ServerLoad.builder()
        .running(oneOf(random, null, 0.0, 1.0, 200.0))
        .waiting(oneOf(random, null, 0.0, 0.3, 1e6))
        .promptTokens(oneOf(random, null, 0L, 1_000_000L))
        .outputTokens(oneOf(random, null, 0L, 500L))
        .millisPerPromptToken(oneOf(random, null, 0.0, 0.1, 1e9))
        .millisPerOutputToken(oneOf(random, null, 0.0, 20.0, 1e9))
        .queueMillis(oneOf(random, null, 0.0, 500.0))
        .build();
  }

  private static Floor anyFloor(Random random) {
    Floor.Builder floor =
        oneOf(
            random,
            Floor.builder().overheadMillis(100),
            Floor.builder().millisPerToken(0.5),
            Floor.builder().millisPerOutputToken(20),
            Floor.builder().overheadMillis(50).millisPerToken(0.1).millisPerOutputToken(10));
    return floor
        .sharedTokens(oneOf(random, 0, 0, 500))
        .maxTokens(oneOf(random, 1, 1_000, 100_000_000))
        .build();
  }

  @SafeVarargs
  private static <T> T oneOf(Random random, T... values) {
    return values[random.nextInt(values.length)];
  }

  private static final class Kind {
    private final Random random;
    private final double prompt;
    private final double answer;
    private final double promptSpread;
    private final double answerSpread;
    private final double cachedShare;
    private final double reasoningShare;
    private final double overhead;
    private final double perToken;
    private final double pace;
    private final double noise;
    private final double cancelledShare;
    private final boolean streamed;
    private final boolean wrapped;
    private final boolean counted;
    private final int reported;

    Kind(Random random) {
      this.random = random;
      prompt = oneOf(random, 0, 1, 20, 1_000, 1_000, 2_000_000);
      answer = oneOf(random, 0, 1, 2, 100, 100, 100_000);
      promptSpread = oneOf(random, 0.0, 0.01, 1.0);
      answerSpread = oneOf(random, 0.0, 0.01, 1.0);
      cachedShare = oneOf(random, 0.0, 0.0, 0.9, 1.0);
      reasoningShare = oneOf(random, 0.0, 0.0, 0.9, 1.0);
      overhead = oneOf(random, 0.0, 0.01, 300.0);
      perToken = oneOf(random, 0.0, 0.1);
      pace = oneOf(random, 0.0, 0.2, 20.0);
      noise = oneOf(random, 0.0, 0.1, 1.0);
      cancelledShare = oneOf(random, 0.0, 0.0, 0.3, 1.0);
      streamed = random.nextBoolean();
      wrapped = random.nextInt(4) == 0;
      counted = random.nextInt(4) > 0;
      reported = random.nextBoolean() ? 0 : random.nextInt(8);
    }

    Seen next(double queue) {
      long input = Math.round(around(prompt, promptSpread));
      long output = Math.round(around(answer, answerSpread));
      long cached = Math.round(input * cachedShare);
      long hidden = Math.round(output * reasoningShare);
      double prefill = around(overhead + perToken * (input - cached), noise);
      double decode = around(pace, noise) * Math.max(0, output - 1);
      double first = queue + prefill + decode * reasoningShare;
      boolean cancelled = random.nextDouble() < cancelledShare;
      double end = (queue + prefill + decode) * (cancelled ? random.nextDouble() : 1);

      Seen call = new Seen();
      call.request.streamed(streamed).bytes(wrapped ? null : 4 * input + 2);
      call.timeline.end(Durations.ofMillis(end));
      if (wrapped) {
        call.timeline.attemptStart(null).sent(null);
      }
      if (streamed && output > hidden && first <= end) {
        Duration token = Durations.ofMillis(first);
        call.timeline.firstToken(token).firstAnswer(token).lastToken(Durations.ofMillis(end));
        call.reply.outputChunks(output - hidden);
      }
      if (cancelled) {
        call.reply.outcome(oneOf(random, Outcome.CANCELLED, Outcome.TIMEOUT));
        return call;
      }
      if (counted) {
        call.usage.inputTokens(input).cachedTokens(cached);
        call.usage.outputTokens(output).reasoningTokens(hidden);
      }
      call.reported
          .queue((reported & 1) == 0 ? null : Durations.ofMillis(queue))
          .prefill((reported & 2) == 0 ? null : Durations.ofMillis(prefill))
          .decode((reported & 4) == 0 ? null : Durations.ofMillis(decode));
      return call;
    }

    private double around(double median, double spread) {
      return median * Math.exp(spread * random.nextGaussian());
    }
  }
}
