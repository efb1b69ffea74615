package io.llmlatency.benchmarks.endurance;

import static io.llmlatency.benchmarks.endurance.Endurance.check;

import io.llmlatency.LlmLatency;
import io.llmlatency.log.CallLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Closes an instance straight after a rush of calls, the last of which is still open. */
final class Closing {
  private Closing() {}

  static String run(int calls) throws IOException {
    Path log = Files.createTempFile("calls", ".jsonl");
    try {
      Set<Thread> before = Thread.getAllStackTraces().keySet();
      try (LlmLatency latency =
          new Ledger().withEveryListener().listener(CallLog.open(log)).build()) {
        for (int i = 1; i < calls; i++) {
          latency.call("m").start().end();
        }
        latency.call("m").start().token();
      }
      // The JDK's shared threads, on which MicrometerListener looks for new gauges, stay.
      List<Thread> left =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> !before.contains(thread))
              .filter(thread -> thread.getName().startsWith("llm-latency"))
              .toList();
      check(left.isEmpty(), "threads were left behind: " + left);
      int lines = Files.readAllLines(log).size();
      check(lines == calls, "the log has " + lines + " of " + calls + " calls");
      return "all " + calls + " calls are in the log, and none of its threads is left";
    } finally {
      Files.delete(log);
    }
  }
}
