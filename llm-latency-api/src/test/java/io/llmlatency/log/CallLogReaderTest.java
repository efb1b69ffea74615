package io.llmlatency.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Outcome;
import io.llmlatency.floor.FloorKey;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CallLogReaderTest {
  private static final String CALL =
      "{\"v\":1,\"id\":\"é\",\"started_at\":\"2026-01-01T00:00:00Z\",\"outcome\":\"ok\",\"gaps_ms\":[[1.5,2]],\"streamed\":true,\"end_ms\":12.5}";

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  @Test
  void oneLineIsParsedAsInALog() throws IOException {
    assertThat(CallLogFormat.parse(CALL.getBytes(UTF_8))).isEqualTo(read(CALL).get(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{}", "secret"})
  void oneLineThatIsNoCallIsRefusedWithoutAQuote(String line) {
    assertThatThrownBy(() -> CallLogFormat.parse(line.getBytes(UTF_8)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("the line is not a call")
        .hasNoCause();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void aFloorFileIsNotTakenForATornLog(String lineBreak) {
    String floors = String.join(lineBreak, "{", "  \"v\" : 3,", "  \"floors\" : [ ]", "}");

    assertThatThrownBy(() -> read(floors))
        .isInstanceOf(BadLineException.class)
        .hasMessageStartingWith(file() + ": not a call log");
    assertThat(warnings).isEmpty();
  }

  @Test
  void needsOnlyFourFields() throws IOException {
    Evidence call =
        read("{\"v\":1,\"started_at\":\"2026-01-01T01:00:00+01:00\",\"outcome\":\"timeout\",\"end_ms\":7}")
            .get(0);

    assertThat(call.request().startedAt()).isEqualTo("2026-01-01T00:00:00Z");
    assertThat(call.request().streamed()).isFalse();
    assertThat(call.reply().outcome()).isEqualTo(Outcome.TIMEOUT);
    assertThat(call.timeline().end()).isEqualTo(ofMillis(7));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-01-01 00:00:00+00:00",
        "2026-01-01T05:30:00.000+0530",
        "2025-12-31t23:00:00-01",
        "2026-01-01T00:00:00z"
      })
  void readsTimesAsOtherProgramsWriteThem(String time) throws IOException {
    assertThat(read(CALL.replace("2026-01-01T00:00:00Z", time))).isEqualTo(read(CALL));
  }

  @ParameterizedTest
  @CsvSource({
    "gpu pool 1, gpu pool 1",
    "http://llm.test:8000/v1, llm.test:8000",
    "https://me:secret@llm.test, llm.test:443",
    "https://me:se/cret@llm.test, llm.test",
    "unix:///run/llm.sock, /run/llm.sock"
  })
  void takesAnyEndpointButKeepsNoUrl(String logged, String endpoint) throws IOException {
    Evidence call = read(CALL.replace("{", "{\"endpoint\":\"" + logged + "\",")).get(0);

    assertThat(FloorKey.of(call.request()).endpoint()).isEqualTo(endpoint);
  }

  @Test
  void takesACallWithAFirstTokenAsStreamed() throws IOException {
    assertThat(
            read(CALL.replace("\"streamed\":true", "\"first_token_ms\":3"))
                .get(0)
                .request()
                .streamed())
        .isTrue();
  }

  @Test
  void skipsUnknownFieldsAndFlagsAndNulls() throws IOException {
    String later =
        CALL.replace("{", "{\"new\":{\"end_ms\":[1]},\"model\":null,\"flags\":[\"new\"],");

    assertThat(read(later)).isEqualTo(read(CALL));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s\n%s",
        "%s\r\n%s\r\n",
        "\uFEFF%s\n%s\n",
        "\uFEFF\r\n%s\n\n \t\n  %s \n\n",
        "\uFEFF%s\n\uFEFF%s\n"
      })
  void readsAFileAsEditorsSaveIt(String layout) throws IOException {
    assertThat(read(layout.formatted(CALL, CALL))).hasSize(2).containsOnly(read(CALL).get(0));
    assertThat(warnings).isEmpty();
  }

  @Test
  void skipsALastLineThatIsCutAtAnyByte() throws IOException {
    byte[] whole = (CALL + "\n" + CALL).getBytes(UTF_8);
    for (int length = whole.length / 2 + 2; length < whole.length; length++) {
      warnings.clear();

      assertThat(read(Arrays.copyOf(whole, length))).hasSize(1);
      assertThat(warnings)
          .containsExactly(file() + ":2: the last line is half-written, and was skipped");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      12.5}        | 12.5]        | not a whole JSON object in UTF-8
      12.5         | -1           | "end_ms" must be a number of milliseconds, from zero to a year
      12.5         | "12.5"       | "end_ms" must be a number, without quotes
      12.5         | NaN          | "end_ms" must be a number of milliseconds, from zero to a year
      12.5}        | 12.5}{}      | expected one call on the line
      end_ms       | end          | "end_ms" is missing
      "v":1        | "v":2        | format version 2 is unknown; this release reads 1
      "ok"         | "fine"       | "outcome" must be one of [abandoned, cancelled, error, ok, timeout, truncated]
      00Z          | 00           | "started_at" must be a time with its zone, such as 2026-12-31T06:40:23.120Z
      2026         | +999999      | "started_at" must be a time from 1970 to 2199
      [[1.5,2]]    | [1.5]        | "gaps_ms" must be a list of [milliseconds, count] pairs
      {"v"         | [{"v"        | expected a JSON object on each line
      """)
  void namesABadLineAndCanGoOn(String good, String bad, String cause) throws IOException {
    Files.writeString(file(), CALL + "\n\n" + CALL.replace(good, bad) + "\n" + CALL + "\n");

    try (CallLogReader reader = CallLogReader.open(file(), warnings::add)) {
      assertThat(reader.next()).isPresent();
      assertThatThrownBy(reader::next)
          .isInstanceOf(BadLineException.class)
          .hasMessage(file() + ":3: " + cause);
      assertThat(reader.next()).isPresent();
      assertThat(reader.next()).isEmpty();
    }
  }

  @Test
  void refusesAnotherEncodingByName() {
    assertThatThrownBy(() -> read((CALL + "\n").getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessage(file() + ":1: not a whole JSON object in UTF-8");
  }

  @Test
  void readsLongLinesUpToALimit() throws IOException {
    String padded = " ".repeat((1 << 20) - CALL.getBytes(UTF_8).length) + CALL + "\n";

    assertThat(read((CALL + "\n").repeat(1_000) + padded + padded)).hasSize(1_002);
    assertThatThrownBy(() -> read(CALL + "\n " + padded))
        .hasMessage(file() + ":2: the line is longer than 1 MiB");
  }

  @Test
  void goesOnAfterAnOverlongLine() throws IOException {
    Files.writeString(file(), "x".repeat(5 << 20) + "\n" + CALL + "\n[]\n");

    try (CallLogReader reader = CallLogReader.open(file(), warnings::add)) {
      assertThatThrownBy(reader::next).isInstanceOf(BadLineException.class);
      assertThat(reader.next()).isPresent();
      assertThatThrownBy(reader::next).hasMessageStartingWith(file() + ":3: ");
    }
  }

  /** The writer ends a torn line when it restarts, but another process just appends its own. */
  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", ""})
  void skipsALineInMidFileThatIsCutAtAnyByte(String lineBreak) throws IOException {
    byte[] call = CALL.getBytes(UTF_8);
    for (int length = 1; length < call.length; length++) {
      warnings.clear();
      ByteArrayOutputStream log = new ByteArrayOutputStream();
      log.writeBytes((CALL + "\n").getBytes(UTF_8));
      log.write(call, 0, length);
      log.writeBytes((lineBreak + CALL + "\n").getBytes(UTF_8));

      assertThat(read(log.toByteArray())).hasSize(2);
      assertThat(warnings)
          .containsExactly(file() + ":2: the line is half-written, and was skipped");
    }
  }

  private Path file() {
    return folder.resolve("calls.jsonl");
  }

  private List<Evidence> read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private List<Evidence> read(byte[] bytes) throws IOException {
    List<Evidence> calls = new ArrayList<>();
    try (CallLogReader reader = CallLogReader.open(Files.write(file(), bytes), warnings::add)) {
      for (var call = reader.next(); call.isPresent(); call = reader.next()) {
        calls.add(call.get());
      }
    }
    return calls;
  }
}
