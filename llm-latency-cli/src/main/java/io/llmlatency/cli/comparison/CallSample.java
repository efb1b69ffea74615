package io.llmlatency.cli.comparison;

import io.llmlatency.call.Figure;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * Successful calls: all of them, or a random sample.
 *
 * @param calls the calls, in the order in which they started
 * @param rounds in how many equal rounds they were made, each starting with an empty queue; 0 for a
 *     slice of traffic, whose queue may have been there before
 */
record CallSample(List<SampledCall> calls, int rounds) {
  static final int MAX_CALLS = 20_000;

  /** Returns a figure's values, in milliseconds, for the calls that have it. */
  double[] values(Figure figure) {
    return values(call -> call.millis(figure));
  }

  double[] values(ToDoubleFunction<SampledCall> number) {
    return calls.stream().mapToDouble(number).filter(value -> !Double.isNaN(value)).toArray();
  }

  /** Returns NaN, which fails every comparison, if no call has the number. */
  double median(ToDoubleFunction<SampledCall> number) {
    double[] values = values(number);
    return values.length == 0 ? Double.NaN : PercentileDifference.percentile(values, 50);
  }

  boolean mostly(Predicate<SampledCall> test) {
    return 2 * calls.stream().filter(test).count() > calls.size();
  }

  /** Returns one of several equal, consecutive parts. */
  CallSample part(int index, int parts) {
    return new CallSample(
        calls.subList(calls.size() * index / parts, calls.size() * (index + 1) / parts), 1);
  }

  /** Returns how much of a typical call a floor had to explain to give a figure; 0 if none did. */
  double floorMillis(Figure figure) {
    boolean estimated = mostly(call -> call.estimated);
    boolean whole = !mostly(call -> call.streamed);
    double prefill = orZero(median(call -> call.millis(Figure.PREFILL)));
    double work = prefill + orZero(median(call -> call.millis(Figure.DECODE)));
    return switch (figure) {
      case QUEUE, PREFILL -> !estimated ? 0 : whole ? work : prefill;
      case DECODE -> estimated && whole ? work : 0;
      case SLOWDOWN -> work;
      default -> 0;
    };
  }

  private static double orZero(double value) {
    return Double.isNaN(value) ? 0 : value;
  }
}
