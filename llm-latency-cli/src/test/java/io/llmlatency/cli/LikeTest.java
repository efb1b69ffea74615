package io.llmlatency.cli;

import static io.llmlatency.cli.LoggedCalls.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.llmlatency.cli.ChatServer.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** How {@code probe --like} imitates a log. */
@Timeout(120)
class LikeTest {
  @TempDir Path folder;
  @AutoClose private final ChatServer server = new ChatServer();

  @Test
  void imitatesEachCallInTheOrderOfArrival() throws IOException {
    Cli run =
        probe(
            "--scale 100 --concurrency 1",
            call(3, 0).put("input_tokens", 500).put("cached_tokens", 400).put("output_tokens", 70),
            call(0, 0).put("cached_tokens", 200),
            call(4, 0).put("input_tokens", 50).without(List.of("first_token_ms", "last_token_ms")),
            call(6, 0).put("outcome", "error").put("output_tokens", 2).without("input_tokens"));

    List<Request> sent = server.received.subList(1, 5);
    assertThat(sent)
        .extracting(
            call -> call.prompt().length() / 4,
            call -> call.body().get("max_tokens").asInt(),
            call -> call.body().get("stream").asBoolean())
        .containsExactly(
            tuple(300, 21, true), tuple(500, 70, true), tuple(50, 21, false), tuple(300, 21, true));
    String cached = server.received.get(0).prompt();
    assertThat(sent.get(0).prompt())
        .startsWith(cached.substring(0, 800))
        .doesNotStartWith(cached.substring(0, 824));
    assertThat(sent.get(1).prompt()).startsWith(cached.substring(0, 1_600));
    assertThat(sent.get(3).prompt()).doesNotStartWith(cached.substring(0, 24));
    assertThat(run.err())
        .startsWith("Sending 5 calls: about 1,566 prompt tokens and at most 154 output tokens")
        .contains("50/s: 4 calls", "the answers stopped at 3% of the log's lengths");
  }

  @Test
  void aDurationTakesTheStartOfTheLog() throws IOException {
    probe("--scale 100 --duration 25ms --warmup 0", call(0, 0), call(2, 0), call(3, 0));

    assertThat(server.received).hasSize(2);
  }

  @Test
  void everyScaleSendsTheSameCallsAndNamesItsStep() throws IOException {
    Cli run =
        probe(
            "--scale 100,200 --duration 25ms --warmup 0",
            call(0, 0),
            call(2, 0),
            call(3, 0),
            call(4, 0));

    assertThat(server.received).hasSize(4);
    assertThat(run.err()).contains("50/s (scale 100): 2 calls", "100/s (scale 200): 2 calls");
    assertThat(run.out()).containsPattern("By load\\n.*\\n +50/s \\(scale 100\\) +2 ");
  }

  @Test
  void shortensPromptsForAServerThatCountsMoreTokensInThem() throws IOException {
    server.charactersPerToken = 2;

    Cli run = probe("--scale 100", call(0, 0), call(1, 0).put("input_tokens", 600));

    assertThat(server.received.subList(1, 3))
        .extracting(call -> call.prompt().length() / 20)
        .containsExactlyInAnyOrder(30, 60);
    assertThat(run.err()).doesNotContain("the generated prompts were counted");
  }

  @Test
  void spendsNothingAboveTheBudgetUnlessItIsRaised() throws IOException {
    ObjectNode large = call(0, 0).put("output_tokens", 600_000);

    Cli refused = probe("--warmup 0", large, large);

    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.err()).contains("budget of 1,000,000 tokens", "--token-budget 1200600");
    assertThat(server.received).isEmpty();
    assertThat(probe("--warmup 0 --token-budget 1200600", large, large).status()).isZero();
  }

  @Test
  void saysWhatALogLacks() throws IOException {
    assertThat(probe("--warmup 0").err()).contains("the log holds no call");
    assertThat(probe("--warmup 0", call(0, 0).<ObjectNode>without("input_tokens")).err())
        .contains("no call in the log has \"input_tokens\"");
  }

  private Cli probe(String options, ObjectNode... calls) throws IOException {
    Path log = LoggedCalls.write(folder.resolve("like.jsonl"), calls.length, i -> calls[i]);
    String command = "probe --model m --url " + server.url() + " --like " + log + " " + options;
    return Cli.run((Object[]) command.split(" "));
  }
}
