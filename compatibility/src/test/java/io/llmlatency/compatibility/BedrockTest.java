package io.llmlatency.compatibility;

import static io.llmlatency.compatibility.testing.Dialect.BEDROCK;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.aws.AwsLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Bedrock;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.compatibility.testing.Signatures;
import io.llmlatency.compatibility.testing.Task;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeAsyncClient;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeClient;
import software.amazon.awssdk.services.bedrockruntime.model.ConverseResponse;
import software.amazon.awssdk.services.bedrockruntime.model.ConverseStreamOutput;
import software.amazon.awssdk.services.bedrockruntime.model.ConverseStreamRequest;
import software.amazon.awssdk.services.bedrockruntime.model.ConverseStreamResponseHandler;
import software.amazon.awssdk.services.bedrockruntime.model.InvokeModelResponse;

/** What is particular to the AWS SDK. */
class BedrockTest {
  @RegisterExtension final Fixture fixture = new Fixture();
  private final AwsLatency adapter = AwsLatency.create(fixture.latency);
  private final ClientOverrideConfiguration.Builder overrides =
      ClientOverrideConfiguration.builder().addExecutionInterceptor(adapter.interceptor());
  private final ConverseStreamRequest.Builder request =
      ConverseStreamRequest.builder().modelId("m");
  private final BlockingQueue<ConverseStreamOutput> events = new LinkedBlockingQueue<>();

  @Test
  void controlHeadersAreStrippedBeforeSigning() {
    request.overrideConfiguration(
        c -> c.putHeader("x-llm-latency-scenario", "summary").putHeader("X-Other", "kept"));
    Conversation server = play();

    Signatures.assertValid(server);
    assertThat(server.isHttp2()).isTrue();
    assertThat(server.headers())
        .containsKey("X-Other")
        .doesNotContainKeys(LlmLatency.SCENARIO_HEADER, "traceparent");
    assertThat(fixture.answeredCall().request().scenario()).isEqualTo("summary");
  }

  @Test
  void aControlHeaderOfTheWholeClientIsSignedAndStays() {
    overrides.putHeader(LlmLatency.SCENARIO_HEADER, "summary");

    Signatures.assertValid(play());
    assertThat(fixture.answeredCall().request().scenario()).isEqualTo("summary");
  }

  @Test
  void aSecondInterceptorRecordsNothing() {
    overrides.addExecutionInterceptor(adapter.interceptor());
    play();

    fixture.answeredCall();
  }

  @Test
  void whatBedrockDoesNotReportOfASynchronousCallIsNetwork() {
    BedrockRuntimeClient client = syncClient();
    Task<ConverseResponse> asking =
        Task.start(() -> client.converse(converse -> converse.modelId("us.m-v1:0")));
    Conversation server = fixture.server.accept();
    fixture.at(500);
    server.reply(
        200,
        """
        {"output": {"message": {"role": "assistant", "content": [{"text": "Light"}]}},
         "stopReason": "end_turn", "usage": {"inputTokens": 7, "outputTokens": 3},
         "metrics": {"latencyMs": 420}}
        """);

    assertThat(asking.get().output().message().content().get(0).text()).isEqualTo("Light");
    Signatures.assertValid(server);
    CallRecord call = fixture.call();
    assertThat(call.request().model()).contains("us.m-v1:0");
    assertThat(call.phase(Phase.NETWORK)).contains(ofMillis(80));
    assertThat(call.phase(Phase.SERVER)).contains(ofMillis(420));
  }

  @Test
  void invokeModelIsMeasuredUnlessItEmbeds() {
    BedrockRuntimeClient client = syncClient();
    for (String model : List.of("amazon.titan-embed-text-v2:0", "meta.llama3")) {
      SdkBytes body = SdkBytes.fromUtf8String("{\"prompt\":\"Why?\",\"max_gen_len\":9}");
      Task<InvokeModelResponse> asking =
          Task.start(() -> client.invokeModel(invoke -> invoke.modelId(model).body(body)));
      Conversation server = fixture.server.accept();
      server.reply(200, "{\"generation\":\"Light\",\"stop_reason\":\"stop\"}");
      assertThat(server.body()).isEqualTo(body.asUtf8String());
      assertThat(asking.get().body().asUtf8String()).contains("Light");
    }

    CallRecord call = fixture.call();
    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.request().model()).contains("meta.llama3");
    assertThat(call.request().maxTokens()).contains(9L);
  }

  @Test
  void anAttemptWithNoResponseIsPartOfTheNextOnesClientPhase() {
    CompletableFuture<Void> done = converse();
    Conversation first = fixture.server.accept();
    fixture.at(70);
    first.breakOff();
    BEDROCK.serve(fixture.server.accept());
    done.join();

    CallRecord call = fixture.answeredCall();
    assertThat(call.request().attempt()).isEqualTo(2);
    assertThat(call.phase(Phase.CLIENT)).contains(ofMillis(70));
    assertThat(call.flags()).contains(Flag.BACK_OFF);
  }

  @Test
  void cancellingTheFutureDuringTheStreamCancelsTheCall() {
    CompletableFuture<Void> done = converse();
    Conversation server =
        fixture.server.accept().respond(200, BEDROCK.contentType()).send(BEDROCK.opening());
    Await.next(events, "an event");
    done.cancel(true);

    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
    server.awaitHangUp();
  }

  /** The SDK tells no interceptor of it. */
  @Test
  void cancellingTheFutureBeforeTheHeadersAbandonsTheCall() {
    cancelOnceSent(converse());

    assertThat(fixture.collectedCall().outcome()).isEqualTo(Outcome.ABANDONED);
  }

  @Test
  void aWrapperSeesThatCancellation() {
    CallRecorder call = fixture.latency.call("m").start();
    try (CallScope unused = call.makeCurrent()) {
      cancelOnceSent(call.endWith(converse()));
    }

    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
  }

  @Test
  void aTimeoutInTheMiddleOfAStreamIsATimeout() {
    play();
    fixture.answeredCall();
    request.overrideConfiguration(c -> c.apiCallTimeout(ofSeconds(1)));
    CompletableFuture<Void> done = converse();
    fixture.server.accept().respond(200, BEDROCK.contentType()).send(BEDROCK.opening());

    assertThat(done).failsWithin(Await.PATIENCE);
    CallRecord call = fixture.call();
    assertThat(call.outcome()).isEqualTo(Outcome.TIMEOUT);
    assertThat(call.request().timeouts().total()).contains(ofSeconds(1));
  }

  private void cancelOnceSent(CompletableFuture<Void> done) {
    Conversation server = fixture.server.accept();
    done.cancel(true);
    server.awaitHangUp();
  }

  private BedrockRuntimeClient syncClient() {
    return fixture.using(
        Bedrock.aimedAt(fixture.server.url(), BedrockRuntimeClient.builder())
            .overrideConfiguration(overrides.build())
            .build());
  }

  private CompletableFuture<Void> converse() {
    BedrockRuntimeAsyncClient client =
        fixture.using(
            Bedrock.async(fixture.server.url()).overrideConfiguration(overrides.build()).build());
    Consumer<ConverseStreamOutput> keep = events::add;
    return client.converseStream(
        request.build(), ConverseStreamResponseHandler.builder().subscriber(keep).build());
  }

  private Conversation play() {
    CompletableFuture<Void> done = converse();
    Conversation server = fixture.server.accept();
    BEDROCK.serve(server);
    done.join();
    return server;
  }
}
