package io.llmlatency.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A log of a call a second from midnight, with a queue from 00:02:00 to 00:03:00 of its 4 minutes.
 */
class PeriodTest {
  @TempDir Path folder;
  private Path log;

  @BeforeEach
  void writeLog() throws IOException {
    log =
        LoggedCalls.write(
            folder.resolve("calls.jsonl"),
            240,
            second ->
                LoggedCalls.call(second, second / 60 == 2 ? 1_000 + second % 7 * 200 : 6)
                    .put("rtt_ms", 0.1)
                    .put("trace_id", "trace-" + second / 2));
  }

  @ParameterizedTest
  @CsvSource({
    "00:02, 00:03",
    "0:02:00, 2026-01-01 00:03:00 UTC",
    "2026-01-01T01:02+01:00, 2026-01-01T00:03:00.000Z",
    "19:02-05, 1min",
    "2min, 00:03Z"
  })
  void aPeriodIsReportedAgainstTheCallsBeforeIt(String since, String until) throws IOException {
    JsonNode report = json("--since", since, "--until", until);

    assertThat(report.at("/total/calls").asInt()).isEqualTo(60);
    JsonNode change = report.at("/changes/0");
    assertThat(change.at("/causes/0").asText()).isEqualTo("queue");
    assertThat(change.path("since").asText()).isEqualTo("2026-01-01T00:02:00Z");
    assertThat(change.path("endpoint").asText()).isEqualTo("llm.test:443");
    assertThat(change.at("/before/phases_ms/queue").asDouble()).isBetween(5.0, 6.0);
    assertThat(change.at("/after/phases_ms/queue").asDouble()).isBetween(1_500.0, 1_700.0);
  }

  @Test
  void aTimeOfDayJustBeyondTheLogsEndIsOnTheSameDay() throws IOException {
    assertThat(json("--since", "00:03", "--until", "00:05").at("/total/calls").asInt())
        .isEqualTo(60);
    assertThat(json("--since", "1min", "--until", "00:05").at("/total/calls").asInt())
        .isEqualTo(60);
    assertThat(json("--until", "00:05").at("/total/calls").asInt()).isEqualTo(240);
  }

  @Test
  void theTextLeadsWithTheChangeAndNamesTracesToOpen() {
    String text = Cli.run("report", log, "--since", "00:02", "--until", "00:03").out();

    assertThat(text.strip()).containsPattern("^In short(\n.+){3}\n\nWhat changed");
    assertThat(text).contains("Timeline", "30 turns.", "trace-62  2.45 s, of which queue 2.2 s");
  }

  @Test
  void theTimelineShowsWhenTheCallsWereSlow() {
    List<String> rows =
        Cli.run("report", log)
            .out()
            .lines()
            .filter(line -> line.startsWith("  2026-01-01"))
            .toList();

    assertThat(rows).hasSizeBetween(6, 12);
    assertThat(rows.get(0)).contains("257 ms");
    assertThat(rows).anyMatch(row -> row.contains("00:02:30") && row.contains("1.85 s"));
  }

  @Test
  void aHealthyPeriodAfterAnIncidentHasNoCauseAndNoOldAlert() throws IOException {
    JsonNode report = json("--since", "00:03:30", "--window", "10s");

    assertThat(report.at("/changes/0/causes")).isEmpty();
    assertThat(report.at("/changes/0/text").asText()).contains("nothing is significantly worse");
    assertThat(report.path("alerts")).isEmpty();
    assertThat(json("--window", "10s").path("alerts")).hasSize(1);
  }

  @Test
  void earlierCallsStillTeachTheFloor() throws IOException {
    LoggedCalls.write(
        log, 100, second -> LoggedCalls.call(second, second < 90 ? 0 : 900).without("reported"));

    JsonNode report = json("--since", "00:01:30");

    assertThat(report.at("/total/splits/estimated").asInt()).isEqualTo(10);
    assertThat(report.at("/diagnosis/typical/main_phase").asText()).isEqualTo("queue");
  }

  @Test
  void tooFewEarlierCallsAreSaidToBe() {
    assertThat(Cli.run("report", log, "--since", "00:00:10").out()).contains("has 30 calls before");
  }

  @Test
  void aRewrittenLogKeepsEveryCall() throws IOException {
    Path copy = folder.resolve("copy.jsonl");
    Cli.run("report", log, "--since", "00:02", "--until", "00:03", "--log", copy);

    assertThat(Files.readAllLines(copy)).hasSize(240).allMatch(line -> line.contains("trace_id"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"yesterday", "25:00", "2026-02-30", "10", "", "14:05+99"})
  void aBadTimeIsExplained(String since) {
    assertRefused("is neither a time", log, "--since", since);
  }

  @Test
  void anImpossiblePeriodIsExplained() {
    assertRefused("no call in the logs started since 2027-01-01", log, "--since", "2027-01-01");
    assertRefused("must be before --until", log, "--since", "1min", "--until", "2min");
  }

  private static void assertRefused(String message, Object... args) {
    Cli run = Cli.run(Stream.concat(Stream.of("report"), Stream.of(args)).toArray());
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(message);
  }

  private JsonNode json(Object... options) throws IOException {
    Cli run =
        Cli.run(
            Stream.concat(Stream.of("report", log, "--json", "-"), Stream.of(options)).toArray());
    assertThat(run.status()).as(run.err()).isZero();
    return Cli.JSON.readTree(run.out());
  }
}
