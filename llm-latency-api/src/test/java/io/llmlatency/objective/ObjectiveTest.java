package io.llmlatency.objective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObjectiveTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ttft.p95<1.5s                    | ttft.p95<1.5s
          TTFT.P95 < 1500 ms               | ttft.p95<1.5s
          tenth-token.p99.9<=.8s           | tenth_token.p99.9<=800ms
          long docs: duration.max<2min     | long docs:duration.max<120s
          Team:a<b.c:itl.p99<500us         | Team:a<b.c:itl.p99<0.5ms
          queue.p100<1s                    | queue.max<1s
          """)
  void readsWhatPeopleType(String typed, String canonical) {
    assertThat(Objective.parse(typed)).hasToString(canonical).isEqualTo(Objective.parse(canonical));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ttft.p95                         | a shell needs the quotes
          ''                               | there is no <
          ttft.p95>1s                      | upper bound
          ttft<1.5s                        | a figure, a dot and a percentile
          ttfb.p95<1s                      | "ttfb" is not a figure; use client, network
          chat.ttft.p95<1s                 | after "scenario:"
          ttft.mean<1s                     | "mean" is not a percentile
          ttft.p0<1s                       | percentile must be above 0
          ttft.p999<1s                     | at most 100
          ttft.p95<1.5                     | needs one of the units
          ttft.p95<2d                      | needs one of the units
          ttft.p95<1,5s                    | with a decimal point
          ttft.p95<1s,tpot.p50<9ms         | one objective at a time
          ttft.p95<1s,a:tpot.p50<9ms       | one objective at a time
          ttft.p95<-1s                     | "-1s" is not a time
          ttft.p95<0s                      | above zero
          ttft.p95<999999999999min         | at most a year
          :ttft.p95<1s                     | scenario must not be blank
          """)
  void namesTheCauseOfAnError(String typed, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Objective.parse(typed))
        .withMessageContainingAll('"' + typed + '"', cause);
  }
}
