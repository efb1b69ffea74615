package io.llmlatency.cli;

import static io.llmlatency.cli.LoggedCalls.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a comparison says, on logs with known differences. */
class ComparisonTest {
  @TempDir Path folder;

  @Test
  void aFasterModelHelpsLittleBehindAQueue() throws IOException {
    Cli run = compare(i -> answer(i, 3_000, 21, 24), i -> answer(i, 3_000, 21, 10));

    assertThat(lastLine(run))
        .isEqualTo(
            "B is faster than A: B decodes 2.4 times as fast, but at this load 92% of B's time is queue,"
                + " much as with A; P95 duration falls from 3.53 s to 3.25 s (-8%).");
    JsonNode pace = verdict("tpot", 50);
    assertThat(pace.get("verdict").asText()).isEqualTo("faster");
    assertThat(pace.get("change").asDouble()).isCloseTo(10 / 24.0 - 1, within(1e-3));
    assertThat(verdict("ttft", 95).get("verdict").asText()).isEqualTo("same");
  }

  @Test
  void noiseIsCalledUnknownWithTheCallsThatWouldSettleIt() throws IOException {
    Random random = new Random(1);
    IntFunction<ObjectNode> noisy = i -> call(i, random.nextInt(1_000));

    Cli run = compare(noisy, noisy, "--fail-if-slower");

    assertThat(run.status()).isZero();
    assertThat(lastLine(run)).startsWith("It is not yet known").endsWith("would settle it.");
    assertThat(verdict("queue", 50).get("calls_needed").asInt()).isGreaterThan(40);
    assertThat(verdict("queue", 50).get("low").asDouble()).isNegative();
    assertThat(verdict("queue", 50).get("high").asDouble()).isPositive();
  }

  @Test
  void shortSlicesOfADriftingQueueMayDifferByChance() throws IOException {
    compare(i -> call(i, 2_000 + 10 * i), i -> call(i, 9_000 - 10 * i));

    assertThat(verdict("ttft", 50).get("verdict").asText()).isEqualTo("unknown");
    assertThat(verdict("ttft", 50).get("calls_needed").asInt()).isGreaterThan(40);
    assertThat(verdict("tpot", 50).get("verdict").asText()).isEqualTo("same");
  }

  @Test
  void aDriftingPrefillCastsNoDoubtOnAKnownQueue() throws IOException {
    IntFunction<ObjectNode> drifting =
        i -> {
          ObjectNode call = call(i, 2_000 + 10 * i);
          call.withObject("/reported").put("prefill_ms", 2_050 + 10 * i);
          return call;
        };

    compare(drifting, drifting);

    assertThat(verdict("queue", 50).get("verdict").asText()).isEqualTo("same");
  }

  @Test
  void aQueueTradedForASlowerPaceIsNamedAsSuch() throws IOException {
    assertThat(lastLine(compare(i -> answer(i, 600, 21, 10), i -> answer(i, 0, 21, 40))))
        .startsWith(
            "B starts sooner but decodes slower than A, with no change overall: B takes 4.0 times as long");
  }

  @Test
  void aCrowdedBatchIsNamedAsLoad() throws IOException {
    IntFunction<ObjectNode> crowded =
        i -> i < 12 ? answer(i, 0, 41, 10) : answer(i, 0, 41, 40).put("in_flight_at_start", 8);

    assertThat(lastLine(compare(i -> answer(i, 0, 41, 10), crowded)))
        .containsPattern("about 6\\d% of B's time is slowdown, against 0% of A's");
  }

  @Test
  void loadHasTheSameShareAsInTheReportThoughSomeCallsDoNotShowIt() throws IOException {
    IntFunction<ObjectNode> late = i -> call(i, i < 20 ? 0 : 750).without("reported");

    compare(late, late);

    JsonNode report = Cli.json(json());
    assertThat(report.at("/total/splits/estimated").asInt()).isLessThan(40);
    assertThat(report.at("/comparison/steps/0/after/mean_call/load_share").asDouble())
        .isPositive()
        .isCloseTo(report.at("/total/load_share").asDouble(), within(1e-9));
  }

  @Test
  void wholeAnswersShowTheirPaceInDecode() throws IOException {
    assertThat(lastLine(compare(i -> whole(i, 30), i -> whole(i, 10))))
        .startsWith("B is faster than A: B decodes 3.0 times as fast");
  }

  @Test
  void slowerFailsOnlyAGate() throws IOException {
    assertThat(compare(i -> call(i, 0), i -> call(i, 100)).status()).isZero();
    assertThat(compare(i -> call(i, 0), i -> call(i, 100), "--fail-if-slower").status()).isOne();
    assertThat(compare(i -> call(i, 100), i -> call(i, 0), "--fail-if-slower").status()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "3, 1"})
  void eachTargetMustMeetAnObjectiveByItself(int slowCalls, int status) throws IOException {
    Path log =
        LoggedCalls.write(
            folder.resolve("targets.jsonl"),
            40,
            i ->
                call(i, i >= 40 - slowCalls ? 5_000 : 0)
                    .put("scenario", "1 at once, target " + (i < 20 ? "A" : "B")));

    assertThat(Cli.run("report", log, "--slo", "ttft.p90<2s").status()).isEqualTo(status);
  }

  @Test
  void sheddingCallsIsNoWayToBeFaster() throws IOException {
    Cli run =
        compare(
            i -> call(i, 500),
            i -> call(i, 0).put("outcome", i % 2 == 0 ? "ok" : "error"),
            "--fail-if-slower");

    assertThat(run.status()).isOne();
    assertThat(lastLine(run)).startsWith("B fails 50% of its calls and A 0%; judged by the rest,");
  }

