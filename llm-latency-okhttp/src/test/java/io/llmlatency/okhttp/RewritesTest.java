package io.llmlatency.okhttp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import okhttp3.Request;
import okhttp3.RequestBody;
import okio.Buffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RewritesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /v1/chat/completions | {"model":"large"} | /v1/chat/completions | {"model":"a/b"}
          /v1/messages | { "a": {"model": "x"}, "model" : "l\\u00e4rge" } | /v1/messages | { "a": {"model": "x"}, "model" : "a/b" }
          /openai/deployments/large/chat/completions | {"model":"large"} | /openai/deployments/a%2Fb/chat/completions | {"model":"a/b"}
          /v1beta/models/large:generateContent | { "contents": [] } | /v1beta/models/a%2Fb:generateContent | { "contents": [] }
          """)
  void theModelIsReplacedWhereverTheApiNamesIt(
      String path, String body, String newPath, String newBody) throws IOException {
    Request request =
        new Request.Builder()
            .url("http://127.0.0.1" + path)
            .post(RequestBody.create(body, OkHttpFixture.JSON))
            .build();

    Request diverted = Rewrites.withModel(request, "a/b");

    Buffer written = new Buffer();
    diverted.body().writeTo(written);
    assertThat(diverted.url().encodedPath()).isEqualTo(newPath);
    assertThat(written.readUtf8()).isEqualTo(newBody);
  }
}
