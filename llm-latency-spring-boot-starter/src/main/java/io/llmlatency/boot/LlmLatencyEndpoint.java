package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.PercentileSnapshot;
import java.lang.management.ManagementFactory;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** Serves {@link LlmLatency#snapshot} at {@code /actuator/llmlatency}. */
@Endpoint(id = "llmlatency")
public final class LlmLatencyEndpoint {
  private final LlmLatency latency;

  LlmLatencyEndpoint(LlmLatency latency) {
    this.latency = latency;
  }

  /** Returns the snapshot's JSON, as maps and lists. */
  @ReadOperation
  public Map<String, ?> snapshot() {
    return latency.snapshot().toMap();
  }

  /** Returns the snapshot as it prints, after its instance and period, for a request for text. */
  @ReadOperation(produces = "text/plain;charset=UTF-8")
  public String textSnapshot() {
    Snapshot snapshot = latency.snapshot();
    String period =
        snapshot
            .percentiles()
            .map(PercentileSnapshot::total)
            .map(all -> ", from " + Formats.moment(all.from()) + " to " + Formats.moment(all.to()))
            .orElse("");
    // Behind a load balancer, each request may reach another instance.
    String process = ManagementFactory.getRuntimeMXBean().getName();
    return "The LLM calls of the instance " + process + period + "\n\n" + snapshot + "\n";
  }
}
