package io.llmlatency.internal.metrics;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * Bucket bounds. Each list is fine where its figure usually lies, so that a 30% change shows, and
 * coarse out to the ends of its range.
 */
final class Buckets {
  private static final MathContext TWO_DIGITS = new MathContext(2);

  static final List<Double> DURATION = with(steps(0.25, 63, 10), 0.02, 0.1, 100, 160, 300, 600);
  static final List<Double> PHASE = with(steps(0.018, 42, 8), 0.002, 0.008, 90, 200, 600);
  static final List<Double> FIRST_TOKEN = with(steps(0.063, 16, 10), 0.01, 0.03, 30, 60, 180, 600);
  static final List<Double> TOKEN_GAP = with(steps(0.002, 0.4, 10), 0.0005, 0.001, 1, 3, 10, 60);
  static final List<Double> INPUT_TOKENS =
      whole(with(steps(100, 130_000, 8), 10, 30, 3e5, 1e6, 1e7));
  static final List<Double> OUTPUT_TOKENS = whole(with(steps(10, 10_000, 8), 1, 4, 2e4, 5e4, 2e5));

  private Buckets() {}

  /** Returns bounds in equal ratios, to two digits, with the powers of ten among them. */
  private static DoubleStream steps(double from, double to, int perDecade) {
    long first = Math.round(Math.log10(from) * perDecade);
    long last = Math.round(Math.log10(to) * perDecade);
    return LongStream.rangeClosed(first, last)
        .mapToDouble(step -> Math.pow(10, (double) step / perDecade))
        .map(bound -> BigDecimal.valueOf(bound).round(TWO_DIGITS).doubleValue());
  }

  private static List<Double> with(DoubleStream fine, double... coarse) {
    return DoubleStream.concat(fine, DoubleStream.of(coarse)).sorted().boxed().toList();
  }

  private static List<Double> whole(List<Double> bounds) {
    return bounds.stream().map(bound -> (double) Math.round(bound)).toList();
  }
}
