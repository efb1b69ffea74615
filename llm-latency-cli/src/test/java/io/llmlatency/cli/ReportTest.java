package io.llmlatency.cli;

import static io.llmlatency.cli.LoggedCalls.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  @TempDir Path folder;

  @Test
  void opensWithTheAnswerAndShowsPercentiles() throws IOException {
    Path log =
        log(
            30,
            i ->
                call(i, 749)
                    .set(
                        "reported",
                        Cli.JSON.valueToTree(Map.of("queue_ms", 749, "prefill_ms", 50))));

    Cli run = Cli.run("report", log, "--json", json());

    assertThat(run.status()).isZero();
    assertThat(run.out())
        .contains(
            "30 calls to m at llm.test:443",
            "Prompts of 300 tokens, answers of 21 tokens, max_tokens 64, streamed.")
        .containsPattern("queue +749 ms +749 ms +– +749 ms +75%")
        .containsPattern("^\nIn short\n.*\n.*at least 75% of a typical call.*\n.*capacity")
        .doesNotContain("queue (estimated)", "decode (estimated)", "\u001b");
    JsonNode queue = Cli.json(json()).at("/total/times/queue");
    assertThat(queue.get("p95_ms").asDouble()).isCloseTo(749, within(7.0));
    assertThat(queue.has("p99_ms")).isFalse();
  }

  @Test
  void saysWhenTheSplitIsEstimatedAndSavesItsFloor() throws IOException {
    Path log = log(40, i -> call(i, 0).without("reported"));
    Path floors = folder.resolve("floors.json");

    assertThat(Cli.run("report", log, "--save-floors", floors).out())
        .contains("prefill (estimated)", "\"server\" is time that could not be split");
    assertThat(Cli.run("report", log, "--floors", floors).out())
        .contains("estimated in every call")
        .doesNotContain("\"server\"");
  }

  @Test
  void findsTheStepAtWhichLoadTakesOver() throws IOException {
    List<String> steps = List.of("300 tokens, 0.5/s", "300 tokens, 2/s", "300 tokens, 10/s");
    int[] queues = {0, 100, 2_249};
    Path log = log(60, i -> call(i, queues[i / 20]).put("scenario", steps.get(i / 20)));

    Cli run = Cli.run("report", log, "--slo", "ttft.p95<1s", "--json", json());

    assertThat(run.out())
        .contains(
            "load (queue plus slowdown) takes over at 10 calls/s.",
            "from at least 28% at 2 calls/s to about 90% at 10 calls/s",
            "The objectives hold up to 2 calls/s.");
    assertThat(Cli.json(json()).at("/load_curves/0/points").findValuesAsText("load"))
        .containsExactly("0.5/s", "2/s", "10/s");
  }

  @Test
  void aFullBatchIsLoadThoughNoCallQueues() throws IOException {
    Path log =
        log(60, i -> i < 20 ? call(i, 0).put("scenario", "1 at once") : inAFullBatch(call(i, 0)));
    Path html = folder.resolve("report.html");

    Cli run = Cli.run("report", log, "--json", json(), "--html", html);

    assertThat(run.out())
        .contains("load (queue plus slowdown) takes over at 8 calls at once.")
        .containsPattern("slowdown \\(estimated\\) +7[45]\\d ms")
        .containsPattern("8 at once .* 0% +≈75%");
    JsonNode curve = Cli.json(json()).at("/load_curves/0");
    assertThat(curve.has("queue_takes_over_at")).isFalse();
    assertThat(curve.get("load_takes_over_at").asText()).isEqualTo("8 at once");
    assertThat(curve.at("/points/1/figures/work_share").asDouble()).isCloseTo(0.25, within(0.01));
    assertThat(curve.at("/points/1/figures/times/slowdown/estimates").asInt()).isEqualTo(40);
    assertThat(Jsoup.parse(html).selectFirst(".breakdown .bar").children().eachAttr("title"))
        .containsExactly("work 25%", "slowdown 75%");
  }

  private static ObjectNode inAFullBatch(ObjectNode call) {
    return call.put("scenario", "8 at once")
        .put("in_flight_at_start", 7)
        .put("last_token_ms", 1_001)
        .put("end_ms", 1_001);
  }

  @Test
  void marksTheDecodeOfWholeCallsAsAnEstimate() throws IOException {
    IntFunction<ObjectNode> whole =
        i ->
            call(i, 0)
                .put("output_tokens", 10 + i % 5 * 20)
                .put("end_ms", 150 + i % 5 * 200)
                .remove(List.of("reported", "first_token_ms", "last_token_ms", "output_chunks"));

    assertThat(Cli.run("report", log(40, whole)).out())
        .containsPattern("decode \\(estimated\\) +\\d")
        .contains("Decode is estimated in");
    assertThat(Cli.run("report", log(40, i -> call(i, 0).without("reported"))).out())
        .containsPattern("decode +200 ms")
        .doesNotContain("Decode is estimated");
  }

  @Test
  void advisesLessReasoningInEveryForm() throws IOException {
    Path log = log(30, i -> call(i, 0).put("reasoning_tokens", 18));
    Path html = folder.resolve("report.html");

    Cli run = Cli.run("report", log, "--json", json(), "--html", html);

    assertThat(run.out()).contains("→ Half as much reasoning would cut P50 from 251 ms");
    assertThat(Jsoup.parse(html).select(".advice").text()).contains("Half as much reasoning");
    assertThat(Cli.json(json()).at("/diagnosis/savings").findValuesAsText("lever"))
        .contains("less_reasoning");
  }

  @Test
  void namesASweepsPromptsByTheServersOwnCount() throws IOException {
    Path log =
        log(
            4,
            i ->
                call(i, 0)
                    .put("scenario", (i < 2 ? "200" : "1000") + " tokens, " + (1 + i % 2) + "/s")
                    .put("input_tokens", i < 2 ? 210 : 2_640));

    assertThat(Cli.run("report", log).out())
        .containsSubsequence(
            "counted about 2,600 tokens in prompts that were meant to have 1,000",
            "200-token prompts",
            "2,600-token prompts");
  }

  @Test
  void findsItInOrdinaryTrafficByTheCallsInFlight() throws IOException {
    Path log = log(80, i -> call(i, i % 8 < 4 ? 0 : 900).put("in_flight_at_start", i % 8));

    assertThat(Cli.run("report", log).out()).contains("takes over at 5–8 calls in flight.");
  }

  @Test
  void doesNotRuleOutAQueueThatItCannotSee() throws IOException {
    Path log =
        log(
            40,
            i ->
                call(i, 900)
                    .put("scenario", (1 + i / 20) + " at once")
                    .remove(
                        List.of("reported", "first_token_ms", "last_token_ms", "output_tokens")));

    assertThat(Cli.run("report", log).out())
        .contains("so the load is not known")
        .doesNotContain("take over", "takes over");
  }

  @ParameterizedTest
  @CsvSource({"ttft.p95<1s, 0, met", "ttft.p95<0.5s, 1, missed", "other:ttft.p95<1s, 1, no data"})
  void aMissedObjectiveFails(String objective, int status, String result) throws IOException {
    Cli run = Cli.run("report", log(20, i -> call(i, 749)), "--slo", objective);

    assertThat(run.status()).isEqualTo(status);
    assertThat(run.out()).containsPattern("p95<\\S+ +" + result);
  }

  @Test
  void failsOnlyWhenEveryCallFailed() throws IOException {
    Cli all =
        Cli.run("report", log(2, i -> call(i, 0).put("outcome", "error").put("http_status", 503)));
    Cli some = Cli.run("report", log(2, i -> call(i, 0).put("outcome", i == 0 ? "ok" : "timeout")));

    assertThat(all.status()).isOne();
    assertThat(all.out()).contains("2 calls failed: HTTP 503 ×2", "No call succeeded.");
    assertThat(some.status()).isZero();
  }

  @Test
  void listsAlertsAndTimeoutsFromLogsThatItMergesByTime() throws IOException {
    IntFunction<ObjectNode> calls =
        second -> call(second, second >= 1_200 && second < 1_800 ? 2_000 : 0);
    Path even = LoggedCalls.write(folder.resolve("even.jsonl"), 1_800, i -> calls.apply(2 * i));
    Path odd = LoggedCalls.write(folder.resolve("odd.jsonl"), 1_800, i -> calls.apply(2 * i + 1));

    Cli run = Cli.run("report", even, odd, "--timeout", "gateway=total:2s", "--json", json());

    JsonNode report = Cli.json(json());
    assertThat(report.at("/total/calls").asInt()).isEqualTo(3_600);
    assertThat(report.get("alerts").findValuesAsText("phase")).containsExactly("queue");
    assertThat(report.get("timeouts").findValuesAsText("hop")).containsOnly("gateway");
    assertThat(run.out()).contains("queue or network (estimated) was slower", "earlier in the log");
  }

  @Test
  void datesAWorkloadChangeAndMarksItInTheHistory() throws IOException {
    Path log = log(1_500, i -> call(i, 0).put("input_tokens", i < 1_200 ? 300 : 3_000));

    Cli run = Cli.run("report", log, "--json", json());

    assertThat(run.out()).contains(":24:59 UTC: prompts are longer");
    assertThat(Cli.json(json()).get("marks").findValuesAsText("cause"))
        .containsExactly("longer_prompts");
  }

  @Test
  void comparesTwoRunsAndWarnsOnlyWhenTheirWorkloadsDiffer() throws IOException {
    Path before = LoggedCalls.write(folder.resolve("before.jsonl"), 20, i -> call(i, 100));

    Cli alike = Cli.run("report", log(20, i -> call(i, 150)), "--compare", before);
    Cli unlike =
        Cli.run(
            "report",
            log(
                20,
                i ->
                    call(i, 150)
                        .put("input_tokens", 900)
                        .put("max_tokens", 128)
                        .put("in_flight_at_start", 7)),
            "--compare",
            before);

    assertThat(alike.out())
        .containsPattern("queue +P50 +100 ms +150 ms +\\+50% .* slower")
        .doesNotContain("like for like");
    assertThat(unlike.out())
        .contains(
            "Prompt sizes differ: 300 tokens before, 900 tokens now",
            "max_tokens differs",
            "Concurrency differs");
  }

  @Test
  void namesFromALogStayText() throws IOException {
    String name = "</script><img src=x onerror=alert(1)><!--{{style}}\u001b[2J\n";
    Path html = folder.resolve("report.html");
    Path log =
        log(
            40,
            i -> call(i, 0).put("scenario", name + i % 2).put("model", name).put("endpoint", name));

    Cli run = Cli.run("report", log, "--html", html, "--timeout", "gateway=total:0.1s");

    Document page = Jsoup.parse(html.toFile());
    assertThat(page.select("img, [src], [href]")).isEmpty();
    assertThat(page.select("script")).hasSize(3);
    assertThat(page.select("tbody th").text())
        .contains("</script><img src=x onerror=alert(1)><!--{{style}}");
    assertThat(
            Cli.JSON
                .readTree(page.getElementById("report").data())
                .at("/workload/models/0")
                .asText())
        .isEqualTo(name);
    assertThat(run.out()).doesNotContain("\u001b");
  }

  @Test
  void saysWhenReasoningUsedUpTheCap() throws IOException {
    Path log =
        log(5, i -> call(i, 0).put("output_tokens", 64).put("reasoning_tokens", i < 3 ? 64 : 40));

    assertThat(Cli.run("report", log).out()).contains("In 3 calls, reasoning used up the cap");
  }

  @Test
  void aStepWhoseQueueKeepsGrowingMeetsNoObjective() throws IOException {
    Path log =
        log(
            40,
            i -> call(i, i < 20 ? 100 : 200 * (i - 20)).put("scenario", i < 20 ? "1/s" : "2/s"));

    Cli run = Cli.run("report", log, "--slo", "ttft.p95<9s", "--json", json());

    assertThat(run.out())
        .contains("still growing at the end of \"2/s\"", "The objectives hold up to 1 call/s.");
    assertThat(Cli.json(json()).get("unsustainable_steps"))
        .map(JsonNode::asText)
        .containsExactly("2/s");
  }

  @Test
  void eachServersQueueIsJudgedByItself() throws IOException {
    IntFunction<ObjectNode> overloaded = i -> call(i, i < 20 ? 100 : 200 * (i - 20));
    Path log =
        log(
            80,
            i ->
                (i < 40 ? overloaded.apply(i) : call(i, 100).put("endpoint", "other.test:443"))
                    .put("scenario", i % 40 < 20 ? "1/s" : "2/s"));

    Cli.run("report", log, "--json", json());

    assertThat(Cli.json(json()).get("load_curves").findValuesAsText("unsustainable"))
        .containsExactly("false", "true", "false", "false");
  }

  @Test
  void sparseTrafficKeepsItsRate() throws IOException {
    assertThat(Cli.run("report", log(2, i -> call(1_000 * i, 0))).out())
        .contains("0.0020 successful calls/s");
  }

  @Test
  void callsThatCannotBeDiagnosedAreNotCalledFailures() throws IOException {
    Path log =
        log(2, i -> call(i, 0).set("flags", Cli.JSON.createArrayNode().add("slow_consumer")));

    assertThat(Cli.run("report", log).out())
        .contains("read slowly")
        .doesNotContain("No call succeeded");
  }

  @Test
  void printsJsonInPlaceOfTheText() throws IOException {
    assertThat(
            Cli.JSON
                .readTree(Cli.run("report", log(3, i -> call(i, 0)), "--json", "-").out())
                .at("/total/outcomes/ok")
                .asInt())
        .isEqualTo(3);
  }

  @Test
  void anEmptyLogHasAnEmptyReport() throws IOException {
    Cli run =
        Cli.run(
            "report",
            log(0, i -> call(i, 0)),
            "--json",
            json(),
            "--html",
            folder.resolve("report.html"));

    assertThat(run.status()).isZero();
    assertThat(run.out()).contains("There are no calls");
    assertThat(Cli.json(json()).get("alerts")).isEmpty();
    assertThat(Cli.json(json()).get("timeouts")).isEmpty();
  }

  private Path log(int count, IntFunction<ObjectNode> calls) throws IOException {
    return LoggedCalls.write(folder.resolve("calls.jsonl"), count, calls);
  }

  private Path json() {
    return folder.resolve("report.json");
  }
}
