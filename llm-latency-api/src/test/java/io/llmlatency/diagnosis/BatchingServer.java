package io.llmlatency.diagnosis;

import io.llmlatency.call.Gap;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.internal.Durations;
import io.llmlatency.testing.Made;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** A server that works in steps, of which a client sees some calls. Times are in milliseconds. */
final class BatchingServer {
  private static final double BASE = 10;
  private static final double PER_CALL = 0.2;
  private static final double PER_PROMPT_TOKEN = 0.05;

  int slots = 1_000;
  double spread = 0.5;
  double ownShare = 1;
  boolean streams = true;
  boolean showsMetrics;

  /** Sums over the client's calls. */
  double queued;

  double took;

  private final SplittableRandom random;
  private final List<Double> unloaded = new ArrayList<>();
  private double now;

  private static final class Call {
    double start;
    double admitted;
    double first;
    long prompt;
    long answer;
    long made;
    boolean own;
    int ownInFlight;
    double running;
    double waiting;
    long promptTokens;
    long outputTokens;
    final Map<Long, Long> gaps = new TreeMap<>();
  }

  BatchingServer(long seed) {
    random = new SplittableRandom(seed);
  }

  /** The median time of the client's calls on an idle server. */
  double unloadedP50() {
    return unloaded.stream().sorted().toList().get(unloaded.size() / 2);
  }

  List<Made> openLoop(int calls, double perSecond) {
    return run(calls, 0, perSecond);
  }

  List<Made> closedLoop(int calls, int callers) {
    return run(calls, callers, 0);
  }

  private List<Made> run(int count, int callers, double perSecond) {
    Queue<Call> waiting = new ArrayDeque<>();
    List<Call> all = new ArrayList<>();
    List<Made> ended = new ArrayList<>();
    double due = now;
    for (int left = count; left > 0 || !all.isEmpty(); ) {
      now = all.isEmpty() ? Math.max(now, due) + 1 : now;
      for (; left > 0 && (callers > 0 ? all.size() < callers : due <= now); left--) {
        waiting.add(arrive(callers > 0 ? now : due, all));
        due += callers > 0 ? 0 : 1e3 * random.nextExponential() / perSecond;
      }
      long prompts = 0;
      while (!waiting.isEmpty() && all.size() - waiting.size() < slots) {
        waiting.element().admitted = now;
        prompts += waiting.remove().prompt;
      }
      step(all, waiting.size(), prompts);
      all.stream()
          .filter(call -> call.own && call.made == call.answer)
          .map(this::end)
          .forEach(ended::add);
      all.removeIf(call -> call.made == call.answer);
    }
    return ended;
  }

  private Call arrive(double at, List<Call> all) {
    Call call = new Call();
    call.start = Math.floor(at);
    call.prompt = Math.round(Made.lognormal(random, 500, spread));
    call.answer = Math.round(Made.lognormal(random, 100, spread));
    call.own = random.nextDouble() < ownShare;
    call.ownInFlight = (int) all.stream().filter(other -> other.own).count();
    all.add(call);
    return call;
  }

  private void step(List<Call> all, int waiting, long prompts) {
    int running = all.size() - waiting;
    double step =
        Made.lognormal(random, BASE + PER_CALL * running + PER_PROMPT_TOKEN * prompts, 0.02);
    now += step;
    for (int i = 0; i < all.size(); i++) {
      Call call = all.get(i);
      call.running += step * running;
      call.waiting += step * waiting;
      call.promptTokens += prompts;
      call.outputTokens += running;
      if (i < running && call.made++ == 0) {
        call.first = now;
      } else if (i < running) {
        call.gaps.merge(Math.round(step * 10), 1L, Long::sum);
      }
    }
  }

  private Made end(Call call) {
    double duration = now - call.start;
    queued += call.admitted - call.start;
    took += duration;
    unloaded.add(PER_PROMPT_TOKEN * call.prompt + (BASE + PER_CALL) * call.answer);
    ServerLoad load =
        ServerLoad.builder()
            .running(call.running / duration)
            .waiting(call.waiting / duration)
            .promptTokens(call.promptTokens)
            .outputTokens(call.outputTokens)
            .build();
    Made made =
        Made.at(call.start / 1e3)
            .unreported()
            .network(0)
            .prefill(call.first - call.start)
            .decode(now - call.first)
            .tokens(call.prompt, call.answer)
            .request(request -> request.inFlightAtStart(call.ownInFlight))
            .reply(reply -> reply.serverLoad(showsMetrics ? load : null));
    Gap[] gaps =
        call.gaps.entrySet().stream()
            .map(gap -> new Gap(Durations.ofMillis(gap.getKey() / 10.0), gap.getValue()))
            .toArray(Gap[]::new);
    return streams ? made.gaps(gaps) : made.notStreamed();
  }
}
