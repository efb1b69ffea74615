package io.llmlatency.cli.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.cli.io.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestFileTest {
  private static final String BODY =
      "{\"model\":\"m\",\"top_p\":0.10,\"seed\":12345678901234567890,\"prompt\":\"é\"}";
  private static final String LINE =
      "{\"custom_id\":\"a\",\"method\":\"POST\",\"url\":\"/v1/completions?x=%2F\",\"body\":"
          + BODY
          + "}";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"%s", "\uFEFF%s\r\n", "\n %s \n\n"})
  void keepsTheBodyAndThePathAsWritten(String layout) throws IOException {
    ProbeRequest request = first(layout.formatted(LINE), "http://llm.test/v1/");

    assertThat(request.id()).isEqualTo("a");
    assertThat(request.url()).hasToString("http://llm.test/v1/completions?x=%2F");
    assertThat(request.body().utf8()).isEqualTo(BODY);
  }

  @Test
  void aPathCannotNameAnotherHost() throws IOException {
    assertThat(first(LINE.replace("/v1", "//other.test"), "http://llm.test").url().host())
        .isEqualTo("llm.test");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "/v1         | "http://other.test/v1 | "url" must be a path
      "body"       | "params"              | "body" must be a JSON object
      POST         | GET                   | "method" must be one that has a body
      "a"          | ["a"]                 | "custom_id" must be text
      "é"}}        | "é"}                  | not valid JSON
      {"custom_id" | custom_id             | expected a JSON object
      """)
  void namesABadLine(String good, String bad, String cause) {
    assertThatThrownBy(
            () -> first(LINE + "\n\n" + LINE.replace(good, bad) + "\n" + LINE, "http://llm.test"))
        .isInstanceOf(UserError.class)
        .hasMessageContaining("requests.jsonl:3: " + cause);
  }

  @ParameterizedTest
  @CsvSource({
    "http://llm.test/v1/completions, /v1/completions, /v1/completions",
    "http://llm.test/x/v1/responses, /v1/responses, /x/v1/responses",
    "https://x.openai.azure.com, /v1/responses, /openai/v1/responses",
    "https://x.openai.azure.com, /openai/deployments/m/completions, /openai/deployments/n/completions",
    "http://llm.test, /v1/models/m:generateContent, /v1/models/n:generateContent",
    "http://llm.test, /model/m.v1:0/converse, /model/n/converse"
  })
  void sendsToTheTargetsPathAndModel(String base, String path, String sent) throws IOException {
    ProbeRequest request = first(LINE.replace("/v1/completions", path), Target.of(base, "n"));

    assertThat(request.url().encodedPath()).isEqualTo(sent);
    assertThat(request.body().utf8()).isEqualTo(BODY.replace("\"m\"", "\"n\""));
  }

  private ProbeRequest first(String text, String base) throws IOException {
    return first(text, Target.of(base, null));
  }

  private ProbeRequest first(String text, Target target) throws IOException {
    Path file = Files.writeString(folder.resolve("requests.jsonl"), text);
    Plan plan =
        RequestFile.read(file).plan(List.of(target), 0, List.of(Load.closed(1)), Limits.of(9), 0);
    return plan.turns().get(0).batch().requests().apply(0).to(target);
  }
}
