package io.llmlatency.cli;

import static io.llmlatency.cli.BatchingServer.LINEAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares forecasts with what a simulated server then does. */
class ForecastTest {
  private static final int CALLS = 400;
  private static final BatchingServer FOUR_SLOTS = LINEAR.withSlots(4);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "10000, 5, true",
    "10000, 5, false",
    "1, 0.3, true",
    "1, 0.3, false",
    "4, 1.2, true",
    "4, 1.2, false"
  })
  void forecastsHalfAndOneAndAHalfTimesTheRate(int slots, double rate, boolean streamed)
      throws IOException {
    BatchingServer server = LINEAR.withSlots(slots);
    List<ObjectNode> log = server.serve(CALLS, rate);

    JsonNode report =
        json(streamed ? log : each(log, ForecastTest::cameWhole), "--scale", "0.5,1.5");

    assertThat(report.at("/capacity/slots").asInt(10_000)).isEqualTo(slots);
    assertThat(report.get("forecast")).hasSize(2);
    for (JsonNode forecast : report.get("forecast")) {
      List<ObjectNode> truth = server.serve(CALLS, rate * forecast.get("scale").asDouble());
      assertComesTrue(forecast, truth, "end_ms");
      assertThat(forecast.has("ttft")).isEqualTo(streamed);
      if (streamed) {
        assertComesTrue(forecast.get("ttft"), truth, "first_token_ms");
      }
    }
  }

  @Test
  void followsStepsThatGrowEverLessWithTheBatch() throws IOException {
    BatchingServer experts = new BatchingServer(10_000, calls -> 5 + 4 * Math.sqrt(calls));

    JsonNode report = json(experts.serve(CALLS, 4), "--scale", "0.25");

    assertComesTrue(report.at("/forecast/0"), experts.serve(CALLS, 1), "end_ms");
  }

  @Test
  void forecastsDownFromABurstInWhichStepsSlowedAndRecovered() throws IOException {
    JsonNode report = json(LINEAR.serve(200, 20), "--scale", "0.5");

    assertComesTrue(report.at("/forecast/0"), LINEAR.serve(200, 10), "end_ms");
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void endsWhenTheFitLeavesAStepNoTime() throws IOException {
    BatchingServer onlyPrompts = new BatchingServer(10_000, calls -> 0);

    assertThat(
            json(each(onlyPrompts.serve(CALLS, 20), ForecastTest::cameWhole), "--scale", "2")
                .get("forecast"))
        .hasSize(1);
  }

  @Test
  void otherTenantsKeepTheirRateButShareNewReplicas() throws IOException {
    JsonNode report = json(LINEAR.serve(CALLS, 2, 6), "--scale", "0.5,2");

    assertComesTrue(report.at("/forecast/0"), LINEAR.serve(CALLS, 1, 6), "end_ms");
    assertComesTrue(report.at("/forecast/1"), LINEAR.serve(CALLS, 4, 6), "end_ms");
    assertComesTrue(report.at("/capacity/doubled"), LINEAR.serve(CALLS, 1, 3), "end_ms");
  }

  @Test
  void aLongLogIsForecastFromStretchesOfIt() throws IOException {
    JsonNode report = json(FOUR_SLOTS.serve(45_000, 1.5), "--scale", "0.5,2");

    assertComesTrue(report.at("/forecast/0"), FOUR_SLOTS.serve(45_000, 0.75), "end_ms");
    assertThat(report.at("/forecast/1/unsustainable").asBoolean()).isTrue();
    assertThat(report.at("/forecast/1").has("p50_ms")).isFalse();
  }

  @Test
  void aLongLogGivesNoFigureAtWhichItsPeakWouldFillTheServer() throws IOException {
    List<ObjectNode> log = FOUR_SLOTS.serve(35_000, 0.8);
    for (ObjectNode call : FOUR_SLOTS.serve(5_000, 1.6)) {
      Instant start = Instant.parse(call.get("started_at").asText());
      log.add(call.put("started_at", start.plus(Duration.ofDays(1)).toString()));
    }

    assertRefuses(log, "the peaks of this long log");
  }

  @Test
  void marksARateThatCannotLastAndWarnsOfCliffs() throws IOException {
    String text = run(FOUR_SLOTS.serve(CALLS, 1.5), "--scale", "1.1,2").out();

    assertThat(text)
        .contains("Forecast (estimated)", "2× the rate, unsustainable", "A full KV cache")
        .doesNotContain("1.1× the rate, unsustainable");
  }

  @Test
  void theAdviceSaysWhatTwiceTheCapacityBuys() throws IOException {
    List<ObjectNode> log = FOUR_SLOTS.serve(CALLS, 1.9);

    JsonNode report = json(log, "--slo", "duration.p95<5s");

    assertThat(report.has("forecast")).isFalse();
    String advice = report.get("capacity_advice").asText();
    assertThat(advice)
        .matches("Twice the capacity would cut P95 from .* to .*, and meet the objective.");
    assertThat(run(log, "--slo", "duration.p95<5s").out()).contains("→ " + advice);
    assertThat(run(log, "--slo", "duration.p95<1s").out())
        .contains("Twice the capacity", "no capacity up to 8 times")
        .doesNotContain("meet the objective");
    double needed = report.at("/capacity/objectives/0/capacity_needed").asDouble();
    assertThat(percentile(FOUR_SLOTS.serve(CALLS, 1.9 / needed), "end_ms", 95)).isLessThan(5_000);
  }

  @Test
  void underLoadTheForecastIsTheActionOfTheOpening() throws IOException {
    List<ObjectNode> log = FOUR_SLOTS.serve(CALLS, 1.9);
    Path page = folder.resolve("page.html");

    JsonNode report = json(log, "--html", page);

    String advice = report.get("capacity_advice").asText();
    assertThat(report.at("/summary/2").asText()).isEqualTo(advice);
    assertThat(run(log).out().strip().lines().limit(4)).endsWith("  → " + advice);
    assertThat(Files.readString(page))
        .contains("<p class=\"answer advice\">Twice the capacity would cut P95");
  }

  @Test
  void withTurnsTheOpeningKeepsWhatUsersWouldSave() throws IOException {
    List<ObjectNode> log = each(FOUR_SLOTS.serve(CALLS, 1.9), ForecastTest::isAWholeTurn);

    JsonNode report = json(log);

    assertThat(report.at("/summary/2").asText()).contains("users would typically wait about");
    assertThat(run(log).out()).contains("→ " + report.get("capacity_advice").asText());
  }

  @Test
  void saysHowFarTrafficCanGrow() throws IOException {
    JsonNode objectives =
        json(FOUR_SLOTS.serve(CALLS, 1.2), "--slo", "duration.p95<6s", "--slo", "queue.p50<1s")
            .at("/capacity/objectives");

    double holds = objectives.at("/0/holds_up_to").asDouble();
    double missed = objectives.at("/0/missed_at").asDouble();
    assertThat(holds).isGreaterThan(1);
    assertThat(percentile(FOUR_SLOTS.serve(CALLS, 1.2 * holds), "end_ms", 95)).isLessThan(6_000);
    assertThat(percentile(FOUR_SLOTS.serve(CALLS, 1.2 * missed), "end_ms", 95))
        .isGreaterThan(6_000);
    assertThat(objectives.at("/1/reason").asText()).contains("only duration, TTFT and TPOT");
  }

  @Test
  void thePageHoldsTheCurveAndTheTable() throws IOException {
    Path page = folder.resolve("page.html");

    run(LINEAR.serve(CALLS, 5), "--scale", "2", "--html", page);

    assertThat(Files.readString(page))
        .contains("<h2>Forecast (estimated)</h2>", "\"curve\":[{\"scale\":0.25,\"p50_ms\":");
  }

  @Test
  void namesTheModelThatItForecastsAmongSeveral() throws IOException {
    List<ObjectNode> log = LINEAR.serve(CALLS, 5);
    List<ObjectNode> other =
        each(LINEAR.serve(50, 1), call -> call.put("endpoint", "other.test:1"));

    Cli run = run(Stream.concat(log.stream(), other.stream()).toList(), "--scale", "2");

    assertThat(run.out())
        .contains("Forecast for m at gpu.test:8000")
        .doesNotContain("Twice the capacity would");
  }

  @Test
  void givesNoFigureWhereTheLogCannotShowOne() throws IOException {
    assertRefuses(LINEAR.serve(20, 5), "it takes 48 completed calls");
    assertRefuses(evenlySpaced(), "the load hardly varied");
    assertRefuses(
        each(LINEAR.serve(CALLS, 5), call -> call.put("endpoint", "api.openai.com:443")),
        "hosted API");
    assertRefuses(
        each(LINEAR.serve(CALLS, 1, 9), call -> call.remove("server_load")), "not in the logs");
    assertRefuses(
        each(LINEAR.serve(CALLS, 2), call -> call.put("in_flight_at_start", 30)),
        "not in the logs");
    assertRefuses(
        LINEAR.withSlots(8).serve(CALLS, 1.2, 1.2),
        "wait for something that the log does not show");
  }

  @Test
  void givesNoFigureWhenItsSimulationMissesTheLog() throws IOException {
    List<ObjectNode> log = LINEAR.serve(CALLS, 5);
    for (int i = 0; i < CALLS; i += 8) {
      ObjectNode call = log.get(i);
      Stream.of("first_token_ms", "last_token_ms", "end_ms")
          .forEach(time -> call.put(time, call.get(time).asDouble() + 5_000));
    }

    assertRefuses(log, "a simulation of the log at its own rate");
  }

  @Test
  void givesNoFigureForAClosedLoop() throws IOException {
    List<ObjectNode> oneAfterAnother =
        Stream.iterate(0, i -> i + 1)
            .limit(100)
            .map(second -> LoggedCalls.call(second, 748))
            .toList();

    assertRefuses(oneAfterAnother, "no rate to scale");
  }

  @Test
  void givesNoFigureFarBeyondTheLoadThatItSaw() throws IOException {
    JsonNode forecasts = json(LINEAR.serve(CALLS, 2), "--scale", "2,6").get("forecast");

    assertThat(forecasts.get(0).has("p50_ms")).isTrue();
    assertThat(forecasts.get(1).has("p50_ms")).isFalse();
    assertThat(forecasts.at("/1/reason").asText()).contains("far beyond");
  }

  @ParameterizedTest
  @CsvSource({"0", "-1", "NaN", "1e9", "twice"})
  void refusesABadScale(String scale) throws IOException {
    Cli run = run(LINEAR.serve(5, 1), "--scale=" + scale);

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("--scale");
  }

  private static List<ObjectNode> evenlySpaced() {
    return Stream.iterate(0, i -> i + 1)
        .limit(CALLS)
        .map(second -> LoggedCalls.call(second, 300))
        .toList();
  }

  private void assertRefuses(List<ObjectNode> log, String reason) throws IOException {
    JsonNode forecast = json(log, "--scale", "1.5").at("/forecast/0");
    assertThat(forecast.has("p50_ms")).as(reason).isFalse();
    assertThat(forecast.get("reason").asText()).contains(reason);
  }

  private static void assertComesTrue(JsonNode forecast, List<ObjectNode> truth, String time) {
    for (int rank : List.of(50, 95)) {
      double actual = percentile(truth, time, rank);
      String name = "p" + rank;
      assertThat(forecast.path(name + "_ms").asDouble())
          .as("%s", forecast)
          .isCloseTo(actual, withinPercentage(15));
      assertThat(actual)
          .isBetween(
              forecast.get(name + "_low_ms").asDouble(),
              forecast.get(name + "_high_ms").asDouble());
    }
  }

  private static double percentile(List<ObjectNode> log, String time, int rank) {
    return log.stream()
        .mapToDouble(call -> call.get(time).asDouble())
        .sorted()
        .toArray()[log.size() * rank / 100 - 1];
  }

  private static void cameWhole(ObjectNode call) {
    call.remove(List.of("first_token_ms", "last_token_ms"));
    call.put("streamed", false).set("headers_ms", call.get("end_ms"));
  }

  private static void isAWholeTurn(ObjectNode call) {
    ObjectNode turn = call.put("turn_id", call.get("started_at").asText()).putObject("turn");
    turn.put("name", "chat").set("started_at", call.get("started_at"));
    turn.set("end_ms", call.get("end_ms"));
    turn.putObject("parts_ms").set("server", call.get("end_ms"));
  }

  private static List<ObjectNode> each(List<ObjectNode> log, Consumer<ObjectNode> change) {
    log.forEach(change);
    return log;
  }

  private JsonNode json(List<ObjectNode> log, Object... options) throws IOException {
    return Cli.JSON.readTree(
        run(log, Stream.concat(Stream.of(options), Stream.of("--json", "-")).toArray()).out());
  }

  private Cli run(List<ObjectNode> log, Object... options) throws IOException {
    Path file = LoggedCalls.write(folder.resolve("calls.jsonl"), log.size(), log::get);
    return Cli.run(Stream.concat(Stream.of("report", file), Stream.of(options)).toArray());
  }
}
