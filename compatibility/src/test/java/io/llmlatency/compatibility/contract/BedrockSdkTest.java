package io.llmlatency.compatibility.contract;

import io.llmlatency.aws.AwsLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Bedrock;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Tls;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import javax.net.ssl.TrustManager;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.ProxyConfiguration;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeAsyncClient;
import software.amazon.awssdk.services.bedrockruntime.model.ContentBlock;
import software.amazon.awssdk.services.bedrockruntime.model.ContentBlockDeltaEvent;
import software.amazon.awssdk.services.bedrockruntime.model.ConverseStreamOutput;
import software.amazon.awssdk.services.bedrockruntime.model.ConverseStreamResponseHandler;
import software.amazon.awssdk.services.bedrockruntime.model.Message;

class BedrockSdkTest extends AdapterContract {
  BedrockSdkTest() {
    super(Dialect.BEDROCK);
  }

  /** The SDK holds on to the subscriber, so only shutdown shows that nobody else does. */
  @Override
  CallRecord droppedCall() {
    fixture.latency.close();
    return fixture.call();
  }

  @Override
  Caller connect(Caller.Settings settings) {
    BackoffStrategy backOff =
        attempt -> {
          if (attempt > 1) {
            settings.backOff().run();
          }
          return Duration.ZERO;
        };
    ClientOverrideConfiguration.Builder overrides =
        ClientOverrideConfiguration.builder()
            .apiCallAttemptTimeout(settings.timeout())
            .retryStrategy(
                AwsRetryStrategy.standardRetryStrategy().toBuilder()
                    .maxAttempts(1 + settings.retries())
                    .throttlingBackoffStrategy(backOff)
                    .build());
    if (settings.latency() != null) {
      overrides.addExecutionInterceptor(AwsLatency.create(settings.latency()).interceptor());
    }
    NettyNioAsyncHttpClient.Builder netty = Bedrock.netty();
    if (settings.tls()) {
      netty.tlsTrustManagersProvider(() -> new TrustManager[] {Tls.TRUST});
    }
    if (settings.proxy() != null) {
      netty.proxyConfiguration(
          ProxyConfiguration.builder()
              .useSystemPropertyValues(false)
              .useEnvironmentVariableValues(false)
              .scheme("http")
              .host(settings.proxy().getHostString())
              .port(settings.proxy().getPort())
              .build());
    }
    BedrockRuntimeAsyncClient client =
        Bedrock.async(settings.url())
            .httpClientBuilder(netty)
            .overrideConfiguration(overrides.build())
            .build();
    return new Caller() {
      @Override
      public Answer ask(Map<String, String> headers) throws Exception {
        return converse(client, headers);
      }

      @Override
      public void close() {
        client.close();
      }
    };
  }

  private static Answer converse(BedrockRuntimeAsyncClient client, Map<String, String> headers)
      throws Exception {
    var overrides =
        AwsRequestOverrideConfiguration.builder().putRawQueryParameter("key", Caller.API_KEY);
    headers.forEach(overrides::putHeader);
    Message question =
        Message.builder().role("user").content(ContentBlock.fromText(Caller.PROMPT)).build();
    Pull pull = new Pull();
    CompletableFuture<Void> done =
        client.converseStream(
            request ->
                request.modelId("m").messages(question).overrideConfiguration(overrides.build()),
            ConverseStreamResponseHandler.builder().subscriber(() -> pull).build());
    CompletableFuture.anyOf(pull.subscription, done).get();
    return Answer.of(
        Stream.generate(pull::take).takeWhile(ConverseStreamOutput.class::isInstance),
        event ->
            event instanceof ContentBlockDeltaEvent block
                ? Optional.of(block.delta().text())
                : Optional.empty(),
        pull::cancel);
  }

  /** Asks for one event whenever the caller does. */
  private static final class Pull implements Subscriber<ConverseStreamOutput> {
    private final CompletableFuture<Subscription> subscription = new CompletableFuture<>();
    private final BlockingQueue<Object> signals = new LinkedBlockingQueue<>();

    Object take() {
      subscription.join().request(1);
      return Await.next(signals, "an event");
    }

    void cancel() {
      subscription.join().cancel();
      onComplete();
    }

    @Override
    public void onSubscribe(Subscription given) {
      subscription.complete(given);
    }

    @Override
    public void onNext(ConverseStreamOutput event) {
      signals.add(event);
    }

    @Override
    public void onError(Throwable failure) {
      signals.add(failure);
    }

    @Override
    public void onComplete() {
      signals.add("the end");
    }
  }
}
