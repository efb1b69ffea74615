package io.llmlatency.guard;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRequest;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class FallbackModelsTest {
  private final AtomicLong nanos = new AtomicLong();
  private final FallbackModels models =
      new FallbackModels(Map.of("named", "named-mini"), "small", nanos::get);

  @Test
  void aFallbackForAnyModelThatIsTurnedDownPausesForAMinute() {
    assertThat(models.turnedDown(call("other"), 404)).isTrue();

    nanos.set(SECONDS.toNanos(59));
    assertThat(models.standInFor(call("other"))).isEmpty();
    assertThat(models.standInFor(call("named"))).contains("named-mini");
    nanos.set(SECONDS.toNanos(60));
    assertThat(models.standInFor(call("other"))).contains("small");
  }

  @Test
  void otherFailuresAndThoseOfANamedFallbackAreTheCallers() {
    assertThat(models.turnedDown(call("named"), 404)).isFalse();
    assertThat(models.turnedDown(call("other"), 429)).isFalse();
    assertThat(models.standInFor(call("other"))).contains("small");
  }

  private static CallRequest call(String model) {
    return CallRequest.builder(Instant.EPOCH).model(model).build();
  }
}
