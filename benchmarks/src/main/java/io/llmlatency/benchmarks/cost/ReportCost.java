package io.llmlatency.benchmarks.cost;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.log.CallLogFormat;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * The two helper processes of {@code benchmarks/report}: one writes a log, and one only reads it.
 */
public final class ReportCost {
  private static final int CALLS = 300_000;

  private ReportCost() {}

  public static void main(String[] args) throws IOException {
    if (args[0].equals("write")) {
      write(Path.of(args[1]));
      return;
    }
    ObjectMapper json = new ObjectMapper();
    try (BufferedReader lines = Files.newBufferedReader(Path.of(args[1]))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        json.readTree(line);
      }
    }
  }

  private static void write(Path file) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    try (LlmLatency latency = LlmLatency.builder().build();
        OutputStream log = new BufferedOutputStream(Files.newOutputStream(file))) {
      for (int i = 0; i < CALLS; i++) {
        Instant end = Instant.parse("2026-01-01T00:00:00Z").plusMillis(125L * i);
        log.write(CallLogFormat.line(latency.replay(call(end, random))));
      }
    }
  }

  private static Evidence call(Instant end, SplittableRandom random) {
    long prompt = random.nextLong(100, 3_000);
    long answer = random.nextLong(20, 400);
    Duration wait = Duration.ofMillis(30 + prompt / 10 + (long) (100 * random.nextExponential()));
    Duration all = wait.plusMillis(answer * random.nextLong(10, 14));
    return new Evidence(
        CallRequest.builder(end.minus(all)).endpoint("llm.test:443").model("bench").build(),
        Timeline.builder()
            .sent(Duration.ofMillis(1))
            .firstToken(wait)
            .lastToken(all)
            .end(all)
            .build(),
        Reply.builder().usage(Usage.of(prompt, answer)).outputChunks(answer).build(),
        Set.of());
  }
}
