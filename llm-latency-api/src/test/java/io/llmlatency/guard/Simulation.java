package io.llmlatency.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.CallBuilder;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Usage;
import io.llmlatency.testing.Rig;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.function.Function;

/** Inference servers with a few slots each, and a client of theirs, on a fake clock. */
final class Simulation {
  static final double PREFILL_SECONDS = 0.2;

  final Rig rig = new Rig(LlmLatency.builder().promptsAlike(CallRequest.DEFAULT_SCENARIO));
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingDouble(Event::at).thenComparingLong(Event::order));
  private double now;
  private long scheduled;

  private record Job(double seconds, Runnable serve) {}

  private record Event(double at, long order, Runnable action) {}

  void after(double seconds, Runnable action) {
    events.add(new Event(now + seconds, scheduled++, action));
  }

  /** Schedules so many calls, evenly spaced, from now. */
  void arrivals(int count, double gapSeconds, Runnable call) {
    for (int i = 0; i < count; i++) {
      after(i * gapSeconds, call);
    }
  }

  /** Schedules so many calls at random moments from now, at a mean rate. */
  void randomArrivals(int count, double perSecond, Random random, Runnable call) {
    double at = 0;
    for (int i = 0; i < count; i++) {
      at -= Math.log(random.nextDouble()) / perSecond;
      after(at, call);
    }
  }

  /** Runs until nothing is left to happen, and returns the calls that ended meanwhile. */
  List<CallRecord> run() {
    rig.calls.clear();
    for (Event event = events.poll(); event != null; event = events.poll()) {
      now = event.at;
      rig.clock.at(now * 1_000);
      event.action.run();
    }
    assertThat(rig.latency.faultCount()).isZero();
    return List.copyOf(rig.calls);
  }

  static Duration p95FirstToken(List<CallRecord> calls) {
    return p95(calls, call -> call.timeline().firstToken().orElseThrow());
  }

  static Duration p95(List<CallRecord> calls, Function<CallRecord, Duration> figure) {
    return calls.stream()
        .map(figure)
        .sorted()
        .toList()
        .get((int) Math.ceil(0.95 * calls.size()) - 1);
  }

  /** How much of its decoding a call shows. */
  enum Delivery {
    STREAMED,
    /** Only the last twenty tokens are streamed. */
    HIDDEN_REASONING,
    WHOLE
  }

  /** What a call takes once it has a slot. */
  record Work(double prefillSeconds, int tokens, double secondsPerToken) {
    double tokenAt(int index) {
      return prefillSeconds + index * secondsPerToken;
    }
  }

  /** First come, first served. A call with no stated work holds its slot for three seconds. */
  final class Server {
    private final String endpoint;
    private final Queue<Job> queue = new ArrayDeque<>();
    private int free;

    Server(String endpoint, int slots) {
      this.endpoint = endpoint;
      this.free = slots;
    }

    CallBuilder describe() {
      return rig.latency.call("m").endpoint(endpoint);
    }

    CallRecorder call() {
      CallRecorder call = describe().start();
      enqueue(
          3,
          () -> {
            for (int i = 0; i < 15; i++) {
              after(PREFILL_SECONDS + i * 0.2, call::token);
            }
            after(3.001, call::end);
          });
      return call;
    }

    CallBuilder describe(Delivery delivery) {
      CallBuilder call = describe().promptTokens(500);
      return delivery == Delivery.WHOLE ? call.notStreamed() : call;
    }

    CallRecorder call(Delivery delivery, Work work) {
      CallRecorder call = describe(delivery).start();
      int unseen =
          switch (delivery) {
            case STREAMED -> 0;
            case HIDDEN_REASONING -> work.tokens() - 20;
            case WHOLE -> work.tokens();
          };
      Usage usage =
          Usage.builder()
              .inputTokens(500L)
              .outputTokens((long) work.tokens())
              .reasoningTokens(delivery == Delivery.HIDDEN_REASONING ? unseen : 0L)
              .build();
      double seconds = work.tokenAt(work.tokens() - 1);
      enqueue(
          seconds,
          () -> {
            for (int i = unseen; i < work.tokens(); i++) {
              after(work.tokenAt(i), call::token);
            }
            after(seconds, () -> call.usage(usage));
            after(seconds, call::end);
          });
      return call;
    }

    /** Work that this process cannot see. */
    void callFromAnotherClient() {
      enqueue(3, () -> {});
    }

    private void enqueue(double seconds, Runnable serve) {
      queue.add(new Job(seconds, serve));
      dispatch();
    }

    private void dispatch() {
      while (free > 0 && !queue.isEmpty()) {
        free--;
        Job job = queue.remove();
        job.serve().run();
        after(
            job.seconds(),
            () -> {
              free++;
              dispatch();
            });
      }
    }
  }
}
