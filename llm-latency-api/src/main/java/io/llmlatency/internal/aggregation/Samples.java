package io.llmlatency.internal.aggregation;

import io.llmlatency.call.Gap;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.HdrHistogram.AbstractHistogram;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.IntCountsHistogram;
import org.jspecify.annotations.Nullable;

/**
 * Times in an HdrHistogram, or in a plain list while they are few. A percentile is within 0.4% of
 * the sample of that rank, whichever holds them; the count, sum and extremes are exact. Not
 * thread-safe, but reading changes nothing.
 */
public final class Samples {
  /** Over a year. */
  private static final long LONGEST_MICROS = 1L << 45;

  private static final int SIGNIFICANT_DIGITS = 2;

  private static final int MAX_LISTED = 1_024;

  // While times are few, a list is smaller than a histogram, and far quicker than a packed one.
  private float[] listedMicros = {};
  private char[] listedTimes = {};
  private int listed;
  private @Nullable AbstractHistogram histogram;
  private long count;
  private double sumMicros;
  private long minMicros = Long.MAX_VALUE;
  private long maxMicros;

  public void add(Duration time) {
    add(time.toNanos() / 1_000, 1);
  }

  public void add(long micros, long times) {
    if (times <= 0) {
      return;
    }
    long value = Math.max(0, Math.min(micros, LONGEST_MICROS));
    sumMicros += (double) value * times;
    minMicros = Math.min(minMicros, value);
    maxMicros = Math.max(maxMicros, value);
    record(value, times);
  }

  public void addGaps(List<Gap> gaps) {
    for (Gap gap : gaps) {
      add(gap.length().toNanos() / 1_000, gap.count());
    }
  }

  public void addAll(Samples other) {
    sumMicros += other.sumMicros;
    minMicros = Math.min(minMicros, other.minMicros);
    maxMicros = Math.max(maxMicros, other.maxMicros);
    for (int i = 0; i < other.listed; i++) {
      record((long) other.listedMicros[i], other.listedTimes[i]);
    }
    if (other.histogram != null) {
      histogramWithRoomFor(other.count).add(other.histogram);
      count += other.count;
    }
  }

  public long count() {
    return count;
  }

  public double sumMicros() {
    return sumMicros;
  }

  /** Returns the sample of a rank from 1 to the count, as the middle of its bucket. */
  public Duration atRank(long rank) {
    return atRank(rank, AbstractHistogram::medianEquivalentValue);
  }

  /** Returns the same for gaps, as the bucket's lower edge, to which they were already rounded. */
  public Duration gapAtRank(long rank) {
    return atRank(rank, AbstractHistogram::lowestEquivalentValue);
  }

  /** Returns how many samples are no longer than a time, to the width of a bucket. */
  public long countUpTo(Duration time) {
    long micros = Math.min(TimeUnit.MICROSECONDS.convert(time), maxMicros);
    return micros < minMicros ? 0 : asHistogram().getCountBetweenValues(minMicros, micros);
  }

  public long bytes() {
    return 112
        + 6L * listedMicros.length
        + (histogram == null ? 0 : histogram.getEstimatedFootprintInBytes());
  }

  private Duration atRank(long rank, BiFunction<AbstractHistogram, Long, Long> placeInBucket) {
    AbstractHistogram all = asHistogram();
    long near = placeInBucket.apply(all, all.getValueAtPercentile(100 * (rank - 0.5) / count));
    long micros = rank == count ? maxMicros : rank == 1 ? minMicros : near;
    return Duration.of(Math.max(minMicros, Math.min(micros, maxMicros)), ChronoUnit.MICROS);
  }

  private void record(long micros, long times) {
    if (histogram == null && listed < MAX_LISTED && times <= Character.MAX_VALUE) {
      if (listed == listedMicros.length) {
        resizeList(Math.max(8, 2 * listed));
      }
      listedMicros[listed] = (float) micros;
      listedTimes[listed++] = (char) times;
    } else {
      histogramWithRoomFor(times).recordValueWithCount(micros, times);
    }
    count += times;
  }

  private AbstractHistogram histogramWithRoomFor(long more) {
    if (histogram == null) {
      histogram = asHistogram();
      listed = 0;
      resizeList(0);
    }
    if (count + more > Integer.MAX_VALUE && histogram instanceof IntCountsHistogram) {
      Histogram wide = new Histogram(SIGNIFICANT_DIGITS);
      wide.add(histogram);
      histogram = wide;
    }
    return histogram;
  }

  private AbstractHistogram asHistogram() {
    if (histogram != null) {
      return histogram;
    }
    AbstractHistogram made = new IntCountsHistogram(Math.max(2, maxMicros), SIGNIFICANT_DIGITS);
    made.setAutoResize(true);
    for (int i = 0; i < listed; i++) {
      made.recordValueWithCount((long) listedMicros[i], listedTimes[i]);
    }
    return made;
  }

  private void resizeList(int length) {
    listedMicros = Arrays.copyOf(listedMicros, length);
    listedTimes = Arrays.copyOf(listedTimes, length);
  }
}
