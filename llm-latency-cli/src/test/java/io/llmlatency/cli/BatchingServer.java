package io.llmlatency.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/** A server that runs step by step, with noise. It shares no code with the forecast. */
record BatchingServer(int slots, IntToDoubleFunction stepMillis) {
  static final BatchingServer LINEAR = new BatchingServer(10_000, calls -> 15 + 0.4 * calls);

  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final double MILLIS_PER_PROMPT_TOKEN = 0.06;

  record Request(double at, int prompt, int answer, boolean ours) {}

  private static final class Running {
    final Request request;
    int written;
    double first;

    Running(Request request) {
      this.request = request;
    }
  }

  /** The server's counters at the end of a step. */
  private record Counters(double at, long written, long read) {}

  /** Returns Poisson arrivals. They are the same at any rate, only closer or further apart. */
  static List<Request> traffic(int calls, double perSecond, boolean ours) {
    Random random = new Random(ours ? 1 : 2);
    List<Request> requests = new ArrayList<>();
    double at = 0;
    while (requests.size() < calls) {
      at += random.nextExponential() * 1_000 / perSecond;
      requests.add(new Request(at, 50 + random.nextInt(700), 10 + random.nextInt(190), ours));
    }
    return requests;
  }

  BatchingServer withSlots(int limit) {
    return new BatchingServer(limit, stepMillis);
  }

  List<ObjectNode> serve(int calls, double perSecond) {
    return serve(calls, perSecond, 0);
  }

  /** Returns the log of our calls, with the server's metrics if others send some too. */
  List<ObjectNode> serve(int calls, double perSecond, double othersPerSecond) {
    List<Request> others =
        traffic((int) (calls / perSecond * othersPerSecond), othersPerSecond, false);
    Deque<Request> waiting =
        new ArrayDeque<>(
            Stream.concat(traffic(calls, perSecond, true).stream(), others.stream())
                .sorted(Comparator.comparing(Request::at))
                .toList());
    Random noise = new Random(3);
    List<Running> batch = new ArrayList<>();
    List<Counters> history = new ArrayList<>(List.of(new Counters(0, 0, 0)));
    List<ObjectNode> log = new ArrayList<>();
    while (!waiting.isEmpty() || !batch.isEmpty()) {
      Counters before = history.get(history.size() - 1);
      double now = batch.isEmpty() ? Math.max(before.at, waiting.element().at) : before.at;
      int read = 0;
      while (batch.size() < slots && !waiting.isEmpty() && waiting.element().at <= now) {
        read += waiting.element().prompt;
        batch.add(new Running(waiting.remove()));
      }
      double step = stepMillis.applyAsDouble(batch.size()) + read * MILLIS_PER_PROMPT_TOKEN;
      now += step * Math.exp(0.03 * noise.nextGaussian());
      history.add(new Counters(now, before.written + batch.size(), before.read + read));
      for (Running call : batch) {
        call.first = call.written++ == 0 ? now : call.first;
        if (call.written == call.request.answer && call.request.ours) {
          log.add(others.isEmpty() ? line(call, now) : withLoad(line(call, now), call, history));
        }
      }
      batch.removeIf(call -> call.written == call.request.answer);
    }
    return log;
  }

  private static ObjectNode line(Running call, double end) {
    Request request = call.request;
    return Cli.JSON
        .createObjectNode()
        .put("v", 1)
        .put("started_at", START.plusNanos((long) (request.at * 1e6)).toString())
        .put("endpoint", "gpu.test:8000")
        .put("model", "m")
        .put("outcome", "ok")
        .put("streamed", true)
        .put("sent_ms", 0)
        .put("first_token_ms", call.first - request.at)
        .put("last_token_ms", end - request.at)
        .put("end_ms", end - request.at)
        .put("input_tokens", request.prompt)
        .put("output_tokens", request.answer);
  }

  private static ObjectNode withLoad(ObjectNode line, Running call, List<Counters> history) {
    int place = history.size() - 1;
    Counters end = history.get(place);
    while (history.get(place).at > call.request.at) {
      place--;
    }
    line.putObject("server_load")
        .put("output_tokens", end.written - history.get(place).written)
        .put("prompt_tokens", end.read - history.get(place).read);
    return line;
  }
}
