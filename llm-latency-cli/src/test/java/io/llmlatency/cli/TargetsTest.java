package io.llmlatency.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.cli.ChatServer.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** How {@code probe} treats several targets. */
@Timeout(120)
class TargetsTest {
  @TempDir Path folder;
  @AutoClose private final ChatServer first = new ChatServer();
  @AutoClose private final ChatServer second = new ChatServer();

  @Test
  void twoServersGetTheSameRequestsInAlternatingTurns() throws IOException {
    Cli run = probe("--model m --prompt-spread 50 --vs --url " + second.url());

    assertThat(run.err()).startsWith("Sending 42 calls").contains("warm-up, target B: 1 call");
    assertThat(second.received)
        .map(Request::body)
        .hasSize(21)
        .isEqualTo(first.received.stream().map(Request::body).toList());
    assertThat(
            Cli.lines(log()).stream()
                .map(
                    call ->
                        call.get("scenario").asText().replace("200 tokens, 1 at once, target ", ""))
                .collect(joining()))
        .isEqualTo("AAABBB" + "BBBAAA" + "AAAABBBB" + "BBBAAA" + "AAABBB" + "BBBBAAAA");
  }

  @Test
  void aKeyStaysWithItsServer() {
    probe(
        "--model a --key-env KEY -H X-Team:t --calls 1 --vs --model b --vs --url " + second.url());

    assertThat(first.received).map(Request::model).contains("a", "b");
    assertThat(first.received)
        .map(call -> call.headers().get("Authorization"))
        .containsOnly("Bearer dummy");
    assertThat(second.received)
        .isNotEmpty()
        .allSatisfy(
            call -> assertThat(call.headers().names()).doesNotContain("Authorization", "X-Team"));
  }

  @Test
  void targetsOnOneServerShareNoPrefixAndAreWarmedAfterEachSwitch() throws IOException {
    probe("--model a --shared-prefix 100 --calls 4 --vs --model b");

    assertThat(first.received.stream().map(Request::model).collect(joining()))
        .isEqualTo("ab" + "aaa" + "bbb" + "bb" + "aaa");
    assertThat(Cli.lines(log())).hasSize(8);
    assertThat(first.received)
        .allMatch(call -> call.prompt().startsWith(call.model().equals("a") ? "A. " : "B. "));
  }

  @Test
  void oneFileServesEveryTarget() throws IOException {
    probe(
        "--requests "
            + requests()
            + " --extra-body {\"n\":1} --vs --model b --extra-body={\"x\":2}");

    assertThat(first.received)
        .map(call -> call.body().toString())
        .containsExactly(
            "{\"model\":\"own\",\"messages\":[{\"content\":\"A. Hi\"}],\"n\":1}",
            "{\"model\":\"b\",\"messages\":[{\"content\":\"B. Hi\"}],\"x\":2}");
  }

  @Test
  void stopsWhenALaterTargetRefuses() {
    Cli run = probe("--model a --vs --model missing");

    assertThat(run.status()).isOne();
    assertThat(run.err()).contains("unknown model \"missing\"");
    assertThat(first.received).hasSize(2);
  }

  @Test
  void aDurationEndsEitherKindOfLoop() {
    Cli open = probe("--model m --warmup 0 --rate 300 --duration 100ms");
    assertThat(open.err()).startsWith("Sending 30 calls");
    assertThat(first.received).hasSize(30);

    Cli closed = probe("--model m --warmup 0 --duration 100ms");
    assertThat(closed.status()).isZero();
    assertThat(closed.err()).contains("each with about 200 prompt tokens and 64 output tokens");
    assertThat(first.received).hasSizeGreaterThan(30);
  }

  private Path requests() throws IOException {
    return Files.writeString(
        folder.resolve("requests.jsonl"),
        "{\"url\":\"/v1/chat/completions\",\"body\":{\"model\":\"own\",\"messages\":[{\"content\":\"Hi\"}]}}");
  }

  private Cli probe(String options) {
    String command = "probe --log " + log() + " --url " + first.url() + " " + options;
    return Cli.runWith(Map.of("KEY", "dummy"), (Object[]) command.split(" "));
  }

  private Path log() {
    return folder.resolve("calls.jsonl");
  }
}
