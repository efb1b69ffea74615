package io.llmlatency.compatibility.contract;

import com.anthropic.client.AnthropicClient;
import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.core.Sleeper;
import com.anthropic.models.messages.MessageCreateParams;
import com.anthropic.models.messages.TextDelta;
import io.llmlatency.anthropic.AnthropicLatency;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Tls;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AnthropicSdkTest extends AdapterContract {
  AnthropicSdkTest() {
    super(Dialect.ANTHROPIC);
  }

  @Override
  Caller connect(Caller.Settings settings) {
    AnthropicOkHttpClient.Builder builder =
        AnthropicOkHttpClient.builder()
            .baseUrl(settings.url())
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
      builder.addInterceptor(AnthropicLatency.create(settings.latency()).interceptor());
    }
    AnthropicClient client = builder.build();
    return new Caller() {
      @Override
      @SuppressWarnings("MustBeClosedChecker") // The test closes it, or means not to.
      public Answer ask(Map<String, String> headers) {
        var params = MessageCreateParams.builder().model("m").maxTokens(9).addUserMessage(PROMPT);
        headers.forEach(params::putAdditionalHeader);
        var response = client.messages().createStreaming(params.build());
        return Answer.of(
            response.stream(),
            event ->
                event
                    .contentBlockDelta()
                    .flatMap(block -> block.delta().text())
                    .map(TextDelta::text),
            response);
      }

      @Override
      public void close() {
        client.close();
      }
    };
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
