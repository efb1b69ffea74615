package io.llmlatency.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two pods' calls for 40 minutes, with a queue from the 20th to the 30th. */
class LogOrderTest {
  private static final int CALLS = 4_800;

  @TempDir Path folder;
  private final List<String> sorted =
      IntStream.range(0, CALLS).mapToObj(LogOrderTest::line).toList();

  @Test
  void aLogInAnyOrderGivesTheReportOfASortedOne() throws IOException {
    Cli expected = report(write("sorted", sorted));
    assertThat(Cli.JSON.readTree(expected.out()).path("alerts")).isNotEmpty();

    List<String> newestFirst = new ArrayList<>(sorted);
    Collections.reverse(newestFirst);
    List<String> podAfterPod = new ArrayList<>(sorted);
    podAfterPod.sort(Comparator.comparing(line -> line.contains("pod1")));

    assertThat(report(write("newest-first", newestFirst))).isEqualTo(expected);
    assertThat(report(write("joined", podAfterPod))).isEqualTo(expected);
    assertThat(report(write("shuffled", shuffled(sorted)))).isEqualTo(expected);
  }

  @Test
  void aGzippedPipeIsSortedAndCanBeCountedBackFromItsEnd() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(String.join("\r\n", shuffled(sorted)).getBytes(UTF_8));
    }
    Cli expected = Cli.run("report", write("sorted", sorted), "--since", "20min");

    InputStream original = System.in;
    System.setIn(new ByteArrayInputStream(zipped.toByteArray()));
    try {
      assertThat(Cli.run("report", "-", "--since", "20min")).isEqualTo(expected);
    } finally {
      System.setIn(original);
    }
  }

  @Test
  void aRewrittenLogKeepsItsOrderAndHasTheFiguresOfASortedOne() throws IOException {
    Path shuffled = write("shuffled", shuffled(sorted));
    Path out = folder.resolve("out.jsonl");
    Path expected = folder.resolve("expected.jsonl");

    Cli.run("report", shuffled, "--log", out);
    Cli.run("report", write("sorted", sorted), "--log", expected);

    assertThat(Cli.ids(out)).isEqualTo(Cli.ids(shuffled));
    assertThat(Files.readAllLines(out).stream().sorted().toList())
        .isEqualTo(Files.readAllLines(expected).stream().sorted().toList());
  }

  @Test
  void aLogThatIsLargerThanTheHeapIsSortedAndLeavesNoFile() throws Exception {
    String padding = "{\"note\":\"" + "x".repeat(25_000) + "\",";
    Path log = folder.resolve("large.jsonl");
    try (Writer out = Files.newBufferedWriter(log)) {
      for (String line : shuffled(sorted)) {
        out.write(padding + line.substring(1) + "\n");
      }
    }
    Path temporary = Files.createDirectory(folder.resolve("tmp"));

    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx64m",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "report",
                "-",
                "--json",
                "-")
            .redirectInput(log.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    JsonNode report = Cli.JSON.readTree(process.getInputStream().readAllBytes());

    assertThat(process.waitFor()).isZero();
    assertThat(report).isEqualTo(Cli.JSON.readTree(report(write("sorted", sorted)).out()));
    assertThat(temporary).isEmptyDirectory();
  }

  /** The pods' calls of one second end together, and their prompts differ. */
  private static String line(int index) {
    int second = index / 2;
    return LoggedCalls.call(second, second / 600 == 2 ? 400 + second % 7 * 40 : second % 5)
        .put("id", "pod" + index % 2 + "-" + second)
        .put("input_tokens", 300 + index % 2 * 20)
        .put("rtt_ms", 0.1)
        .toString();
  }

  private static List<String> shuffled(List<String> lines) {
    List<String> shuffled = new ArrayList<>(lines);
    Collections.shuffle(shuffled, new Random(1));
    return shuffled;
  }

  private static Cli report(Path log) {
    return Cli.run("report", log, "--json", "-");
  }

  private Path write(String name, List<String> lines) throws IOException {
    return Files.write(folder.resolve(name + ".jsonl"), lines);
  }
}
