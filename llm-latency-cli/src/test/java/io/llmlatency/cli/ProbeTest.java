package io.llmlatency.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.Evidence;
import io.llmlatency.cli.io.LogFiles;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import okhttp3.mockwebserver.Dispatcher;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okhttp3.mockwebserver.RecordedRequest;
import okhttp3.mockwebserver.SocketPolicy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class ProbeTest {
  private static final String KEY = "sk-dummy-0123456789";
  private static final String ANSWER =
      "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";

  @TempDir Path folder;
  private final MockWebServer server = new MockWebServer();
  private final List<RecordedRequest> received = new CopyOnWriteArrayList<>();
  private volatile IntFunction<MockResponse> responses = number -> answer();
  private Path log;

  @BeforeEach
  void start() throws IOException {
    log = folder.resolve("calls.jsonl");
    server.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            received.add(request);
            return responses.apply(received.size());
          }
        });
    server.start(InetAddress.getLoopbackAddress(), 0);
  }

  @AfterEach
  void stop() throws IOException {
    server.shutdown();
  }

  @Test
  void floorsThatMatchGiveNoWarning() throws IOException {
    Path floors = folder.resolve("floors.json");
    probe("--calls", 1, "--model", "m");
    Evidence call = LogFiles.firstCall(log).orElseThrow();
    new Floors(Map.of(FloorKey.of(call.request()), Floor.of(Duration.ofMillis(1), 1e6)))
        .save(floors);
    List<String> warnings = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("io.llmlatency");
    logger.setFilter(entry -> !warnings.add(entry.getMessage()));
    try {
      assertThat(probe("--calls", 1, "--model", "m", "--floors", floors).status()).isZero();
    } finally {
      logger.setFilter(null);
    }

    assertThat(warnings).isEmpty();
  }

  @Test
  void sendsAFileInOrderAndLogsAllButTheWarmUp() throws IOException {
    responses = number -> number == 3 ? new MockResponse().setResponseCode(500) : answer();

    Cli run = probe("--requests", requests(4), "--warmup", 1);

    assertThat(run.status()).isZero();
    assertThat(received)
        .extracting(RecordedRequest::getPath)
        .containsExactly(
            "/v1/chat/completions?n=0",
            "/v1/chat/completions?n=1",
            "/v1/chat/completions?n=2",
            "/v1/chat/completions?n=3");
    assertThat(Cli.ids(log)).containsExactly("r1", "r2", "r3");
    assertThat(Cli.lines(log))
        .extracting(call -> call.get("outcome").asText())
        .containsExactly("ok", "error", "ok");
    assertThat(run.out()).contains("3 calls to m", "Warm-up, not counted: 1 call");
  }

  @Test
  void sweepsAndItsLogGivesTheSameReport() throws IOException {
    Path probed = folder.resolve("probed.json");
    Path replayed = folder.resolve("replayed.json");

    Cli run =
        probe(
            "--model",
            "m",
            "--calls",
            2,
            "--warmup",
            0,
            "--prompt-tokens",
            "400,100",
            "--rate",
            "200,100",
            "--calibrate",
            "--json",
            probed);
    Cli.run("report", log, "--json", replayed);

    assertThat(run.err())
        .startsWith("Sending 20 calls: about 5,000 prompt tokens and at most 1,408 output tokens")
        .doesNotContain("\r");
    assertThat(Cli.lines(log))
        .extracting(call -> call.get("scenario").asText())
        .hasSize(20)
        .containsSubsequence(
            "probe calibration",
            "100 tokens, 100/s",
            "100 tokens, 200/s",
            "400 tokens, 100/s",
            "400 tokens, 200/s");
    assertThat(Cli.json(probed).at("/total/calls").asInt()).isEqualTo(8);
    assertThat(Cli.json(replayed).at("/total/times/ttft"))
        .isEqualTo(Cli.json(probed).at("/total/times/ttft"));
    assertThat(Cli.json(replayed).get("load_curves").findValuesAsText("name"))
        .containsExactly("100-token prompts", "400-token prompts");
  }

  @Test
  void anOpenLoopShowsItsOwnBacklog() throws IOException {
    responses = number -> answer().setHeadersDelay(30, TimeUnit.MILLISECONDS);

    probe("--model", "m", "--calls", 5, "--warmup", 0, "--rate", 5_000, "--concurrency", 1);

    // All fell due within a millisecond, so the last has waited for each of the others.
    List<JsonNode> calls = Cli.lines(log);
    JsonNode last = calls.get(4);
    assertThat(last.at("/phases_ms/client").asDouble())
        .isGreaterThan(calls.get(3).get("end_ms").asDouble() - 2)
        .isGreaterThan(4 * 30 - 2);
    assertThat(last.get("first_token_ms").asDouble())
        .isGreaterThan(last.get("client_ms").asDouble());
  }

  @Test
  void aClosedLoopKeepsThatManyCallsRunning() throws IOException {
    CyclicBarrier three = new CyclicBarrier(3);
    responses =
        number -> {
          assertThat(catchThrowable(() -> three.await(30, TimeUnit.SECONDS))).isNull();
          return answer();
        };

    probe("--model", "m", "--calls", 9, "--warmup", 0, "--concurrency", 3);

    assertThat(Cli.lines(log))
        .hasSize(9)
        .allMatch(
            call ->
                call.get("outcome").asText().equals("ok")
                    && call.get("in_flight_at_start").asInt() < 3);
  }

  @Test
  void showsWhichFieldAValidatorRefused() throws IOException {
    String refusal =
        "{'message':{'detail':[{'loc':['body','seed'],'msg':'Not permitted','input':'private'}]}}";
    responses =
        number -> new MockResponse().setResponseCode(422).setBody(refusal.replace('\'', '"'));

    assertThat(probe("--model", "m", "--warmup", 0).err())
        .contains("(body.seed: Not permitted)")
        .doesNotContain("private");
  }

  @ParameterizedTest
  @CsvSource({
    "401, the key is missing or was refused",
    "404, 'unknown model \"m\", or wrong --url or --api (no ***)'",
    "307, a redirect"
  })
  void stopsAtARefusalAndNeverShowsTheKey(int status, String cause) throws IOException {
    responses =
        number ->
            new MockResponse()
                .setResponseCode(status)
                .setHeader("Location", "/elsewhere")
                .setBody("{\"error\":{\"message\":\"no " + KEY + "\"}}");

    Cli run = probe("--model", "m", "--warmup", 0, "--key-env", "KEY", "-H", "X-Team: a");

    assertThat(run.status()).isOne();
    assertThat(received).hasSize(1);
    assertThat(received.get(0).getHeader("Authorization")).isEqualTo("Bearer " + KEY);
    assertThat(received.get(0).getHeader("X-Team")).isEqualTo("a");
    assertThat(run.err().lines().toList()).last().asString().contains("HTTP " + status, cause);
    assertThat(run.out() + run.err() + Files.readString(log)).doesNotContain(KEY);
  }

  @Test
  void aBodyThatEndsLateIsOneCallThoughItsModelIsInThePath() throws IOException {
    String answer = "{\"stopReason\":\"end_turn\",\"usage\":{\"outputTokens\":3}}";
    responses =
        number ->
            new MockResponse()
                .setBody(answer + "\n")
                .throttleBody(answer.length(), 200, TimeUnit.MILLISECONDS);
    Path file = requests(1);
    Files.writeString(
        file, Files.readString(file).replace("/v1/chat/completions", "/model/a/converse"));

    probe("--requests", file, "--warmup", 0);

    assertThat(Files.readString(log)).hasLineCount(1);
    assertThat(received.get(0).getHeader(LlmLatency.CALL_HEADER)).isNull();
  }

  @Test
  void saysThatItCannotReadAPath() throws IOException {
    Path file = requests(2);
    Files.writeString(file, Files.readString(file).replace("/chat/completions", "/acme"));

    Cli run = probe("--requests", file, "--warmup", 0);

    assertThat(run.out()).containsIgnoringWhitespaces("could not be read, as on a path");
    assertThat(run.out()).doesNotContain("no token came");
  }

  @Test
  void stopsWhenNothingListens() throws IOException {
    server.shutdown();

    Cli run = probe("--requests", requests(50));

    assertThat(run.status()).isOne();
    assertThat(run.err()).contains("connection refused");
    assertThat(Cli.ids(log)).hasSize(5);
  }

  @Test
  void aRunThatMeasuredNothingLeavesTheLastReport() throws IOException {
    responses = number -> new MockResponse().setResponseCode(401);
    Path html = Files.writeString(folder.resolve("report.html"), "kept");

    assertThat(probe("--model", "m", "--html", html).status()).isOne();
    assertThat(html).hasContent("kept");
  }

  @Test
  void overloadIsAResultAndNoReasonToStop() throws IOException {
    responses = number -> new MockResponse().setResponseCode(429);

    Cli run = probe("--model", "m", "--calls", 6);

    assertThat(run.status()).isOne();
    assertThat(run.out()).contains("6 calls failed: HTTP 429 ×6");
  }

  @Test
  void addsToAnExistingLog() throws IOException {
    LoggedCalls.write(log, 1, i -> LoggedCalls.call(0, 0));

    assertThat(probe("--requests", requests(1)).err()).contains("adding to");
    assertThat(Cli.ids(log)).containsExactly("c0", "r0");
  }

  @Test
  void aSignalStillGivesTheReportAndAWholeLog() throws Exception {
    CountDownLatch hanging = new CountDownLatch(1);
    responses =
        number -> {
          if (number < 3) {
            return answer();
          }
          hanging.countDown();
          return new MockResponse().setSocketPolicy(SocketPolicy.NO_RESPONSE);
        };
    Path out = folder.resolve("out.txt");
    ProcessBuilder command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "probe",
                "--url",
                url(),
                "--requests",
                requests(9).toString(),
                "--log",
                log.toString(),
                "--json",
                folder.resolve("report.json").toString())
            .redirectErrorStream(true)
            .redirectOutput(out.toFile());
    command.environment().clear();
    Process process = command.start();
    try {
      hanging.await();
      process.destroy();
      process.waitFor();
    } finally {
      process.destroyForcibly();
    }

    assertThat(Files.readString(out)).contains("interrupted", "3 calls to m", "Diagnosis");
    assertThat(Cli.lines(log))
        .extracting(call -> call.get("outcome").asText())
        .containsExactly("ok", "ok", "cancelled");
    assertThat(Cli.json(folder.resolve("report.json")).at("/total/calls").asInt()).isEqualTo(3);
  }

  private Cli probe(Object... options) {
    return Cli.runWith(
        Map.of("KEY", KEY + "\n"),
        Stream.concat(Stream.of("probe", "--url", url(), "--log", log), Arrays.stream(options))
            .toArray());
  }

  private String url() {
    return "http://127.0.0.1:" + server.getPort();
  }

  private Path requests(int count) throws IOException {
    String line =
        "{\"custom_id\":\"r%d\",\"method\":\"POST\",\"url\":\"/v1/chat/completions?n=%<d\",\"body\":{\"model\":\"m\",\"stream\":true}}";
    return Files.write(
        folder.resolve("requests.jsonl"),
        IntStream.range(0, count).mapToObj(line::formatted).toList());
  }

  private static MockResponse answer() {
    return new MockResponse().setHeader("Content-Type", "text/event-stream").setBody(ANSWER);
  }
}
