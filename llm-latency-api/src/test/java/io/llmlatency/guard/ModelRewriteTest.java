package io.llmlatency.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelRewriteTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /v1/chat/completions | {"model":"large"} | /v1/chat/completions | {"model":"a/b"}
          /v1/messages | { "a": {"model": "x"}, "model" : "l\\u00e4rge" } | /v1/messages | { "a": {"model": "x"}, "model" : "a/b" }
          /openai/deployments/large/chat/completions | {"model":"large"} | /openai/deployments/a%2Fb/chat/completions | {"model":"a/b"}
          /v1beta/models/large:generateContent | { "contents": [] } | /v1beta/models/a%2Fb:generateContent | { "contents": [] }
          /v1/endpoints/openapi/chat/completions | {"model":"large"} | /v1/endpoints/openapi/chat/completions | {"model":"a/b"}
          /models/chat/completions | {"model":"large"} | /models/chat/completions | {"model":"a/b"}
          """)
  void theModelIsReplacedWhereverTheApiNamesIt(
      String path, String body, String newPath, String newBody) {
    ModelRewrite rewrite = ModelRewrite.of(path, body.getBytes(UTF_8), "a/b").orElseThrow();

    assertThat(rewrite.path()).isEqualTo(newPath);
    assertThat(rewrite.body()).asString(UTF_8).isEqualTo(newBody);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /v1beta/openai/chat/completions | {"model":"m","extra_body":{"google":{"cached_content":"c"}}}
          /v1beta/tunedModels/mine:generateContent | {"contents":[]}
          /hf-inference/models/team/m/v1/chat/completions | {"model":"m"}
          /model/m/invoke | {"model":"m"}
          /v1/chat/completions | {"model":"m",
          """)
  void aRequestThatAnotherNameWouldNotDivertHasNoRewrite(String path, String body) {
    assertThat(ModelRewrite.of(path, body.getBytes(UTF_8), "a/b")).isEmpty();
  }
}
