package io.llmlatency.cli.comparison;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.objective.Objectives;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;

/**
 * A server with slots and one queue, which Poisson arrivals keep busy for a share of the time.
 *
 * @param pace a factor on the time per token, which leaves the arrivals as they are
 * @param reportsTimings if not, the library has to estimate the queue
 */
record SimulatedQueue(int slots, double utilisation, double pace, boolean reportsTimings) {
  /** 200 ms of prefill and 100 tokens of 20 ms, each times the mean of its log-normal scatter. */
  private static final double MEAN_SERVICE_MILLIS = 2_487;

  SimulatedQueue withPace(double factor) {
    return new SimulatedQueue(slots, utilisation, factor, reportsTimings);
  }

  /** Returns the first calls, which find the queue empty. */
  Side run(int calls, Random random) {
    return run(0, calls, random);
  }

  /** Passes the calls after some earlier ones through the library, in the order of their ends. */
  Side run(int earlier, int calls, Random random) {
    Queue<Double> freeAt = new PriorityQueue<>(Collections.nCopies(slots, 0.0));
    List<Evidence> log = new ArrayList<>();
    List<Double> ends = new ArrayList<>();
    double now = 0;
    for (int i = 0; i < earlier + calls; i++) {
      now += random.nextExponential() * MEAN_SERVICE_MILLIS / slots / utilisation;
      double arrival = now;
      ends.removeIf(end -> end <= arrival);
      double queue = Math.max(0, freeAt.remove() - now);
      long prompt = Math.round(1_000 * scatter(0.3, random));
      double prefill = 0.2 * prompt * scatter(0.05, random);
      long tokens = 1 + Math.round(100 * scatter(0.5, random));
      double decode = (tokens - 1) * 20 * pace * scatter(0.1, random);
      freeAt.add(now + queue + prefill + decode);
      int inFlight = ends.size();
      ends.add(now + queue + prefill + decode);
      if (i < earlier) {
        continue;
      }
      log.add(
          new Evidence(
              CallRequest.builder(Instant.EPOCH.plus(time(now)))
                  .endpoint("llm.test:443")
                  .model("m")
                  .inFlightAtStart(inFlight)
                  .build(),
              Timeline.builder()
                  .sent(time(1))
                  .firstToken(time(1 + queue + prefill))
                  .lastToken(time(1 + queue + prefill + decode))
                  .end(time(1 + queue + prefill + decode))
                  .build(),
              Reply.builder()
                  .usage(Usage.builder().inputTokens(prompt).outputTokens(tokens).build())
                  .outputChunks(tokens)
                  .reported(
                      ServerTimings.builder()
                          .prefill(reportsTimings ? time(prefill) : null)
                          .build())
                  .build(),
              Set.of()));
    }
    log.sort(Comparator.comparingLong(SimulatedQueue::endMillis));
    StepTally tally =
        new StepTally(Objectives.create(), /* openLoop= */ earlier == 0, /* compared= */ true);
    try (LlmLatency latency = LlmLatency.builder().build()) {
      log.forEach(call -> tally.add(latency.replay(call)));
    }
    return tally.side("A", /* rounds= */ earlier == 0 ? 1 : 0);
  }

  private static long endMillis(Evidence call) {
    return call.request().startedAt().toEpochMilli() + call.timeline().end().toMillis();
  }

  private static double scatter(double sigma, Random random) {
    return Math.exp(sigma * random.nextGaussian());
  }

  private static Duration time(double millis) {
    return Duration.ofNanos(Math.round(millis * 1e3) * 1_000);
  }
}
