package io.llmlatency.alert;

import io.llmlatency.internal.aggregation.Samples;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Some values in ascending order. */
final class Sorted {
  private final float[] values;

  private Sorted(float[] values) {
    this.values = values;
  }

  /** Returns a value of each call, but for those that are NaN. */
  static Sorted of(List<Reading> calls, ToDoubleFunction<Reading> value) {
    float[] values = new float[calls.size()];
    int count = 0;
    for (Reading call : calls) {
      values[count] = (float) value.applyAsDouble(call);
      count += Float.isNaN(values[count]) ? 0 : 1;
    }
    values = Arrays.copyOf(values, count);
    Arrays.sort(values);
    return new Sorted(values);
  }

  int count() {
    return values.length;
  }

  /** Returns a quantile by nearest rank, or NaN if there are no values. */
  double quantile(double quantile) {
    return count() == 0 ? Double.NaN : values[(int) Samples.rank(count(), quantile * 100) - 1];
  }

  /** Returns the share of the values that are below one, with ties counted as half. */
  double shareBelow(double value) {
    int below = countBelow((float) value);
    boolean tied = below < count() && values[below] == (float) value;
    return (below + (tied ? countBelow(Math.nextUp((float) value)) : below)) / (2.0 * count());
  }

  int countAbove(double value) {
    return count() - countBelow(Math.nextUp((float) value));
  }

  private int countBelow(float value) {
    int low = 0;
    for (int high = values.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (values[middle] < value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
