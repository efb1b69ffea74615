package io.llmlatency.timeout;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.llmlatency.call.ClientTimeouts;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @ParameterizedTest
  @CsvSource({
    "edge=total:10s, edge, TOTAL, 10000, GATEWAY",
    "' My Proxy = IDLE : 1.5 min ', My Proxy, IDLE, 90000, GATEWAY",
    "end-user=total:800ms, end-user, TOTAL, 800, CALLER",
    "caller=total:2m, caller, TOTAL, 120000, CALLER",
    "users-db=total:1h, users-db, TOTAL, 3600000, GATEWAY",
    "client=idle:10s, client, IDLE, 10000, CLIENT",
    "NGINX, nginx, IDLE, 60000, GATEWAY",
    "envoy, envoy, TOTAL, 15000, GATEWAY",
    "alb, alb, IDLE, 60000, GATEWAY",
    "api-gateway, api-gateway, TOTAL, 29000, GATEWAY",
    "cloudflare, cloudflare, IDLE, 125000, GATEWAY",
    "kong, kong, IDLE, 60000, GATEWAY"
  })
  void parses(String text, String name, LimitKind kind, long millis, Hop.Side side) {
    assertThat(Hop.parse(text)).isEqualTo(Hop.of(name, kind, ofMillis(millis), side));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lb",
        "lb=10s",
        "=total:10s",
        "lb=read:10s",
        "lb=total:",
        "lb=total:10",
        "lb=total:0s",
        "lb=idle:-5s",
        "lb=idle:1,5s",
        "lb=total:999999999999min",
        "a=total:1s,b=idle:2s"
      })
  void refusesAMalformedHopByItsText(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Hop.parse(text))
        .withMessageContaining(text);
  }

  @Test
  void aUrlInPlaceOfAnEndpointIsNotRepeated() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Hop.preset("alb").forEndpoint("https://me:secret@llm.test/v1"))
        .withMessageNotContaining("secret");
  }

  @Test
  void refusesABadSettingByName() {
    TimeoutCheck.Builder check = TimeoutCheck.builder();
    ClientTimeouts negative = ClientTimeouts.builder().idle(ofSeconds(-1)).build();
    Map<String, Runnable> attempts =
        Map.of(
            "edge", () -> Hop.idle("edge", Duration.ZERO),
            "haproxy", () -> Hop.preset("haproxy"),
            "endpoint", () -> Hop.preset("alb").forEndpoint("https://llm.test"),
            "attempts", () -> check.retries(0, Duration.ZERO),
            "backOff", () -> check.retries(2, ofSeconds(-1)),
            "headroom", () -> check.headroom(Double.NaN),
            "window", () -> check.window(0),
            "client", () -> check.client(negative),
            "firstToken", () -> Expectation.builder().firstToken(Duration.ZERO).build(),
            "timePerOutputToken", () -> Expectation.builder().maxTokens(9).build());

    attempts.forEach(
        (name, attempt) ->
            assertThatIllegalArgumentException()
                .isThrownBy(attempt::run)
                .withMessageContaining(name));
  }
}
