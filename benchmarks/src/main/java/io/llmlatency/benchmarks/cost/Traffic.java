package io.llmlatency.benchmarks.cost;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** Streamed calls without end, the same in every run. */
final class Traffic {
  static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final int SLOTS = 8;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Queue<Instant> slotsFreeAt = new PriorityQueue<>(Collections.nCopies(SLOTS, START));
  private Instant now = START;

  private Traffic() {}

  /** Eight calls end each second, on a server that shows no load. */
  static Supplier<Evidence> steady() {
    return new Traffic()::nextSteady;
  }

  /** Calls arrive at random, and often wait for a slot, so a report has a forecast to make. */
  static Supplier<Evidence> busy(int models) {
    Traffic traffic = new Traffic();
    return () -> traffic.nextBusy("model-" + traffic.random.nextInt(models));
  }

  private Evidence nextSteady() {
    long prompt = random.nextLong(100, 3_000);
    long answer = random.nextLong(20, 400);
    Duration wait = Duration.ofMillis(30 + prompt / 10 + (long) (100 * random.nextExponential()));
    Duration all = wait.plusMillis(answer * random.nextLong(10, 14));
    CallRequest.Builder request = CallRequest.builder(now.minus(all)).model("bench");
    now = now.plusMillis(125);
    return call(request, prompt, answer, wait, all);
  }

  private Evidence nextBusy(String model) {
    now = now.plus(millis(340 * random.nextExponential()));
    long prompt = random.nextLong(50, 750);
    long answer = random.nextLong(10, 200);
    Instant admitted = Collections.max(List.of(now, slotsFreeAt.remove()));
    Duration wait = Duration.between(now, admitted).plus(millis(20 + 0.06 * prompt));
    Duration all = wait.plus(millis(answer * random.nextDouble(19.5, 20.5)));
    slotsFreeAt.add(now.plus(all));
    CallRequest.Builder request =
        CallRequest.builder(now).model(model).scenario("scenario-" + random.nextInt(5));
    return call(request, prompt, answer, wait, all);
  }

  private static Duration millis(double millis) {
    return Duration.ofNanos(1_000 * Math.round(1_000 * millis));
  }

  private static Evidence call(
      CallRequest.Builder request, long prompt, long answer, Duration wait, Duration all) {
    return new Evidence(
        request.endpoint("llm.test:443").build(),
        Timeline.builder()
            .sent(Duration.ofMillis(1))
            .firstToken(wait)
            .lastToken(all)
            .end(all)
            .build(),
        Reply.builder().usage(Usage.of(prompt, answer)).outputChunks(answer).build(),
        Set.of());
  }
}
