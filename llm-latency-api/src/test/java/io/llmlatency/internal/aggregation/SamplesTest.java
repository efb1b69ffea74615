package io.llmlatency.internal.aggregation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.SplittableRandom;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SamplesTest {
  @ParameterizedTest
  @ValueSource(ints = {5, 900, 2_000, 5_000})
  void listedOrNotAndMergedInAnyWayTheRanksAreAHistograms(int values) {
    SplittableRandom random = new SplittableRandom(values);
    Histogram expected = new Histogram(2);
    Samples most = new Samples();
    Samples rest = new Samples();
    for (int i = 0; i < values; i++) {
      long micros = random.nextLong(1L << random.nextInt(1, 46));
      int times = random.nextInt(1, 4);
      expected.recordValueWithCount(micros, times);
      (i % 4 == 0 ? rest : most).add(micros, times);
    }
    rest.addAll(most);

    long count = expected.getTotalCount();
    assertThat(rest.count()).isEqualTo(count);
    for (long rank = count / 3; rank < count * 2 / 3; rank += 1 + count / 100) {
      long inBucket = expected.getValueAtPercentile(100 * (rank - 0.5) / count);
      assertThat(rest.atRank(rank).toNanos() / 1_000)
          .isEqualTo(expected.medianEquivalentValue(inBucket));
    }
  }

  @Test
  void countsBeyondAnIntAreKept() {
    Samples part = new Samples();
    part.add(100, 2_000_000_000);
    part.add(200, 1);
    Samples sum = new Samples();
    sum.addAll(part);
    sum.addAll(part);
    sum.add(100, 1);

    assertThat(sum.countUpTo(Duration.ofNanos(150_000))).isEqualTo(4_000_000_001L);
  }
}
