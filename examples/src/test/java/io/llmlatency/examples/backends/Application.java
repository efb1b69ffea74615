package io.llmlatency.examples.backends;

import static java.time.Duration.ofSeconds;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.Turn;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.objective.Objectives;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.otel.OtelListener;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.exporter.prometheus.PrometheusHttpServer;
import io.opentelemetry.exporter.zipkin.ZipkinSpanExporter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.Aggregation;
import io.opentelemetry.sdk.metrics.InstrumentType;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.export.DefaultAggregationSelector;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** An instrumented application that calls a real llama.cpp, for Prometheus to scrape. */
final class Application {
  static final String SERVICE = "assistant";

  /** llama.cpp answers to any name. */
  static final String MODEL = "org/tiny-1.0+chat";

  /** What the scenarios' names would match too, if they were read as regular expressions. */
  static final String DECOY = "decoy";

  static final Duration TTFT_LIMIT = Duration.ofMillis(300);
  static final Duration READ_TIMEOUT = ofSeconds(60);

  private static final int AT_ONCE = 6;
  private static final int ONE_BY_ONE = 50; // What the trend rules need.
  private static final int WITHOUT_TIMINGS = 3;

  private final String scenario;
  private final List<CallRecord> calls = new CopyOnWriteArrayList<>();
  private final OkHttpClient plainClient =
      new OkHttpClient.Builder().readTimeout(READ_TIMEOUT).build();
  private final OpenTelemetrySdk openTelemetry;
  private final LlmLatency latency;
  private final OkHttpClient client;
  private final QueueGuard guard;

  Application(String scenario, int metricsPort, Aggregation histograms) {
    this.scenario = scenario;
    openTelemetry = telemetry(metricsPort, histograms);
    Objectives objectives =
        Objectives.create(scenario + ":ttft.p95<" + TTFT_LIMIT.toMillis() + "ms");
    latency =
        LlmLatency.builder()
            .floor(
                FloorKey.of(null, MODEL),
                Floor.of(Duration.ofMillis(10)).withPace(Duration.ofMillis(1)))
            .listener(objectives)
            .listener(OtelListener.create(openTelemetry))
            .listener(calls::add)
            .build();
    client = OkHttpLatency.create(latency).instrument(plainClient);
    guard = QueueGuard.builder(latency).maxWaiting(AT_ONCE).build();
  }

  String scenario() {
    return scenario;
  }

  /** Makes calls of every kind that the dashboard shows, and returns those of its own scenario. */
  List<CallRecord> work() throws Exception {
    calls.clear();
    for (int i = 0; i < ONE_BY_ONE; i++) {
      send(chat(scenario, true, 2));
    }
    for (int i = 0; i < WITHOUT_TIMINGS; i++) {
      iterate();
    }
    try (Turn unused = latency.turn("ask")) {
      guard.route(latency.call(MODEL).request(), () -> send(chat(scenario, false, 2)));
    }
    send(chat(DECOY, true, 48));
    send(request(scenario, "{\"model\": \"%s\", \"messages\": 0}".formatted(MODEL)));
    endLate();
    sendAtOnce();
    openTelemetry.getSdkTracerProvider().forceFlush().join(30, TimeUnit.SECONDS);
    return calls.stream().filter(call -> call.request().scenario().equals(scenario)).toList();
  }

  void stop() {
    latency.close();
    openTelemetry.close();
  }

  private void sendAtOnce() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      Callable<String> call = () -> send(chat(scenario, true, 24));
      for (Future<String> answer : threads.invokeAll(Collections.nCopies(AT_ONCE, call))) {
        answer.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  /** The wrapper sees lines and not the server's timings, so its split is an estimate. */
  private void iterate() throws IOException {
    try (CallRecorder call = latency.call(MODEL).scenario(scenario).promptTokens(50).start();
        Response response = plainClient.newCall(chat(scenario, true, 24)).execute();
        BufferedReader lines = new BufferedReader(response.body().charStream())) {
      lines.lines().filter(line -> line.contains("\"content\":\"")).forEach(line -> call.token());
      call.end();
    }
  }

  /** A real server closes its stream at once, so a tail has to be made. */
  private void endLate() throws InterruptedException {
    try (CallRecorder call = latency.call(MODEL).scenario(scenario).start()) {
      call.token();
      Thread.sleep(150);
      call.end();
    }
  }

  private String send(Request request) throws IOException {
    try (Response response = client.newCall(request).execute()) {
      return response.body().string();
    }
  }

  private static Request chat(String scenario, boolean streamed, int tokens) {
    String body =
        """
        {"model": "%s", "stream": %b, "max_tokens": %d, "ignore_eos": true,
         "messages": [{"role": "user", "content": "%s"}]}
        """
            .formatted(MODEL, streamed, tokens, UUID.randomUUID());
    return request(scenario, body);
  }

  private static Request request(String scenario, String body) {
    return new Request.Builder()
        .url(System.getProperty("server.url"))
        .header(LlmLatency.SCENARIO_HEADER, scenario)
        .post(RequestBody.create(body, MediaType.get("application/json")))
        .build();
  }

  @SuppressWarnings("deprecation") // This Jaeger is older than its OTLP receiver.
  private static OpenTelemetrySdk telemetry(int metricsPort, Aggregation histograms) {
    Resource resource = Resource.builder().put("service.name", SERVICE).build();
    var spans =
        ZipkinSpanExporter.builder()
            .setEndpoint(System.getProperty("zipkin.url"))
            .setLocalIpAddressSupplier(() -> null)
            .build();
    var metrics =
        PrometheusHttpServer.builder()
            .setHost("127.0.0.1")
            .setPort(metricsPort)
            .setDefaultAggregationSelector(
                DefaultAggregationSelector.getDefault().with(InstrumentType.HISTOGRAM, histograms))
            .build();
    return OpenTelemetrySdk.builder()
        .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
        .setTracerProvider(
            SdkTracerProvider.builder()
                .setResource(resource)
                .addSpanProcessor(BatchSpanProcessor.builder(spans).build())
                .build())
        .setMeterProvider(
            SdkMeterProvider.builder().setResource(resource).registerMetricReader(metrics).build())
        .build();
  }
}
