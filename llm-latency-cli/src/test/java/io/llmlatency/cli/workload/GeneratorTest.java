package io.llmlatency.cli.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No request here is sent. */
class GeneratorTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      http://llm.test,                             ,          /v1/chat/completions
      http://llm.test/v1/,                         ,          /v1/chat/completions
      http://llm.test/openai,                      ,          /openai/v1/chat/completions
      http://llm.test/v1beta/openai/,              ,          /v1beta/openai/chat/completions
      http://llm.test/x/chat/completions,          ,          /x/chat/completions
      http://llm.test/openai/deployments/d?v=1,    ,          /openai/deployments/m/chat/completions?v=1
      http://llm.test/v1/a/g/azure-openai/r/d,     ,          /v1/a/g/azure-openai/r/m/chat/completions
      https://x.api.cognitive.microsoft.com,       ,          /openai/v1/chat/completions
      http://llm.test/v1/responses,                ,          /v1/responses
      http://llm.test/v1/completions,              ,          /v1/completions
      http://llm.test,                             RESPONSES, /v1/responses
      https://x.openai.azure.com,                  ,          /openai/v1/chat/completions
      https://x.services.ai.azure.com/,            RESPONSES, /openai/v1/responses
      http://llm.test:11434/v1,                    ,          /v1/chat/completions
      http://llm.test:11434,                       ,          /api/chat
      http://llm.test/v1,                          OLLAMA,    /api/chat
      http://llm.test/api/,                        OLLAMA,    /api/chat
      http://llm.test/v1,                          ANTHROPIC, /v1/messages
      http://llm.test/v1/messages,                 ,          /v1/messages
      https://api.anthropic.com,                   ,          /v1/messages
      https://generativelanguage.googleapis.com,   ,          /v1beta/models/m:streamGenerateContent?alt=sse
      http://llm.test/v1/,                         GEMINI,    /v1/models/m:streamGenerateContent?alt=sse
      http://llm.test/v1/models/x:generateContent, ,          /v1/models/m:streamGenerateContent?alt=sse
      """)
  void findsThePathFromAnyBaseUrl(String base, Api api, String path) throws IOException {
    HttpUrl url = HttpUrl.get(base);

    assertThat(requests(base, api == null ? Api.of(url) : api, 0, "{}", 1).get(0).url())
        .isEqualTo(url.resolve(path));
  }

  @ParameterizedTest
  @CsvSource({
    "http://llm.test, OPENAI, /max_tokens, Authorization",
    "https://api.openai.com, OPENAI, /max_completion_tokens, Authorization",
    "https://x.cognitiveservices.azure.com, OPENAI, /max_completion_tokens, Authorization",
    "https://x.services.ai.azure.com, OPENAI, /max_completion_tokens, Authorization",
    "http://llm.test, RESPONSES, /max_output_tokens, Authorization",
    "http://llm.test, COMPLETIONS, /max_tokens, Authorization",
    "http://llm.test, ANTHROPIC, /max_tokens, x-api-key",
    "http://llm.test/openai-gateway, ANTHROPIC, /max_tokens, x-api-key",
    "http://llm.test/openai-gateway, GEMINI, /generationConfig/maxOutputTokens, x-goog-api-key",
    "http://llm.test, GEMINI, /generationConfig/maxOutputTokens, x-goog-api-key",
    "http://llm.test, OLLAMA, /options/num_predict, Authorization"
  })
  void capsTheAnswerAndSendsTheKeyAsEachApiExpects(
      String base, Api api, String cap, String keyHeader) throws IOException {
    ProbeRequest request = requests(base, api, 0, "{}", 1).get(0);

    assertThat(body(request).at(cap).asInt()).isEqualTo(64);
    assertThat(Api.of(request.url()).headers("dummy").get(keyHeader)).endsWith("dummy");
  }

  @ParameterizedTest
  @CsvSource({"https://x.services.ai.azure.com, Ministral-3B", "https://api.mistral.ai, m"})
  void mistralGetsOnlyTheFieldsThatItKnows(String base, String model) {
    JsonNode body =
        Api.OPENAI.body(BaseUrl.parse(base), new Api.Question(model, "", "Why?", 9, true));

    assertThat(body.fieldNames())
        .toIterable()
        .containsOnly("model", "stream", "messages", "max_tokens");
  }

  @ParameterizedTest
  @CsvSource({
    "/v1/publishers/anthropic/models/m:streamRawPredict",
    "/model/m/converse-stream",
    "/model/m/invoke/",
    "/v2/chat"
  })
  void refusesAnApiWhoseRequestsItCannotWrite(String path) {
    assertThatThrownBy(() -> BaseUrl.parse("http://llm.test" + path))
        .hasMessageContaining("not supported");
  }

  @Test
  void promptsDifferRightAfterTheSharedPrefixAndRepeatWithTheSeed() throws IOException {
    List<ProbeRequest> requests = requests("http://llm.test", Api.OPENAI, 100, "{}", 200);
    List<String> prompts = new ArrayList<>();
    for (ProbeRequest request : requests) {
      prompts.add(body(request).at("/messages/0/content").asText());
    }

    assertThat(prompts)
        .allSatisfy(
            prompt ->
                assertThat(prompt)
                    .startsWith(prompts.get(0).substring(0, 400))
                    .hasSizeBetween(795, 805));
    assertThat(prompts).extracting(prompt -> prompt.substring(400, 424)).doesNotHaveDuplicates();
    assertThat(requests("http://llm.test", Api.OPENAI, 100, "{}", 200)).isEqualTo(requests);
  }

  @Test
  void mergesExtraFields() throws IOException {
    JsonNode body =
        body(
            requests(
                    "http://llm.test",
                    Api.OLLAMA,
                    0,
                    "{\"options\":{\"seed\":1},\"stream\":null,\"new\":{\"x\":null}}",
                    1)
                .get(0));

    assertThat(body.get("options")).isEqualTo(JSON.readTree("{\"num_predict\":64,\"seed\":1}"));
    assertThat(body.has("stream")).isFalse();
    assertThat(body.get("new")).isEmpty();
  }

  @Test
  void asksAnthropicToCacheTheSharedPrefix() throws IOException {
    JsonNode blocks =
        body(requests("http://llm.test", Api.ANTHROPIC, 100, "{}", 1).get(0))
            .at("/messages/0/content");

    assertThat(blocks.at("/0/text").asText()).hasSize(400);
    assertThat(blocks.findValues("cache_control")).containsExactly(blocks.at("/0/cache_control"));
  }

  @Test
  void spreadsSizesEvenlyAroundTheTypicalOne() {
    Batch batch =
        new Generator(7)
            .step(
                new CallShape(200, 0, 100, true),
                new Generator.Spread(0.5, 0.1),
                Load.closed(1),
                Limits.of(5_000));

    var prompts = templates(batch).mapToInt(RequestTemplate::promptTokens).summaryStatistics();
    var answers = templates(batch).mapToInt(RequestTemplate::maxTokens).summaryStatistics();
    assertThat(List.of(prompts.getMin(), prompts.getMax(), answers.getMin(), answers.getMax()))
        .containsExactly(100, 300, 90, 110);
    assertThat(prompts.getAverage()).isCloseTo(200, within(3.0));
  }

  @Test
  void calibratesEveryPromptSizeWithEveryAnswerLength() {
    Batch batch = new Generator(7).calibration(List.of(50, 200, 800), 128, true);

    assertThat(batch.concurrency()).isOne();
    assertThat(templates(batch).map(RequestTemplate::maxTokens)).containsOnly(32, 64, 128);
    assertThat(
            templates(batch).map(call -> List.of(call.promptTokens(), call.maxTokens())).distinct())
        .hasSize(9);
  }

  @Test
  void arrivalsArePoisson() {
    Batch batch =
        new Generator(1)
            .step(
                new CallShape(200, 0, 64, true),
                Generator.Spread.NONE,
                Load.open(50),
                Limits.of(20_000));
    long[] due = IntStream.range(0, batch.size()).mapToLong(batch.dueNanos()).toArray();

    long longerThanTheMean =
        IntStream.range(1, due.length).filter(i -> due[i] - due[i - 1] > 20e6).count();
    assertThat(due).isSorted();
    assertThat(due[due.length - 1] / 1e9).isCloseTo(400, within(0.5));
    assertThat(longerThanTheMean / 20_000.0).isCloseTo(Math.exp(-1), within(0.01));
  }

  private static List<ProbeRequest> requests(
      String base, Api api, int shared, String extra, int count) throws IOException {
    Target target =
        new Target(
            null,
            BaseUrl.parse(base),
            api,
            "m",
            (ObjectNode) JSON.readTree(extra),
            Credentials.NONE,
            false);
    Batch batch =
        new Generator(7)
            .step(
                new CallShape(200, shared, 64, true),
                Generator.Spread.NONE,
                Load.closed(1),
                Limits.of(count));
    return templates(batch).map(request -> request.to(target)).toList();
  }

  private static Stream<RequestTemplate> templates(Batch batch) {
    return IntStream.range(0, batch.size()).mapToObj(batch.requests());
  }

  private static JsonNode body(ProbeRequest request) throws IOException {
    return JSON.readTree(request.body().utf8());
  }
}
