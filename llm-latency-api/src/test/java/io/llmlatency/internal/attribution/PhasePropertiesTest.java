package io.llmlatency.internal.attribution;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Gap;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.testing.FakeClock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PhasePropertiesTest {
  private static final int CALLS = 200;

  /** However the evidence contradicts itself, and whatever the calls before it have taught. */
  @Property(tries = 150, seed = "20261231")
  void phasesAddUpAndAreNeverNegative(@ForAll Random random) {
    LlmLatency latency = LlmLatency.builder().build();
    for (int i = 0; i < CALLS; i++) {
      Seen seen = random.nextBoolean() ? anyCall(random) : callThatTeaches(random);
      seen.request.startedAt(FakeClock.START.plusMillis(random.nextInt(100_000)));

      CallRecord call = seen.into(latency);

      assertThat(call.phases().values()).noneMatch(Duration::isNegative);
      assertThat(call.phases().values().stream().reduce(Duration.ZERO, Duration::plus))
          .isEqualTo(call.duration());
      assertThat(call.unsplitReason().isPresent()).isEqualTo(call.phase(Phase.SERVER).isPresent());
      assertThat(call.phase(Phase.PREFILL).or(() -> call.phase(Phase.QUEUE)).isEmpty())
          .isEqualTo(call.split() == Split.UNKNOWN);
    }
  }

  private static Seen callThatTeaches(Random random) {
    long first = anySize(random, 10);
    Seen call = Seen.chunks(10, first, first + 100);
    call.usage.inputTokens(count(random)).cachedTokens(count(random));
    call.request.bytes(count(random)).inFlightAtStart(random.nextInt(20));
    return call;
  }

  private static Seen anyCall(Random random) {
    Seen call = Seen.nothingUntil(anySize(random, 7));
    call.request
        .streamed(random.nextBoolean())
        .asksForReasoning(random.nextBoolean())
        .bytes(count(random));
    call.timeline
        .attemptStart(time(random))
        .sent(time(random))
        .headers(time(random))
        .handshake(time(random))
        .generationStart(time(random))
        .firstToken(time(random))
        .firstAnswer(time(random))
        .lastToken(time(random))
        .consumerDelayBeforeFirstToken(ofMillis(anySize(random, 3)))
        .consumerDelayAfterFirstToken(ofMillis(anySize(random, 3)));
    call.reply
        .outcome(oneOf(random, Outcome.values()))
        .outputChunks(count(random))
        .firstOutputTokens(count(random))
        .gaps(
            List.of(
                new Gap(ofMillis(1), 1 + anySize(random, 13)),
                new Gap(ofMillis(anySize(random, 10)), 1)))
        .reasoningChunks(anySize(random, 1));
    call.usage
        .inputTokens(count(random))
        .outputTokens(count(random))
        .reasoningTokens(count(random));
    call.reported
        .queue(time(random))
        .prefill(time(random))
        .decode(time(random))
        .total(time(random))
        .untilHeaders(time(random));
    call.flags.add(oneOf(random, Flag.values()));
    return call;
  }

  private static Duration time(Random random) {
    return random.nextInt(4) == 0 ? null : Duration.of(anySize(random, 10), ChronoUnit.MICROS);
  }

  private static Long count(Random random) {
    return random.nextInt(4) == 0 ? null : anySize(random, random.nextBoolean() ? 4 : 13);
  }

  /** Zero, or a number of up to so many digits, with short ones as likely as long ones. */
  private static long anySize(Random random, int digits) {
    return (long) Math.pow(10, random.nextDouble() * digits) - 1;
  }

  private static <T> T oneOf(Random random, T[] values) {
    return values[random.nextInt(values.length)];
  }
}
