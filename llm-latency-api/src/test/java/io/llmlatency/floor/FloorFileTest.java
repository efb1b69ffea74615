package io.llmlatency.floor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FloorFileTest {
  private static final FloorKey KEY = FloorKey.of("llm.test:443", "m");

  private static final Floor RELEASED =
      Floor.builder()
          .overheadMillis(21.5)
          .millisPerToken(0.2)
          .millisPerTokenSquared(1.0e-4 / 3)
          .millisPerCachedToken(0.001)
          .sharedTokens(400)
          .maxTokens(4_500)
          .bytesPerToken(4.37)
          .basis(Basis.FASTEST_SEEN)
          .build();

  @TempDir Path folder;

  private Floors load(String text) throws IOException {
    return Floors.load(Files.writeString(folder.resolve("floors.json"), text.replace('\'', '"')));
  }

  @Test
  void savedFloorsLoadExactlyAndLeaveNoOtherFile() throws IOException {
    Floors floors =
        new Floors(
            Map.of(
                KEY,
                RELEASED.withPace(ofMillis(12)),
                KEY.servedBy("flex", "Together"),
                RELEASED.toBuilder()
                    .millisPerOutputTokenPerContextToken(1e-5)
                    .concurrency(2.5)
                    .basis(Basis.ALONE)
                    .responseModel("m-2026")
                    .confirmedAt(Instant.parse("2026-12-31T06:40:23.120Z"))
                    .build(),
                KEY.inScenario("faq"),
                Floor.of(ofMillis(300)),
                FloorKey.of(null, "mödel \"日本\"\n"),
                Floor.of(Duration.ZERO, 9_000)));
    Path file = Files.writeString(folder.resolve("floors.json"), "older");

    floors.save(file);

    assertThat(Floors.load(file)).isEqualTo(floors);
    assertThat(folder.toFile().list()).containsExactly("floors.json");
  }

  @Test
  void aFileOfVersionOneLoadsWhole() throws IOException {
    Floors floors =
        load(
            """
            {
              'v' : 1,
              'floors' : [ {
                'endpoint' : 'llm.test:443',
                'model' : 'm',
                'scenario' : 'faq',
                'overhead_ms' : 21.5,
                'ms_per_token' : 0.2,
                'ms_per_token_squared' : 3.3333333333333335E-5,
                'ms_per_cached_token' : 0.001,
                'shared_tokens' : 400,
                'max_tokens' : 4500,
                'bytes_per_token' : 4.37
              } ]
            }
            """);

    assertThat(floors.byKey()).isEqualTo(Map.of(KEY.inScenario("faq"), RELEASED));
    assertThat(RELEASED.pace()).isEmpty();
  }

  @Test
  void aFileOfVersionTwoLoadsWholeAndIsNotKnownToBeUnloaded() throws IOException {
    Floors floors =
        load(
            """
            {'v': 2, 'floors': [{'endpoint': 'llm.test:443', 'model': 'm', 'overhead_ms': 21.5,
              'ms_per_token': 0.2, 'ms_per_token_squared': 3.3333333333333335E-5,
              'ms_per_cached_token': 0.001, 'ms_per_output_token': 12.0,
              'ms_per_output_token_per_context_token': 0.0, 'concurrency': 0.0,
              'shared_tokens': 400, 'max_tokens': 4500, 'bytes_per_token': 4.37}]}
            """);

    assertThat(floors.find(KEY)).contains(RELEASED.withPace(ofMillis(12)));
    assertThat(RELEASED.basis().isUnloaded()).isFalse();
  }

  @Test
  void aTypedFileNeedsOnlyTheTermsThatMatter() throws IOException {
    Floors floors =
        load(
            """
 \uFEFF{'floors': [{'endpoint': 'llm.test:443', 'model': 'm', 'scenario': null,\r
   'overhead_ms': 30, 'ms_per_token': 0.5}], 'v': 1}\r
 """);

    assertThat(floors.find(KEY)).contains(Floor.of(ofMillis(30), 2_000));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                                    | expected a JSON object
          {'floors': []}                                        | "v" is missing
          {'v': 1}                                              | "floors" is missing
          {'v': 4, 'floors': []}                                | format version 4 is unknown
          {'v': 3, 'floors': [{'basis': 'idle'}]}               | "idle" is not one of
          {'v': 3, 'floors': [{'confirmed_at': '31.12.2026'}]}  | must be a time with its zone
          {'v': 1, 'floors': []} {}                             | expected nothing after
          {'v': 1, 'floors': [{'overhead_ms': 1                 | not valid JSON
          {'v': 1, 'floors': [3]}                               | each floor must be an object
          {'v': 1, 'floors': [{'model': 'm'}]}                  | must not be zero at every size
          {'v': 1, 'floors': [{'overhead': 1}]}                 | "overhead" is not one of
          {'v': 1, 'floors': [{'overhead_ms': '1,5'}]}          | "overhead_ms" must be a number
          {'v': 1, 'floors': [{'ms_per_token': -1}]}            | "ms_per_token" must be a number
          {'v': 1, 'floors': [{'ms_per_token': 1e999}]}         | "ms_per_token" must be a number
          {'v': 1, 'floors': [{'max_tokens': 0}]}               | "max_tokens" must be positive
          {'v': 1, 'floors': [{'max_tokens': 1.5}]}             | "max_tokens" must be a whole
          {'v': 1, 'floors': [{'model': 'a', 'model': 'b'}]}    | "model" is given twice
          {'v': 1, 'floors': [{'endpoint': 'http://a:1'}]}      | must be host:port
          {'v': 1, 'floors': [{'overhead_ms': 1}, {'overhead_ms': 2}]} | a second floor
          """)
  void aBadFileIsRefusedWithItsLineAndCause(String text, String cause) {
    assertThatThrownBy(() -> load("\n" + text))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("floors.json:2: ")
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'v': '3', 'floors': []}          | "v" must be a number, without quotes
          {'floors': [{'max_tokens': '9'}]} | "max_tokens" must be a number, without quotes
          {'floors': [{'max_tokens': NaN}]} | not valid JSON: a number must be finite
          {'floors': [{'max_tokens': +9}]}  | not valid JSON: a number must be written like 12 or 0.5
          {'floors': [{'max_tokens': 09}]}  | not valid JSON: a number must be written like 12 or 0.5
          {'v': 3, /* typed */ 'floors': []} | not valid JSON: comments are not allowed
          {'v': 3 'floors': []}             | not valid JSON: expected a comma
          {'v': 3, 'floors': [],}           | not valid JSON: expected a name in double quotes
          {v: 3}                            | not valid JSON: expected a name in double quotes
          {'v': 3, 'floors': [              | not valid JSON: the file ends before its closing brace
          {'v': 3, 'flo                     | not valid JSON: the file ends before its closing brace
          {'v'= 3}                          | not valid JSON near column 6
          {'v': 3, 'floors': []} saved      | expected nothing after the closing brace
          endpoint,model,overhead_ms        | not a floor file: expected a JSON object
          [{'overhead_ms': 1}]              | not a floor file: expected a JSON object
          {'v': 2, 'id': 'a', 'end_ms': 7}  | not a floor file: "id" is not one of [v, floors]
          """)
  void aMistakeIsNamedInTheUsersTerms(String text, String cause) {
    assertThatThrownBy(() -> load(text))
        .isInstanceOf(IOException.class)
        .hasMessage(folder.resolve("floors.json") + ":1: " + cause);
  }

  @Test
  void aFileInAnotherEncodingIsRefusedAsSuch() throws IOException {
    String text = "{\"v\": 3, \"floors\": [{\"model\": \"mödel\", \"overhead_ms\": 1}]}";
    Path file = Files.writeString(folder.resolve("floors.json"), text, ISO_8859_1);

    assertThatThrownBy(() -> Floors.load(file)).hasMessageEndingWith("the file must be in UTF-8");
  }

  @Test
  void aFileOverTheLimitIsRefused() {
    assertThatThrownBy(() -> load(" ".repeat(5 << 20))).hasMessageContaining("at most 4 MiB");
  }

  @Test
  void aBadDeclarationIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Floor.of(ofMillis(1), 0))
        .withMessageContaining("tokensPerSecond");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Floor.of(ofMillis(-1), 10))
        .withMessageContaining("overhead");
  }
}
