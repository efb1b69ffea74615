package io.llmlatency.internal.floor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecentCallsTest {
  private final RecentCalls calls = new RecentCalls();

  @Test
  void aLongCallThatEndedMuchLaterStillRanBesideAShortOne() {
    Sample.When shortCall = add(10, 20);
    for (int start = 30; start < 1_000; start += 10) {
      add(start, start + 5);
    }
    add(0, 2_000);

    assertThat(calls.copy().concurrency(shortCall)).isOne();
  }

  @Test
  void theCompanyOfACallIsUnknownOnceOtherModelsCallsHaveReplacedIt() {
    Sample.When first = add(0, 5);
    assertThat(calls.copy().knowsCompanyOf(first)).isTrue();

    Sample.When last = first;
    for (int start = 10; start < 10_000; start += 10) {
      last = add(start, start + 5);
    }

    assertThat(calls.copy().knowsCompanyOf(first)).isFalse();
    assertThat(calls.copy().knowsCompanyOf(last)).isTrue();
  }

  private Sample.When add(double start, double end) {
    Sample.When when = new Sample.When(start, end, end, 0);
    calls.add(when, Size.NONE);
    return when;
  }
}
