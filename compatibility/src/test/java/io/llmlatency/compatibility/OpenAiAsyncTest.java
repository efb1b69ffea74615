package io.llmlatency.compatibility;

import static io.llmlatency.compatibility.testing.Dialect.OPENAI;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.openai.client.OpenAIClientAsync;
import com.openai.client.okhttp.OpenAIOkHttpClientAsync;
import com.openai.core.http.AsyncStreamResponse;
import com.openai.models.chat.completions.ChatCompletionChunk;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.Phase;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.okhttp.OkHttpLatency;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("okhttp")
class OpenAiAsyncTest {
  @RegisterExtension final Fixture fixture = new Fixture();
  private final OpenAIClientAsync client =
      OpenAIOkHttpClientAsync.builder()
          .baseUrl(fixture.server.url() + "/v1")
          .apiKey("dummy")
          .addInterceptor(OkHttpLatency.create(fixture.latency).interceptor())
          .build();
  private final ChatCompletionCreateParams.Builder params =
      ChatCompletionCreateParams.builder().model("m").addUserMessage("Why?");

  @AfterEach
  void closeClient() {
    client.close();
  }

  @Test
  void eachAttemptIsACallAndARetryStartsWithTheFirst() {
    CompletableFuture<Void> done = stream().onCompleteFuture();
    Conversation first = fixture.server.accept();
    fixture.at(50);
    first.reply(429, "{}");
    OPENAI.serve(fixture.server.accept());
    done.join();

    assertThat(fixture.call().reply().httpStatus()).contains(429);
    CallRecord retry = fixture.answeredCall();
    assertThat(retry.request().attempt()).isEqualTo(2);
    assertThat(retry.phase(Phase.CLIENT)).contains(ofMillis(50));
    assertThat(retry.request().timeouts().total()).contains(Duration.ofMinutes(10));
  }

  @Test
  void aHandleKeepsTheParentAndJoinsTheAttempts() throws Exception {
    CompletableFuture<Void> done = fixture.underParent(this::wrappedStream);
    Conversation first = fixture.server.accept();
    fixture.at(50);
    first.reply(429, "{}");
    OPENAI.serve(fixture.server.accept());
    done.join();

    assertThat(fixture.answeredCall().phase(Phase.CLIENT)).contains(ofMillis(50));
    fixture.assertLineage("parent", "chat m");
  }

  @Test
  void aWrappedCallEndsWithItsLastFailure() {
    CompletableFuture<Void> done = wrappedStream();
    IntStream.range(0, 3).forEach(i -> fixture.server.accept().reply(503, "{}"));

    CallRecord call = fixture.call();
    assertThat(call.reply().errorType()).contains("503");
    assertThat(call.request().attempt()).isEqualTo(3);
    assertThat(done).failsWithin(Await.PATIENCE);
  }

  @Test
  void aWholeAnswerHasNoFirstToken() {
    var completion = client.chat().completions().create(params.build());
    fixture
        .server
        .accept()
        .reply(
            200,
            """
        {"id": "r1", "usage": {"prompt_tokens": 7, "completion_tokens": 3},
         "choices": [{"finish_reason": "stop", "message": {"content": "Light"}}]}
        """);

    assertThat(completion.join().choices().get(0).message().content()).contains("Light");
    CallRecord call = fixture.call();
    assertThat(call.unsplitReason()).contains(UnsplitReason.NOT_STREAMED);
    assertThat(call.reply().usage().outputTokens()).contains(3L);
  }

  private CompletableFuture<Void> wrappedStream() {
    CallRecorder call = fixture.latency.call("m").start();
    params.putAdditionalHeader(LlmLatency.CALL_HEADER, call.handle());
    return call.endWith(stream().onCompleteFuture());
  }

  private AsyncStreamResponse<ChatCompletionChunk> stream() {
    return client.chat().completions().createStreaming(params.build()).subscribe(chunk -> {});
  }
}
