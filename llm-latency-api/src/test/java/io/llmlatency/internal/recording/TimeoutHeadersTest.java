package io.llmlatency.internal.recording;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeoutHeadersTest {
  private static ClientTimeouts of(String header, String value) {
    return TimeoutHeaders.timeoutsOf(FakeRequest.chat().withHeader(header, value));
  }

  @Test
  void readsWhatStainlessAndAwsSdksSend() {
    assertThat(of("x-stainless-timeout", "90").total()).contains(ofSeconds(90));
    assertThat(of("x-stainless-read-timeout", "7.5").idle()).contains(ofMillis(7_500));
    assertThat(of("amz-sdk-request", "attempt=1; max=4").maxAttempts()).contains(4);
  }

  @ParameterizedTest
  @CsvSource({
    "X-Server-Timeout, 30, 30000",
    "x-envoy-upstream-rq-timeout-ms, 1500, 1500",
    "grpc-timeout, 2M, 120000",
    "grpc-timeout, 250m, 250",
    "grpc-timeout, 99999999H, 0"
  })
  void readsADeadline(String header, String value, long millis) {
    assertThat(of(header, value).deadline()).contains(ofMillis(millis));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "-1", "NaN", "1e9", "ten", "99999999999999999999"})
  void aMalformedValueSaysNothing(String value) {
    assertThat(of("X-Stainless-Timeout", value)).isEqualTo(ClientTimeouts.UNKNOWN);
    assertThat(of("grpc-timeout", value)).isEqualTo(ClientTimeouts.UNKNOWN);
  }

  @Test
  void theTimeoutsReachTheRecord() {
    Rig rig = new Rig();
    rig.send(FakeRequest.chat().withHeader("X-Stainless-Timeout", "45")).closed();

    assertThat(rig.onlyCall().request().timeouts().total()).contains(ofSeconds(45));
  }
}