  @Test
  void saysWhenAModelOnlyWritesMore() throws IOException {
    Cli run = compare(i -> answer(i, 0, 100, 10), i -> answer(i, 0, 250, 10));

    assertThat(lastLine(run))
        .startsWith(
            "B is slower than A only because it writes 2.5 times as many tokens: they decode equally fast");
    assertThat(lastLine(compare(i -> answer(i, 0, 100, 10), i -> answer(i, 0, 250, 20))))
        .doesNotContain("only because");
  }

  @Test
  void saysWhenAModelOnlyCountsDifferently() throws IOException {
    Cli run =
        compare(
            i -> answer(i, 0, 100, 15).put("request_bytes", 1_200),
            i -> answer(i, 0, 150, 10).put("request_bytes", 1_200).put("input_tokens", 450));

    assertThat(run.out()).contains("B counts 50% more tokens for the same amount of prompt text");
    assertThat(lastLine(run))
        .startsWith("B is no faster or slower than A: B counts tokens differently");
  }

  @Test
  void sweepsAreComparedLoadByLoad() throws IOException {
    IntFunction<String> step = i -> i < 20 ? "1 at once" : "8 at once";

    Cli run =
        compare(
            i -> call(i, 0).put("scenario", step.apply(i)),
            i -> call(i, i < 20 ? 0 : 750).put("scenario", step.apply(i)),
            "--slo",
            "ttft.p50<500ms");

    assertThat(verdicts().filter(entry -> entry.get("figure").asText().equals("duration")))
        .map(entry -> entry.get("load").asText() + " " + entry.get("verdict").asText())
        .containsExactly(
            "1 at once same", "1 at once same", "8 at once slower", "8 at once slower");
    assertThat(Cli.json(json()).at("/comparison/steps/1/after/calls_per_second").asDouble())
        .isCloseTo(1, within(0.01));
    assertThat(Cli.json(json()).at("/comparison/steps/1/after/goodput").asDouble(-1)).isZero();
    assertThat(Cli.json(json()).at("/comparison/steps").findValuesAsText("meets_objectives"))
        .containsExactly("true", "true", "true", "false");
    assertThat(lastLine(run)).startsWith("At 8 at once, B is slower than A");
  }

  @Test
  void aProbesLogGivesItsComparisonAgainWithNamesAsText() throws IOException {
    String name = "<img src=x>{{style}}";
    IntFunction<String> target = i -> i < 10 || i >= 30 ? "A" : "B";
    Path log =
        LoggedCalls.write(
            folder.resolve("probe.jsonl"),
            40,
            i ->
                call(i, 0)
                    .put("scenario", "1 at once, target " + target.apply(i))
                    .put("model", name));
    Path html = folder.resolve("report.html");

    Cli run = Cli.run("report", log, "--json", json(), "--html", html);

    assertThat(run.out()).doesNotContain("Where the time goes");
    // A's two turns took 9.251 s each, and B's turn between them does not count.
    assertThat(Cli.json(json()).at("/comparison/steps/0/before/calls_per_second").asDouble())
        .isCloseTo(10 / 9.251, within(1e-3));
    Document page = Jsoup.parse(html.toFile());
    assertThat(page.select("h1").text()).startsWith("B is no faster or slower than A");
    assertThat(page.select("img")).isEmpty();
    assertThat(page.select(".breakdown").text()).contains("A " + name, "B " + name);
  }

  @Test
  void aTargetIsUnsustainableThoughItsTwoTurnsFollowEachOther() throws IOException {
    Path log =
        LoggedCalls.write(
            folder.resolve("probe.jsonl"),
            80,
            i ->
                i < 20 || i >= 60
                    ? call(i + i / 20 * 60, 0).put("scenario", "1/s, target A")
                    : call(i + i / 20 * 60, 500 * (i % 20)).put("scenario", "1/s, target B"));

    assertThat(lastLine(Cli.run("report", log)))
        .startsWith("B is slower than A, and B does not keep up");
  }

  private static ObjectNode whole(int second, int millisPerToken) {
    ObjectNode call = answer(second, 0, 21, millisPerToken);
    call.withObject("/reported").put("decode_ms", 20 * millisPerToken);
    return call.without(List.of("first_token_ms", "last_token_ms", "output_chunks"));
  }

  private static ObjectNode answer(int second, int queueMillis, int tokens, int millisPerToken) {
    ObjectNode call = call(second, queueMillis);
    int end = call.get("first_token_ms").asInt() + (tokens - 1) * millisPerToken;
    return call.put("output_tokens", tokens)
        .put("output_chunks", tokens)
        .put("last_token_ms", end)
        .put("end_ms", end);
  }

  private Cli compare(
      IntFunction<ObjectNode> before, IntFunction<ObjectNode> after, String... options)
      throws IOException {
    Path first = LoggedCalls.write(folder.resolve("before.jsonl"), 40, before);
    Path second = LoggedCalls.write(folder.resolve("after.jsonl"), 40, after);
    return Cli.run(
        Stream.concat(
                Stream.of("report", second, "--compare", first, "--json", json()),
                Arrays.stream(options))
            .toArray());
  }

  private JsonNode verdict(String figure, int percentile) throws IOException {
    return verdicts()
        .filter(
            entry ->
                entry.get("figure").asText().equals(figure)
                    && entry.get("percentile").asInt() == percentile)
        .findFirst()
        .orElseThrow();
  }

  private Stream<JsonNode> verdicts() throws IOException {
    return StreamSupport.stream(Cli.json(json()).at("/comparison/verdicts").spliterator(), false);
  }

  private static String lastLine(Cli run) {
    return run.out().lines().reduce((earlier, later) -> later).orElse(run.err()).strip();
  }

  private Path json() {
    return folder.resolve("report.json");
  }
}
