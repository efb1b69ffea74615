package io.llmlatency.cli;

import static io.llmlatency.cli.io.StatusLine.ERASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.cli.io.StatusLine;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressTest {
  @TempDir Path folder;

  @Test
  void aLongReportShowsProgressOnlyOnATerminalAndErasesIt() throws IOException {
    Path log = log(10_001);
    Cli piped = Cli.run("report", log);

    assertThat(piped.err()).isEmpty();
    assertThat(screen(log).split("\r\u001b\\[K"))
        .containsExactly(
            "",
            "  reading: 10,000 calls",
            "  analysing: 10,000 of 10,001 calls",
            "  summing up 10,001 calls",
            piped.out());
  }

  @Test
  void aShortReportShowsNone() throws IOException {
    Path log = log(100);

    assertThat(screen(log)).isEqualTo(Cli.run("report", log).out());
  }

  @Test
  void anErrorTakesThePlaceOfTheProgress() throws IOException {
    Path log = Files.writeString(log(10_000), "[]\n", StandardOpenOption.APPEND);

    assertThat(screen(log)).contains("10,000 calls" + ERASE + "llm-latency: " + log + ":10001: ");
  }

  private Path log(int calls) throws IOException {
    return LoggedCalls.write(folder.resolve("calls.jsonl"), calls, i -> LoggedCalls.call(i, 0));
  }

  /** Returns all that a report writes to a terminal, on both streams. */
  private static String screen(Path log) {
    StringWriter screen = new StringWriter();
    PrintWriter both = new PrintWriter(screen);
    StatusLine status = new StatusLine(both, /* onTerminal= */ true);
    Main.run(new Terminal(both, both, status, Map.of(), false), "report", log.toString());
    return screen.toString();
  }
}
