package io.llmlatency.cli.forecast;

import io.llmlatency.internal.floor.Sample;
import io.llmlatency.internal.floor.StepModel;
import io.llmlatency.internal.floor.StepModel.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.DoubleUnaryOperator;

/** The step model's rows for some traffic, if each call took the first slot to come free. */
final class Paces {
  private static final int MOST_ROWS = 1_000;

  /** The most of any time that goes to reading prompts. */
  private static final double MOST_READING = 0.9;

  private final Traffic traffic;
  private final int slots;
  private final List<Sample> inSlots = new ArrayList<>();

  Paces(Traffic traffic, int slots) {
    this.traffic = traffic;
    this.slots = slots;
    Queue<Double> ends = new PriorityQueue<>();
    for (Call call : traffic.calls) {
      Sample.When when = call.sample().when();
      double free = ends.size() < slots ? when.start() : Math.max(when.start(), ends.remove());
      ends.add(when.end());
      inSlots.add(
          Sample.of(
              new Sample.When(
                  free < when.output() ? free : when.start(), when.output(), when.end(), 0),
              call.size(),
              traffic.isShared ? call.sample().clues() : Sample.Clues.NONE));
    }
  }

  /** Returns rows that take each call's tokens to be spread evenly over its time. */
  List<Row> rows() {
    return rows(inSlots);
  }

  /**
   * Returns rows in which overlaps are counted in a first model's steps. Calls get few tokens while
   * steps are slow, so overlaps in time understate what load costs.
   */
  List<Row> rows(StepModel first) {
    record Event(double at, int calls, double context, double prompt) {}
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < inSlots.size(); i++) {
      Sample.When when = inSlots.get(i).when();
      Call call = traffic.calls.get(i);
      events.add(new Event(when.start(), 0, 0, (double) call.size().uncached()));
      events.add(
          new Event(call.showsDecode() ? when.output() : when.start(), 1, call.context(), 0));
      events.add(new Event(when.end(), -1, -call.context(), 0));
    }
    events.sort(Comparator.comparingDouble(Event::at));
    double[] times = events.stream().mapToDouble(Event::at).toArray();
    double[] stepsAt = new double[times.length];
    double now = events.get(0).at;
    double steps = 0;
    double toRead = 0;
    double context = 0;
    int running = 0;
    for (int i = 0; i < times.length; i++) {
      Event event = events.get(i);
      double reading = Math.min(toRead, MOST_READING * (event.at - now));
      double step = first.stepMillis(Math.max(1, running), context, 0);
      steps += (event.at - now - reading) / Math.max(Simulation.SHORTEST_STEP_MILLIS, step);
      now = event.at;
      stepsAt[i] = steps;
      running += event.calls;
      context += event.context;
      toRead += first.addedMillis(0, 0, event.prompt) - reading;
    }
    DoubleUnaryOperator inSteps =
        time -> {
          int found = Arrays.binarySearch(times, time);
          return stepsAt[found >= 0 ? found : -found - 2];
        };
    return rows(inSlots.stream().map(call -> call.on(inSteps)).toList());
  }

  private List<Row> rows(List<Sample> calls) {
    List<Row> rows = new ArrayList<>();
    eachWithNeighbours(
        calls,
        1 + traffic.judged.size() / MOST_ROWS,
        (i, beside) -> {
          Sample call = calls.get(i);
          if (Collections.binarySearch(traffic.judged, i) < 0
              || (traffic.isShared && !call.hasServerTokens())) {
            return;
          }
          if (traffic.streamed && StepModel.showsPace(call, true)) {
            rows.add(StepModel.row(call, true, beside));
          }
          // In a single slot no call decodes beside a prefill, so only whole calls show its cost.
          if ((!traffic.streamed || slots == 1) && StepModel.showsPace(call.whole(), false)) {
            rows.add(StepModel.row(call.whole(), false, beside));
          }
        });
    return rows;
  }

  /** Visits every so many calls, each with all that overlap it and itself. */
  static void eachWithNeighbours(
      List<Sample> byStart, int every, BiConsumer<Integer, List<Sample>> visit) {
    List<Sample> earlier = new ArrayList<>();
    for (int i = 0; i < byStart.size(); i++) {
      Sample.When when = byStart.get(i).when();
      if (i % every == 0) {
        earlier.removeIf(other -> other.when().end() <= when.start());
        int last = i + 1;
        while (last < byStart.size() && byStart.get(last).when().start() < when.end()) {
          last++;
        }
        List<Sample> beside = new ArrayList<>(earlier);
        beside.addAll(byStart.subList(i, last));
        visit.accept(i, beside);
      }
      earlier.add(byStart.get(i));
    }
  }
}
