package io.llmlatency.cli;

import static io.llmlatency.cli.LoggedCalls.call;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How {@code report} treats the files that it is given. */
class FilesTest {
  @TempDir Path folder;
  private Path log;
  private Path out;

  @BeforeEach
  void writeLog() throws IOException {
    log = LoggedCalls.write(folder.resolve("calls.jsonl"), 3, i -> call(4 - 2 * i, 0));
    out = folder.resolve("out.jsonl");
  }

  @Test
  void rewritesLineForLineAndFileAfterFile() throws IOException {
    Path other = LoggedCalls.write(folder.resolve("other.jsonl"), 2, i -> call(1 + 2 * i, 0));

    assertThat(Cli.run("report", log, other, "--log", out).status()).isZero();

    assertThat(Cli.ids(out)).containsExactly("c4", "c2", "c0", "c1", "c3");
    assertThat(Cli.lines(out).get(0).at("/phases_ms/prefill").asDouble()).isEqualTo(50);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--log", "--json", "--html", "--csv", "--save-floors"})
  void neverWritesOverAnInput(String option) throws IOException {
    String before = Files.readString(log);

    for (Path name :
        List.of(
            log,
            Files.createSymbolicLink(folder.resolve("soft"), log),
            Files.createLink(folder.resolve("hard"), log))) {
      Cli run = Cli.run("report", log, option, name);

      assertThat(run.status()).isEqualTo(2);
      assertThat(run.err()).contains("is also an input");
    }
    assertThat(log).hasContent(before);
  }

  @Test
  void aBadLineIsNamedAndLeavesTheOutputAsItWas() throws IOException {
    Files.writeString(log, "{\"v\":1,,\n" + call(9, 0) + "\n", StandardOpenOption.APPEND);
    Files.writeString(out, "kept");

    Cli run = Cli.run("report", log, "--log", out);

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).startsWith("llm-latency: " + log + ":4: ").hasLineCount(1);
    assertThat(out).hasContent("kept");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("calls.jsonl", "out.jsonl");
    assertThat(Cli.run("report", log, "--skip-bad-lines").out()).contains("4 calls");
  }

  @Test
  void aLogThatTwoPatternsNameIsReadOnce() {
    Cli twice = Cli.run("report", log, folder.resolve(".").resolve(log.getFileName()));

    assertThat(twice.out()).isEqualTo(Cli.run("report", log).out()).contains("3 calls");
  }

  @Test
  void aHalfWrittenLastLineIsOnlyAWarning() throws IOException {
    Files.writeString(log, "{\"v\":1,", StandardOpenOption.APPEND);

    Cli run = Cli.run("report", log);

    assertThat(run.status()).isZero();
    assertThat(run.err()).contains(log + ":4: the last line is half-written");
  }

  @Test
  void aBadFloorFileIsNamedOnceWithItsLine() throws IOException {
    Files.writeString(out, "\n[]");

    assertThat(Cli.run("report", log, "--floors", out).err())
        .startsWith("llm-latency: cannot read " + out + ":2: ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--log", "--json", "--html", "--csv", "--save-floors"})
  void aForgottenOutputNameCostsNoLog(String option) throws IOException {
    byte[] calls = ("damaged\n" + call(9, 0) + "\n").getBytes(UTF_8);

    for (byte[] content : List.of(calls, gzip(calls), new byte[0])) {
      Cli run = Cli.run("report", option, Files.write(out, content), log);

      assertThat(run.status()).isEqualTo(2);
      assertThat(run.err()).contains(out + " is a call log");
      assertThat(out).hasBinaryContent(content);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"--log", "--json", "--html"})
  void replacesItsOwnEarlierOutput(String option) {
    assertThat(Cli.run("report", option, out, log).status()).isZero();
    assertThat(Cli.run("report", option, out, log).status()).isZero();
  }

  @Test
  void writesACsvInWhichNamesStayText() throws IOException {
    LoggedCalls.write(log, 1, i -> call(0, 9).put("id", "=1+1").put("model", " @a,\"b\"\n"));

    Cli.run("report", log, "--csv", out);

    List<String> rows = Files.readAllLines(out);
    assertThat(rows).hasSize(2);
    assertThat(rows.get(0))
        .startsWith("started_at,id,scenario,endpoint,model,")
        .contains("queue_ms,prefill_ms");
    assertThat(rows.get(1))
        .contains(
            ",\"'=1+1\",\"default\",\"llm.test:443\",\"' @a,\"\"b\"\"\uFFFD\",true,ok,,300,,21,")
        .contains(",9.000,50.000,");
  }

  @Test
  void readsGzipAndStandardInput() throws IOException {
    Cli plain = Cli.run("report", log, "--json", "-");
    Path zipped = Files.write(folder.resolve("calls.jsonl.1.gz"), gzip(Files.readAllBytes(log)));
    InputStream original = System.in;

    try (InputStream in = Files.newInputStream(log)) {
      System.setIn(in);
      assertThat(Cli.run("report", "-", "--json", "-")).isEqualTo(plain);
    } finally {
      System.setIn(original);
    }
    assertThat(Cli.run("report", zipped, "--json", "-")).isEqualTo(plain);
    assertThat(Cli.run("report", "-", "--compare", "-").err()).contains("only once");
  }

  @Test
  void skipsAnOverlongLineOnRequest() throws IOException {
    Files.writeString(log, "x".repeat(3 << 20) + "\n" + call(9, 0), StandardOpenOption.APPEND);

    assertThat(Cli.run("report", log).err()).contains(log + ":4: the line is longer than 1 MiB");
    assertThat(Cli.run("report", log, "--skip-bad-lines").out()).contains("4 calls");
  }

  @Test
  void anObjectiveOverNoCallsIsNotMet() throws IOException {
    assertThat(Cli.run("report", Files.createFile(out), "--slo", "ttft.p95<1s").status()).isOne();
  }

  @Test
  void failsWhenItCannotPrintTheReport() {
    PrintWriter closed = new PrintWriter(new StringWriter());
    closed.close();
    StringWriter err = new StringWriter();
    Terminal terminal = Terminal.plain(closed, new PrintWriter(err), Map.of());

    assertThat(Main.run(terminal, "report", log.toString())).isEqualTo(2);
    assertThat(err.toString()).contains("cannot write to standard output");
  }

  @Test
  void unusableFilesAreNamed() {
    assertThat(Cli.run("report", out))
        .isEqualTo(
            new Cli(2, "", "llm-latency: cannot read " + out + ": no such file or directory\n"));
    assertThat(Cli.run("report", folder).err()).startsWith("llm-latency: cannot read " + folder);
    assertThat(Cli.run("report", log, "--html", out.resolve("x")).err())
        .contains("no such directory");
    assertThat(Cli.run("report", log, "--html", out, "--json", out).err())
        .contains("another output");
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(bytes);
    }
    return zipped.toByteArray();
  }
}
