package io.llmlatency.cli.forecast;

import io.llmlatency.internal.floor.StepModel;
import io.llmlatency.internal.statistics.Statistics;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * One replay of some traffic on a server that works in steps. Calls take slots in the order of
 * arrival. Each step reads a chunk of the waiting prompts, and gives every other call a token.
 * Other tenants send at their own rate, and so take a share of each step.
 */
final class Simulation {
  /** The default of vLLM and of llama.cpp. */
  private static final int PROMPT_TOKENS_A_STEP = 2_048;

  /** A fit may leave a step no time, and the clock must still advance. */
  static final double SHORTEST_STEP_MILLIS = 1e-3;

  private static final double MOST_FOR_OTHERS = 0.95;

  /** For each call, the milliseconds from its arrival to its first token and to its last. */
  final double[] first;

  final double[] last;

  /** For each call, those that had a slot when it got its first token. */
  private final int[] running;

  private final Traffic traffic;
  private final Server server;
  private final double scale;
  private final double othersScale;

  /**
   * What is simulated.
   *
   * @param slowness the factor on the model's steps
   */
  record Server(StepModel model, int slots, double slowness) {
    Server slowerBy(double factor) {
      return new Server(model, slots, slowness * factor);
    }
  }

  Simulation(Traffic traffic, Server server, double scale, double othersScale) {
    this.traffic = traffic;
    this.server = server;
    this.scale = scale;
    this.othersScale = traffic.isShared ? othersScale : 0;
    this.first = new double[traffic.calls.size()];
    this.last = new double[first.length];
    this.running = new int[first.length];
    for (int bound = 1; bound < traffic.bounds.size(); bound++) {
      run(traffic.bounds.get(bound - 1), traffic.bounds.get(bound));
    }
  }

  /** The share of its time that a full server needs, if the log had a call every so often. */
  double utilization(double millisPerCall) {
    StepModel model = server.model;
    double shared = model.stepMillis(server.slots, 0, 0) - model.addedMillis(server.slots, 0, 0);
    double sum = 0;
    for (int i = 0; i < first.length; i++) {
      double tokens = (double) traffic.generated[i];
      double work =
          tokens * shared / server.slots
              + model.addedMillis(
                  tokens, tokens * traffic.context[i], (double) traffic.uncached[i]);
      sum += server.slowness * work * scale / millisPerCall + othersShare(i);
    }
    return sum / first.length;
  }

  /** A quantile of the calls that ran at once. */
  double crowd(double share) {
    return Statistics.quantile(traffic.judged, share, i -> running[i]);
  }

  /** The calls' mean time per token. */
  double pace() {
    return traffic.mean(i -> (last[i] - first[i]) / (double) traffic.generated[i]);
  }

  private void run(int from, int to) {
    long[] lastStep = new long[to - from];
    Queue<Integer> decoding =
        new PriorityQueue<>(Comparator.comparingLong(i -> lastStep[i - from]));
    int admitted = from;
    int reading = from;
    long alreadyRead = 0;
    long steps = 0;
    double now = Double.NEGATIVE_INFINITY;
    double context = 0;
    double others = 0;
    while (reading < to || !decoding.isEmpty()) {
      int active = decoding.size() + admitted - reading;
      now = active == 0 ? Math.max(now, arrival(admitted)) : now;
      for (; admitted < to && active < server.slots && !(arrival(admitted) > now); active++) {
        others += othersShare(admitted++);
      }
      int firstRead = reading;
      long read = 0;
      while (reading < admitted && read < PROMPT_TOKENS_A_STEP) {
        long left = traffic.uncached[reading] - alreadyRead;
        long chunk = Math.min(left, PROMPT_TOKENS_A_STEP - read);
        read += chunk;
        alreadyRead = chunk == left ? 0 : alreadyRead + chunk;
        reading += chunk == left ? 1 : 0;
      }
      double alone = server.model.stepMillis(Math.max(1, decoding.size()), context, (double) read);
      double step =
          Math.max(SHORTEST_STEP_MILLIS, server.slowness * alone)
              / (1 - Math.max(0, Math.min(MOST_FOR_OTHERS, others / active)));
      long alike = 1;
      if (firstRead == admitted) { // The steps are all the same until a call ends or gets a slot.
        alike = lastStep[decoding.element() - from] - steps;
        if (admitted < to && active < server.slots) {
          alike = Math.min(alike, 1 + (long) ((arrival(admitted) - now) / step));
        }
      }
      steps += alike;
      now += (double) alike * step;
      for (int i = firstRead; i < reading; i++) {
        first[i] = now - arrival(i);
        running[i] = active;
        lastStep[i - from] = steps + traffic.generated[i];
        context += traffic.context[i];
        decoding.add(i);
      }
      while (!decoding.isEmpty() && lastStep[decoding.element() - from] <= steps) {
        int i = decoding.remove();
        last[i] = now - arrival(i);
        context -= traffic.context[i];
        others -= othersShare(i);
      }
    }
  }

  private double arrival(int place) {
    return traffic.arrival[place] / scale;
  }

  private double othersShare(int place) {
    return othersScale
        * server.slowness
        * server.model.addedMillis(traffic.othersOutput[place], 0, traffic.othersPrompts[place]);
  }
}
