package io.llmlatency.floor;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Compares estimates with the truth. A call that was not split counts as half wrong. */
final class Score {
  private final List<Judged> calls;

  /** A call's true times, and what it would have taken with no load, in milliseconds. */
  record Truth(double prefill, double decode, double unloaded) {}

  private record Judged(CallRecord call, Truth truth) {
    double errorOfCall() {
      double all = Durations.toMillis(call.serverTime());
      double inRightPhase =
          Math.min(millis(Phase.PREFILL), truth.prefill)
              + Math.min(millis(Phase.DECODE), truth.decode)
              + Math.min(millis(Phase.QUEUE), Math.max(0, all - truth.prefill - truth.decode));
      return isEstimated() ? 1 - inRightPhase / all : 0.5;
    }

    double withoutLoad() {
      return Durations.toMillis(call.serverTime().minus(call.load().orElse(Duration.ZERO)));
    }

    double waited() {
      Timeline timeline = call.timeline();
      return Durations.toMillis(
          timeline.firstToken().orElseThrow().minus(timeline.sent().orElseThrow()));
    }

    double millis(Phase phase) {
      return call.phase(phase).map(Durations::toMillis).orElse(0.0);
    }

    boolean isEstimated() {
      return call.split() == Split.ESTIMATED;
    }

    double error() {
      return isEstimated()
          ? Math.abs(millis(Phase.PREFILL) - Math.min(truth.prefill, waited())) / waited()
          : 0.5;
    }

    boolean isRight() {
      return isEstimated()
          && (millis(Phase.PREFILL) > waited() / 2) == (truth.prefill > waited() / 2);
    }
  }

  Score() {
    this(new ArrayList<>());
  }

  private Score(List<Judged> calls) {
    this.calls = calls;
  }

  void add(CallRecord call, Truth truth) {
    calls.add(new Judged(call, truth));
  }

  Score after(int count) {
    return new Score(calls.subList(count, calls.size()));
  }

  List<CallRecord> records() {
    return calls.stream().map(Judged::call).toList();
  }

  /** The mean share of a call's wait that went to the wrong phase. */
  double misattributed() {
    return mean(Judged::error);
  }

  /** The mean share of a whole call's time that went to the wrong phase. */
  double misattributedOfCall() {
    return mean(Judged::errorOfCall);
  }

  /** The median duration without the estimated load, over the true unloaded one. */
  double promiseRatio() {
    return median(Judged::withoutLoad) / median(call -> call.truth.unloaded);
  }

  /** The share of calls whose larger phase is named rightly. */
  double right() {
    return mean(call -> call.isRight() ? 1 : 0);
  }

  /** The share of all waiting that was not called prefill. */
  double calledQueue() {
    return 1 - mean(call -> call.millis(Phase.PREFILL)) / mean(Judged::waited);
  }

  private double median(ToDoubleFunction<Judged> value) {
    return calls.stream().mapToDouble(value).sorted().toArray()[calls.size() / 2];
  }

  private double mean(ToDoubleFunction<Judged> value) {
    return calls.stream().mapToDouble(value).average().orElseThrow();
  }
}
