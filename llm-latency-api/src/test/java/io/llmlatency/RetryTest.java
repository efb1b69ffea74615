package io.llmlatency;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.objective.Compliance;
import io.llmlatency.objective.Objectives;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** An SDK's retries with no wrapper, as an asynchronous client makes them. */
class RetryTest {
  private final Objectives objectives = Objectives.create("duration.p50<1s");
  private final Rig rig = new Rig(LlmLatency.builder().listener(objectives));

  @Test
  void theLastAttemptHoldsAllTheEarlierOnes() {
    refuse("a", 0, 0);
    refuse("a", 1, 1_000);
    CallRecord last = answer("a", 2, 2_000);

    assertThat(last.phase(Phase.CLIENT)).contains(ofMillis(2_000));
    assertThat(last.duration()).isEqualTo(ofMillis(2_100));
    assertThat(rig.calls).filteredOn(call -> call.reply().isRateLimited()).hasSize(2);
  }

  @Test
  void anObjectiveJudgesTheCallOnceByAllThatItTook() {
    refuse("a", 0, 0);
    answer("a", 1, 1_000);

    Compliance compliance = objectives.snapshot().objectives().get(0);
    assertThat(compliance.slow()).isEqualTo(1);
    assertThat(compliance.failed()).isZero();
    assertThat(compliance.retriedAttempts()).isEqualTo(1);
  }

  @Test
  void callsAreToldApartByTheirBodies() {
    refuse("a", 0, 0);
    refuse("b", 0, 300);

    assertThat(answer("b", 1, 1_000).phase(Phase.CLIENT)).contains(ofMillis(700));
    assertThat(answer("a", 1, 2_000).phase(Phase.CLIENT)).contains(ofMillis(2_000));
  }

  @Test
  void callsThatCannotBeToldApartAreNotLinkedButLaterOnesAre() {
    refuse("a", 0, 0);
    refuse("a", 0, 300);
    assertThat(answer("a", 1, 1_000).flags()).doesNotContain(Flag.BACK_OFF);
    assertThat(answer("a", 1, 1_300).flags()).doesNotContain(Flag.BACK_OFF);

    refuse("a", 0, 2_000);
    assertThat(answer("a", 1, 3_000).phase(Phase.CLIENT)).contains(ofMillis(1_000));
  }

  @Test
  void neitherANewCallNorAVeryLateRetryContinuesAFailure() {
    refuse("a", 0, 0);

    assertThat(answer("a", 0, 1_000).phase(Phase.CLIENT)).contains(Duration.ZERO);
    assertThat(answer("a", 1, 600_000).phase(Phase.CLIENT)).contains(Duration.ZERO);
  }

  private void refuse(String prompt, int retries, int millis) {
    rig.clock.at(millis);
    HttpExchange exchange = rig.send(request(prompt, retries));
    rig.clock.at(millis + 50);
    exchange.responseStarted(429, name -> null);
    exchange.closed();
  }

  private CallRecord answer(String prompt, int retries, int millis) {
    rig.clock.at(millis);
    HttpExchange exchange = rig.open(request(prompt, retries));
    rig.event(
        exchange, millis + 100, "{'choices':[{'delta':{'content':'a'},'finish_reason':'stop'}]}");
    exchange.bodyEnded();
    return rig.calls.get(rig.calls.size() - 1);
  }

  private static FakeRequest request(String prompt, int retries) {
    return FakeRequest.of("/v1/completions", "{\"stream\":true,\"prompt\":\"" + prompt + "\"}")
        .withHeader("X-Stainless-Retry-Count", Integer.toString(retries));
  }
}
