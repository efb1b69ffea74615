package io.llmlatency.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.DateTimeException;
import java.time.OffsetDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "2028-02-29T23:58:59Z",
        "2026-12-31T06:40:23.Z",
        "2026-12-31T06:40:23.1Z",
        "2026-12-31T06:40:23.012Z",
        "2026-12-31T06:40:23.000012Z",
        "2026-12-31T06:40:23.123456789Z",
        "2026-12-31T06:40Z",
        "2026-12-31T06:40:23.120+01:00"
      })
  void readsATimeAsTheJdkDoes(String text) {
    assertThat(Timestamps.parse(text)).isEqualTo(OffsetDateTime.parse(text).toInstant());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "2026-02-29T06:40:23Z",
        "2026-12-31T24:00:00Z",
        "2026-12-31T23:59:60Z",
        "2026-12-31T06:40:+3Z",
        "2026-12-31T06:40:23.120",
        "2026-12-31T06:40:23.1234567891Z"
      })
  void refusesWhatIsNoTime(String text) {
    assertThatThrownBy(() -> Timestamps.parse(text)).isInstanceOf(DateTimeException.class);
  }
}
