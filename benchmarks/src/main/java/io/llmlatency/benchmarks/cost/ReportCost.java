package io.llmlatency.benchmarks.cost;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.Evidence;
import io.llmlatency.log.CallLogFormat;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The helper processes of {@code benchmarks/report}, which write a log or only read it. */
public final class ReportCost {
  private ReportCost() {}

  /** Takes a file to read; or a file to write, {@code steady} or {@code busy}, and a count. */
  public static void main(String[] args) throws IOException {
    Path file = Path.of(args[0]);
    if (args.length > 1) {
      write(
          file,
          args[1].equals("busy") ? Traffic.busy(1) : Traffic.steady(),
          Long.parseLong(args[2]));
      return;
    }
    ObjectMapper json = new ObjectMapper();
    try (BufferedReader lines = Files.newBufferedReader(file)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        json.readTree(line);
      }
    }
  }

  private static void write(Path file, Supplier<Evidence> calls, long count) throws IOException {
    try (LlmLatency latency = LlmLatency.builder().build();
        OutputStream log = new BufferedOutputStream(Files.newOutputStream(file))) {
      for (long i = 0; i < count; i++) {
        log.write(CallLogFormat.line(latency.replay(calls.get())));
      }
    }
  }
}
