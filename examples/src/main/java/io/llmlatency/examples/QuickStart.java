package io.llmlatency.examples;

import io.llmlatency.LlmLatency;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.otel.OtelListener;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import java.io.IOException;
import okhttp3.OkHttpClient;

/** The code at the top of the README. */
final class QuickStart {
  private QuickStart() {}

  /** Any code that calls a model through OkHttp. */
  interface Application {
    void run(OkHttpClient client) throws IOException;
  }

  static OpenTelemetry run(Application myApplication) throws IOException {
    // Reads the OTEL_* variables. Under OpenTelemetry's Java agent, use GlobalOpenTelemetry.get().
    OpenTelemetry openTelemetry = AutoConfiguredOpenTelemetrySdk.initialize().getOpenTelemetrySdk();
    LlmLatency latency =
        LlmLatency.builder().defaultRules().listener(OtelListener.create(openTelemetry)).build();
    OkHttpClient client = OkHttpLatency.create(latency).instrument(new OkHttpClient());

    myApplication.run(client);
    System.out.println(latency.snapshot()); // percentiles, alerts and the diagnosis
    return openTelemetry;
  }
}
