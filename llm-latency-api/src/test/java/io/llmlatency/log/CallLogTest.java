package io.llmlatency.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Gap;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CallLogTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00.123456Z");

  @TempDir Path folder;
  private final LlmLatency latency = LlmLatency.builder().build();

  @Test
  void evidenceSurvivesTheRoundTrip() throws IOException {
    CallRecord call =
        latency.replay(
            new Evidence(fullRequest(), fullTimeline(), fullReply(), Set.of(Flag.BACK_OFF)));

    Evidence read = read(Files.write(file(), CallLogFormat.line(call))).get(0);

    assertThat(read.request()).isEqualTo(call.request());
    assertThat(read.timeline()).isEqualTo(call.timeline());
    assertThat(read.reply()).isEqualTo(call.reply());
    assertThat(CallLogFormat.line(latency.replay(read))).isEqualTo(CallLogFormat.line(call));
  }

  @Test
  void leavesOutWhatIsAbsent() {
    assertThat(new String(CallLogFormat.line(call("a")), UTF_8))
        .contains("\"end_ms\":5.000", "\"phases_ms\":{\"server\":5.000}")
        .doesNotContain("null", "first_token_ms", "input_tokens", "reported")
        .endsWith("}\n");
  }

  @Test
  void anyNameStaysOnOneLine() throws IOException {
    String name = "a\"\\\n\r\u2028😀\ud800";

    Files.write(file(), CallLogFormat.line(call(name)));

    assertThat(Files.readAllLines(file())).hasSize(1);
    assertThat(read(file()).get(0).request().id()).contains(name);
  }

  @Test
  void writersThatShareAFileNeverMixTheirLines() throws IOException {
    try (CallLog first = CallLog.open(file());
        CallLog second = CallLog.open(file())) {
      IntStream.range(0, 2_000)
          .parallel()
          .forEach(i -> (i % 2 == 0 ? first : second).onCall(call("" + i)));
    }

    assertThat(read(file()))
        .extracting(call -> call.request().id())
        .hasSize(2_000)
        .doesNotHaveDuplicates();
  }

  @Test
  void halfALineFromACrashDoesNotSwallowTheNext() throws IOException {
    Files.writeString(file(), "{\"v\":1,\"id");

    try (CallLog log = CallLog.open(file())) {
      log.onCall(call("after"));
    }

    assertThat(Files.readString(file()))
        .isEqualTo("{\"v\":1,\"id\n" + new String(CallLogFormat.line(call("after")), UTF_8));
  }

  @ParameterizedTest
  @ValueSource(strings = {"renamed", "renamed and created again", "deleted"})
  @EnabledOnOs({OS.LINUX, OS.MAC})
  void followsItsPathWhenTheFileIsRotated(String rotation) throws Exception {
    try (CallLog log = CallLog.open(file())) {
      log.onCall(call("before"));
      while (Files.size(file()) == 0) {
        Thread.sleep(1);
      }
      Path old = Files.move(file(), folder.resolve("calls.jsonl.1"));
      if (rotation.equals("deleted")) {
        Files.delete(old);
      } else if (rotation.endsWith("again")) {
        Files.createFile(file());
      }
      log.onCall(call("after"));
    }

    assertThat(read(file())).map(call -> call.request().id().get()).containsExactly("after");
  }

  @Test
  void closingWritesTheLatestCallOfEveryOpenTurn() throws IOException {
    CallLog log = CallLog.open(file());
    IntStream.range(0, 10_000).forEach(i -> log.onCall(callOfTurn("turn" + i)));

    log.close();

    assertThat(log.droppedCount()).isZero();
    assertThat(Files.readAllLines(file())).hasSize(10_000);
  }

  @Test
  void countsCallsThatComeAfterClosing() throws IOException {
    CallLog log = CallLog.open(file());
    log.close();

    log.onCall(call("late"));
    log.onCall(callOfTurn("late"));

    assertThat(log.droppedCount()).isEqualTo(2);
    assertThat(file()).isEmptyFile();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskCostsOnlyTheLog() throws IOException {
    CallLog log = CallLog.open(Path.of("/dev/full"));

    log.onCall(call("a"));
    log.onCall(call("b"));
    log.close();

    assertThat(log.droppedCount()).isEqualTo(2);
  }

  private Path file() {
    return folder.resolve("calls.jsonl");
  }

  private CallRecord call(String id) {
    return call(CallRequest.builder(START).id(id));
  }

  private CallRecord callOfTurn(String turnId) {
    return call(CallRequest.builder(START).turnId(turnId));
  }

  private CallRecord call(CallRequest.Builder request) {
    return latency.replay(
        new Evidence(
            request.build(),
            Timeline.builder().end(ofMillis(5)).build(),
            Reply.builder().build(),
            Set.of()));
  }

  private static List<Evidence> read(Path file) throws IOException {
    List<Evidence> calls = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    try (CallLogReader reader = CallLogReader.open(file, warnings::add)) {
      for (var call = reader.next(); call.isPresent(); call = reader.next()) {
        calls.add(call.get());
      }
    }
    assertThat(warnings).isEmpty();
    return calls;
  }

  private static CallRequest fullRequest() {
    return CallRequest.builder(START)
        .id("q-17")
        .endpoint("llm.test:443")
        .provider("openai")
        .operation("text_completion")
        .model("m")
        .scenario("chat")
        .maxTokens(512L)
        .bytes(993L)
        .promptTokens(230L)
        .asksForReasoning(true)
        .attempt(2)
        .inFlightAtStart(3)
        .build();
  }

  private static Timeline fullTimeline() {
    return Timeline.builder()
        .attemptStart(micros(201))
        .dns(micros(302))
        .connect(micros(403))
        .tls(micros(504))
        .handshake(micros(405))
        .sent(micros(1_906))
        .headers(micros(1_643_007))
        .firstToken(micros(1_643_108))
        .firstAnswer(micros(1_700_009))
        .tenthToken(micros(1_890_210))
        .lastToken(micros(5_719_111))
        .end(micros(5_719_412))
        .longestSilence(micros(1_641_113))
        .timedOutAttempt(micros(116))
        .consumerDelayBeforeFirstToken(micros(14))
        .consumerDelayAfterFirstToken(micros(15))
        .build();
  }

  private static Reply fullReply() {
    return Reply.builder()
        .outcome(Outcome.TRUNCATED)
        .httpStatus(200)
        .errorType("truncated")
        .id("r-1")
        .model("m-2026")
        .finishReason("length")
        .usage(
            Usage.builder()
                .inputTokens(231L)
                .cachedTokens(7L)
                .cacheWriteTokens(9L)
                .outputTokens(150L)
                .reasoningTokens(2L)
                .build())
        .reported(
            ServerTimings.builder()
                .queue(micros(1))
                .prefill(micros(59_302))
                .decode(micros(4_077_403))
                .load(micros(4))
                .total(micros(5_700_005))
                .untilHeaders(micros(6))
                .build())
        .outputChunks(150L)
        .reasoningChunks(2)
        .gaps(List.of(new Gap(micros(27_001), 140), new Gap(micros(33_002), 9)))
        .build();
  }

  private static Duration micros(long micros) {
    return Duration.of(micros, ChronoUnit.MICROS);
  }
}
