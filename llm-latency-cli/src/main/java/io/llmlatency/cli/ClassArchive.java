package io.llmlatency.cli;

import io.llmlatency.cli.load.SimulatedServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;

/**
 * Uses most of the program once, without leaving the process, so the JVM can archive its classes.
 */
public final class ClassArchive {
  private ClassArchive() {}

  /** Takes a folder for scratch files. */
  public static void main(String[] args) throws IOException {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Terminal terminal = Terminal.plain(nowhere, nowhere, Map.of());
    String log = Path.of(args[0], "calls.jsonl").toString();
    try (SimulatedServer server =
        SimulatedServer.start(SimulatedServer.Capacity.INSTANT, /* tls= */ null)) {
      Main.run(terminal, "probe", "--url", server.url(), "--model", "m", "--log", log);
    }
    System.exit(
        Main.run(terminal, "report", log, "--html", Path.of(args[0], "report.html").toString()));
  }
}
