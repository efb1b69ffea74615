package io.llmlatency.internal.floor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FitScheduleTest {
  private final FitSchedule schedule = new FitSchedule();
  private double now;

  @Test
  void theFirstCallsAreFittedOftenHoweverFastTheyCome() {
    assertThat(fitsIn(1_000, /* millisApart= */ 0)).isGreaterThan(40);
  }

  @Test
  void laterFitsAreASecondApartAtAnyRate() {
    fitsIn(20_000, 0);

    assertThat(fitsIn(100_000, /* millisApart= */ 0.1)).isBetween(9, 10);
  }

  @Test
  void aWallClockThatIsSetBackStopsNoFits() {
    fitsIn(20_000, 10);
    now -= 3_600_000;

    assertThat(fitsIn(10_240, 10)).isEqualTo(10);
  }

  private int fitsIn(int calls, double millisApart) {
    int fits = 0;
    for (int i = 0; i < calls; i++) {
      now += millisApart;
      fits += schedule.add(0, now, /* mayFit= */ true) ? 1 : 0;
    }
    return fits;
  }
}
