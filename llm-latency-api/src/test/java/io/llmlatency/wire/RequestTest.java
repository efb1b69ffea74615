package io.llmlatency.wire;

import static io.llmlatency.wire.Playback.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RequestTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /v1/chat/completions | {'model':'m','max_completion_tokens':9,'max_tokens':1} | openai | m | false
          /v1/completions | {'model':'a\\/b','max_tokens':9,'stream':true} | openai | a/b | true
          /openai/deployments/d/chat/completions | {'model':'x','max_tokens':9} | azure.ai.openai | d | false
          /responses | {'model':'m','max_output_tokens':9,'stream':true} | openai | m | true
          /anthropic/v1/messages | {'model':'m','max_tokens':9} | anthropic | m | false
          /v1/publishers/anthropic/models/c@1:streamRawPredict | {'max_tokens':9} | gcp.vertex_ai | c@1 | true
          /v1beta/models/g:generateContent | {'generationConfig':{'maxOutputTokens':9}} | gcp.gemini | g | false
          /v1beta/tunedModels/g:generateContent | {'generationConfig':{'maxOutputTokens':9}} | gcp.gemini | g | false
          /v1/publishers/google/models/g%3AstreamGenerateContent | {'generation_config':{'max_output_tokens':9}} | gcp.vertex_ai | g | true
          /model/a.b-v1%3A0/converse-stream | {'inferenceConfig':{'maxTokens':9}} | aws.bedrock | a.b-v1:0 | true
          /model/arn:x:custom-model/a+b%/converse | {'inferenceConfig':{'maxTokens':9}} | aws.bedrock | arn:x:custom-model/a+b% | false
          /model/meta.llama3/invoke | {'prompt':'p','max_gen_len':9} | aws.bedrock | meta.llama3 | false
          /v2/chat | {'model':'m','max_tokens':9,'stream':true} | cohere | m | true
          /api/chat | {'model':'m','messages':[],'options':{'num_predict':9}} | ollama | m | true
          /api/generate | {'model':'m','prompt':'p','options':{'num_predict':9},'stream':false} | ollama | m | false
          """)
  void describesTheRequest(
      String path, String body, String provider, String model, boolean streamed) {
    CallRequest request = describe(FakeRequest.of(path, json(body)));

    assertThat(request.provider()).contains(provider);
    assertThat(request.model()).contains(model);
    assertThat(request.streamed()).isEqualTo(streamed);
    assertThat(request.maxTokens()).contains(9L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /v1/chat/completions | 'reasoning_effort':'low' | true
          /v1/chat/completions | 'reasoning_effort':'none' | false
          /v1/responses | 'reasoning':{'effort':'high'} | true
          /v1/messages | 'thinking':{'type':'adaptive'} | true
          /v1/messages | 'thinking':{'type':'disabled'} | false
          /models/g:generateContent | 'generationConfig':{'thinkingConfig':{'thinkingBudget':-1}} | true
          /models/g:generateContent | 'generationConfig':{'thinkingConfig':{'thinkingBudget':0}} | false
          /model/m/converse | 'additionalModelRequestFields':{'thinking':{'type':'enabled'}} | true
          /api/chat | 'think':true | true
          /api/chat | 'think':false | false
          """)
  void notesWhetherItAsksForReasoning(String path, String setting, boolean asks) {
    String body = json("{'model':'m','messages':[]," + setting + "}");

    assertThat(describe(FakeRequest.of(path, body)).asksForReasoning()).isEqualTo(asks);
  }

  @ParameterizedTest
  @CsvSource({
    "API.Mistral.ai, mistral",
    "openrouter.ai, openrouter",
    "api.x.ai, x_ai",
    "netflix.ai, openai",
    "team.openai.azure.com, azure.ai.openai",
    "us-east5-aiplatform.googleapis.com, gcp.vertex_ai",
    "bedrock-runtime.eu-west-1.amazonaws.com, aws.bedrock",
    "lb.eu-west-1.elb.amazonaws.com, openai"
  })
  void hostNamesTheProvider(String host, String provider) {
    FakeRequest chat = FakeRequest.chat();

    assertThat(describe(new FakeRequest(host, chat.path(), chat.body(), Map.of())).provider())
        .contains(provider);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /v1/embeddings | {'model':'m'}
          /v1/messages/count_tokens | {'model':'m'}
          /v1/publishers/anthropic/models/count-tokens:rawPredict | {'model':'m'}
          /v1/messages | {'to':'+1555','text':'Hello'}
          /surveys/7/responses | {'stars':5}
          /v1/responses | {'model':'m','background':true}
          /v1beta/models/g:countTokens | {}
          /model/amazon.titan-embed-text-v2/invoke | {'inputText':'a'}
          /model/arn%3Ax%3Aapplication-inference-profile%2Fp/invoke | {'inputText':'a'}
          /api/chat | {'text':'Hello'}
          /api/chat | text=Hello
          /api/generate | --boundary
          /api/generate | %PDF-1.7
          """)
  void otherTrafficIsNotRecorded(String path, String body) {
    HttpRecorder http = new Rig().latency.http();

    assertThat(http.start(FakeRequest.of(path, json(body)), http.captureOrigin())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "LLM.test, false",
    "*.test:443, false",
    "llm.test/v1/, false",
    "/v1/**, false",
    "/*/completions, false",
    "llm.test:80, true",
    "test, true",
    "other.test/v1, true",
    "/v1/ch, true",
    "/chat, true"
  })
  void aHostOrAPathCanBeExcluded(String pattern, boolean measured) {
    HttpRecorder http = LlmLatency.builder().exclude(pattern).build().http();

    assertThat(http.describe(FakeRequest.chat()).isPresent()).isEqualTo(measured);
    assertThat(http.start(FakeRequest.chat()).isPresent()).isEqualTo(measured);
  }

  @Test
  void aRequestThatMayBeNoCallIsNotCountedAsInFlight() {
    Rig rig = new Rig();
    HttpExchange search = rig.send(FakeRequest.of("/search/completions", json("{'prompt':'red'}")));

    rig.send(FakeRequest.chat()).closed();
    search.closed();

    assertThat(rig.onlyCall().request().inFlightAtStart()).contains(0);
  }

  @Test
  void byteOrderMarkChangesNothingAndMalformedJsonIsStillACall() {
    String path = Playback.CHAT;

    assertThat(describe(FakeRequest.of(path, json("\uFEFF {'model':'m'}"))).model()).contains("m");
    assertThat(describe(FakeRequest.of(path, json("{'model':"))).model()).isEmpty();
  }

  static Stream<String> largeValues() {
    return Stream.of(
        "'" + "wört\\n\\'\\u00e9".repeat(500_000) + "'",
        "[" + "{'role':'user','content':'Hello'},".repeat(200_000) + "{}]",
        "[" + ("{'content':['" + "x".repeat(5_000) + "']},").repeat(1_500) + "{}]",
        "{" + ("'a':{" + "'b':0.5,".repeat(1_000) + "'c':1},").repeat(1_000) + "'d':1}",
        " ".repeat(8_000_000) + "1");
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("largeValues")
  void settingsAfterALargeValueAreReadWithoutCopyingIt(String value) {
    byte[] body =
        json("{'messages':" + value + ",'model':'late','reasoning':{'effort':'low'}}")
            .getBytes(UTF_8);
    describe(FakeRequest.chat()); // Loads the classes.
    Rig rig = new Rig();
    HttpExchange exchange = rig.start(FakeRequest.of(Playback.CHAT, null));
    ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = thread.getCurrentThreadAllocatedBytes();

    BodySink sink = exchange.requestBodySink().orElseThrow();
    for (int from = 0; from < body.length; from += 8_191) {
      sink.write(body, from, Math.min(8_191, body.length - from));
    }
    exchange.requestSent(body.length);

    assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(body.length / 4);
    exchange.closed();
    assertThat(rig.onlyCall().request().model()).contains("late");
    assertThat(rig.onlyCall().request().asksForReasoning()).isTrue();
    assertThat(rig.onlyCall().request().bytes()).contains((long) body.length);
  }

  @Test
  void compressedBodyIsStillACall() {
    FakeRequest gzip =
        FakeRequest.of(Playback.CHAT, "\u001f").withHeader("Content-Encoding", "gzip");

    assertThat(describe(gzip).model()).isEmpty();
  }

  @Test
  void uploadThatFailsAfterShowingOtherContentIsNotRecorded() {
    Rig rig = new Rig();
    HttpExchange exchange = rig.start(FakeRequest.of("/api/generate", null));

    exchange.requestBodySink().orElseThrow().write("--boundary".getBytes(UTF_8));
    exchange.failed(new IOException());

    assertThat(rig.calls).isEmpty();
  }

  private static CallRequest describe(FakeRequest request) {
    Rig rig = new Rig();
    rig.send(request).closed();
    return rig.onlyCall().request();
  }
}
