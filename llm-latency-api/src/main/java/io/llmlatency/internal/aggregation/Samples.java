package io.llmlatency.internal.aggregation;

import io.llmlatency.call.Gap;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.AbstractHistogram;
import org.HdrHistogram.IntCountsHistogram;
import org.HdrHistogram.PackedHistogram;
import org.jspecify.annotations.Nullable;

/**
 * Times in an HdrHistogram, which is made with the first of them and packed while they are few. A
 * percentile is within 0.4% of the sample of that rank; the count, sum and extremes are exact. Not
 * thread-safe.
 */
public final class Samples {
  /** Over a year. */
  private static final long LONGEST_MICROS = 1L << 45;

  private static final int SIGNIFICANT_DIGITS = 2;

  /** The objects around a histogram's counts, which its own estimate leaves out. */
  private static final int OVERHEAD_BYTES = 600;

  /** After this many values most buckets are in use, and packing no longer pays for its time. */
  private static final int UNPACK_AFTER = 2_048;

  private @Nullable AbstractHistogram histogram;
  private long recordings;
  private long count;
  private double sumMicros;
  private long minMicros = Long.MAX_VALUE;
  private long maxMicros;

  /** Whether there are enough samples for a percentile: 20 for P95, 100 for P99. */
  public static boolean areEnough(long count, double percent) {
    return count > 0 && (percent <= 50 || percent == 100 || count * (100 - percent) >= 100 - 1e-6);
  }

  /** The position of a percentile among sorted samples, from 1, by the nearest-rank method. */
  public static long rank(long count, double percent) {
    return Math.max(1, (long) Math.ceil(count * percent / 100 - 1e-7));
  }

  public void add(Duration time) {
    add(time.toNanos() / 1_000, 1);
  }

  public void add(long micros, long times) {
    if (times <= 0) {
      return;
    }
    long value = Math.max(0, Math.min(micros, LONGEST_MICROS));
    record(value, times);
    sumMicros += (double) value * times;
    minMicros = Math.min(minMicros, value);
    maxMicros = Math.max(maxMicros, value);
  }

  public void addGaps(List<Gap> gaps) {
    for (Gap gap : gaps) {
      add(gap.length().toNanos() / 1_000, gap.count());
    }
  }

  public void addAll(Samples other) {
    // The histogram's own add visits every bucket of its range, which is slow when they are packed.
    for (long value = other.minMicros; value <= other.maxMicros; ) {
      long times = other.histogram().getCountAtValue(value);
      if (times > 0) {
        record(value, times);
      }
      value = other.histogram().nextNonEquivalentValue(value);
    }
    sumMicros += other.sumMicros;
    minMicros = Math.min(minMicros, other.minMicros);
    maxMicros = Math.max(maxMicros, other.maxMicros);
  }

  public long count() {
    return count;
  }

  public double sumMicros() {
    return sumMicros;
  }

  /** Returns the sample of a rank from 1 to the count, as the middle of its bucket. */
  public Duration atRank(long rank) {
    return withExactExtremes(rank, histogram().medianEquivalentValue(bucketAt(rank)));
  }

  /** Returns the same for gaps, as the bucket's lower edge, to which they were already rounded. */
  public Duration gapAtRank(long rank) {
    return withExactExtremes(rank, histogram().lowestEquivalentValue(bucketAt(rank)));
  }

  /** Returns how many samples are no longer than a time, to the width of a bucket. */
  public long countUpTo(Duration time) {
    long micros = Math.min(TimeUnit.MICROSECONDS.convert(time), maxMicros);
    return micros < minMicros ? 0 : histogram().getCountBetweenValues(minMicros, micros);
  }

  public long bytes() {
    return histogram == null ? 48 : OVERHEAD_BYTES + histogram.getEstimatedFootprintInBytes();
  }

  private void record(long micros, long times) {
    boolean fitsInts = count + times <= Integer.MAX_VALUE;
    if (++recordings == UNPACK_AFTER && fitsInts) {
      moveTo(new IntCountsHistogram(SIGNIFICANT_DIGITS));
    } else if (!fitsInts && histogram instanceof IntCountsHistogram) {
      moveTo(new PackedHistogram(LONGEST_MICROS, SIGNIFICANT_DIGITS));
    }
    histogram().recordValueWithCount(micros, times);
    count += times;
  }

  private void moveTo(AbstractHistogram next) {
    next.add(histogram());
    histogram = next;
  }

  private long bucketAt(long rank) {
    return histogram().getValueAtPercentile(100 * (rank - 0.5) / count);
  }

  private Duration withExactExtremes(long rank, long micros) {
    long known = rank == count ? maxMicros : rank == 1 ? minMicros : micros;
    return Duration.of(Math.max(minMicros, Math.min(known, maxMicros)), ChronoUnit.MICROS);
  }

  private AbstractHistogram histogram() {
    if (histogram == null) {
      histogram = new PackedHistogram(LONGEST_MICROS, SIGNIFICANT_DIGITS);
    }
    return histogram;
  }
}
