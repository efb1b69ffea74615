package io.llmlatency.compatibility.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.Sleeper;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.compatibility.testing.Tls;
import io.llmlatency.okhttp.OkHttpLatency;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@Tag("okhttp")
class OpenAiSdkTest extends AdapterContract {
  OpenAiSdkTest() {
    super(Dialect.OPENAI);
  }

  @Override
  Caller connect(Caller.Settings settings) {
    OpenAIOkHttpClient.Builder builder =
        OpenAIOkHttpClient.builder()
            .baseUrl(settings.url() + "/v1")
            .apiKey(Caller.API_KEY)
            .putQueryParam("key", Caller.API_KEY)
            .timeout(settings.timeout())
            .proxy(settings.javaProxy())
            .maxRetries(settings.retries())
            .sleeper(new BackOff(settings.backOff()));
    if (settings.tls()) {
      builder.sslSocketFactory(Tls.CONTEXT.getSocketFactory()).trustManager(Tls.TRUST);
    }
    if (settings.latency() != null) {
      builder.addInterceptor(OkHttpLatency.create(settings.latency()).interceptor());
    }
    OpenAIClient client = builder.build();
    return new Caller() {
      @Override
      @SuppressWarnings("MustBeClosedChecker") // The test closes it, or means not to.
      public Answer ask(Map<String, String> headers) {
        var params = ChatCompletionCreateParams.builder().model("m").addUserMessage(PROMPT);
        headers.forEach(params::putAdditionalHeader);
        var response = client.chat().completions().createStreaming(params.build());
        return Answer.of(
            response.stream(),
            chunk -> chunk.choices().stream().findAny().flatMap(choice -> choice.delta().content()),
            response);
      }

      @Override
      public void close() {
        client.close();
      }
    };
  }

  /** Measured or not, this SDK's {@code close()} waits for the reader. The call does not. */
  @Test
  @Override
  void cancellingDoesNotWaitForABlockedReader() {
    Answer answer = open(10);
    firstToken(answer, 20);
    Task.start(answer::hasNext).blocked();
    Task<?> closing = Task.start(Executors.callable(answer::close));

    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
    server.breakOff();
    closing.failure();
  }

  @Test
  @EnabledIfSystemProperty(named = "okhttp.expected", matches = "5.*")
  void theInterceptorAloneTimesTheHandshakeOfNewAndPooledConnections() {
    for (int i = 0; i < 2; i++) {
      chat(Map.of());

      CallRecord call = fixture.answeredCall();
      assertThat(call.timeline().handshake()).isPresent();
      assertThat(call.roundTrip()).isPresent();
      assertThat(call.flags()).doesNotContain(Flag.NETWORK_PARTIAL);
    }
  }

  @Test
  void equalCallsOnTwoThreadsKeepTheirOwnRetries() {
    assertEqualCallsKeepTheirOwnRetries();
  }

  private record BackOff(Runnable action) implements Sleeper {
    @Override
    public void sleep(Duration time) {
      action.run();
    }

    @Override
    public CompletableFuture<Void> sleepAsync(Duration time) {
      return CompletableFuture.runAsync(action);
    }

    @Override
    public void close() {}
  }
}
