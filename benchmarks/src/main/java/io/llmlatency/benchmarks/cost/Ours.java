package io.llmlatency.benchmarks.cost;

import io.llmlatency.LlmLatency;
import io.llmlatency.benchmarks.MemoryServer;
import io.llmlatency.benchmarks.SimulatedTime;
import io.llmlatency.benchmarks.Telemetry;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Split;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.otel.OtelListener;
import io.opentelemetry.api.OpenTelemetry;
import java.util.List;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/** A set-up of the library, which fails a run in which it did less than its job. */
final class Ours implements AutoCloseable {
  final SimulatedTime time = new SimulatedTime();

  private @Nullable CallRecord last;
  final LlmLatency latency;
  final OkHttpLatency adapter;

  /** Records every span and metric with OpenTelemetry. */
  Ours() {
    this(Telemetry.recording());
  }

  Ours(OpenTelemetry openTelemetry) {
    this(LlmLatency.builder().listener(OtelListener.create(openTelemetry)));
  }

  Ours(LlmLatency.Builder setUp) {
    latency = setUp.clock(time, time).listener(this::note).build();
    adapter = OkHttpLatency.create(latency);
  }

  OkHttpClient bare(List<String> answer) {
    return MemoryServer.streaming(answer, time).client();
  }

  OkHttpClient measured(List<String> answer) {
    return adapter.instrument(bare(answer));
  }

  private void note(CallRecord call) {
    if (call.timeline().firstToken().isPresent()) {
      last = call;
    }
  }

  @Override
  public void close() {
    latency.close();
    if (latency.faultCount() > 0
        || last == null
        || last.split() != Split.ESTIMATED
        || last.timePerOutputToken().isEmpty()) {
      throw new IllegalStateException("The calls were not measured in full: " + last);
    }
  }
}
