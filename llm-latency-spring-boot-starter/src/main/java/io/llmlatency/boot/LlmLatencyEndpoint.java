package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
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

  /** Returns the snapshot as it prints, for a request that accepts only text. */
  @ReadOperation(produces = "text/plain;charset=UTF-8")
  public String textSnapshot() {
    return latency.snapshot().toString();
  }
}
