package io.llmlatency.examples.backends;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/**
 * Draws the dashboard from the demo and two instances of the Boot example, of which one sends
 * milliseconds. {@code .ci/dashboard} starts the servers. Exports come faster than every 15 s, and
 * are stored that far apart, so that a minute's run fills six.
 */
@Tag("external")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(600) // The first drawing may install Grafana's libraries.
class DashboardTest {
  private static final Duration EXPORT = Duration.ofMillis(Long.getLong("export.ms", 0));
  private static final int EXPORTS = 24;
  private static final String WRITTEN = System.getProperty("written.url");
  private static final String USERS_WAIT = "Users wait, P95";

  private final HttpClient client = HttpClient.newHttpClient();
  private final List<String> apps = List.of(System.getProperty("app.ports").split(",", -1));
  private final List<Double> waits = new CopyOnWriteArrayList<>();
  private Instant ended;
  private Instant every15s;
  private Instant everyMinute;
  private Instant inMimir;

  @BeforeAll
  @Timeout(600)
  void run() throws Exception {
    try (OtlpReceiver receiver = new OtlpReceiver(Integer.getInteger("otlp.port"))) {
      // A rate misses a series' first value, and the first requests load classes.
      apps.stream().map(app -> ask(app, 0)).toList().forEach(CompletableFuture::join);
      waits.clear();
      Process demo = startDemo();
      try {
        List<CompletableFuture<?>> requests = new ArrayList<>();
        long pause = EXPORT.toMillis() / 10;
        for (int i = 0; !demo.waitFor(pause, MILLISECONDS) && i < 40 * EXPORTS; i++) {
          requests.add(ask(apps.get(i % 2), i / 2));
        }
        ended = Instant.now();
        requests.forEach(CompletableFuture::join);
        assertThat(demo.exitValue()).as(Files.readString(Path.of("target/demo.log"))).isZero();
      } finally {
        demo.destroy();
      }
      inMimir = write(receiver, Duration.ofMinutes(40), 1, /* suffixes= */ false);
      everyMinute = write(receiver, Duration.ofMinutes(20), 4, /* suffixes= */ true);
      every15s = write(receiver, Duration.ZERO, 1, /* suffixes= */ true);
    }
  }

  @Test
  void overOtlp() throws Exception {
    Picture picture = draw("otlp", false, every15s);

    assertAnswers(picture);
    assertThat(picture.panel("Within objectives"))
        .containsKeys("✗ duration.p95<2s", "✓ turn.p95<15s");
    String floors = picture.panel("Floors differ by").get("between instances");
    assertThat(Integer.parseInt(floors.replace("%", ""))).isGreaterThan(20);
    assertThat(picture.panel("Calls a second")).containsKey("diverted by the guard");
    assertThat(picture.panel("Where that time goes"))
        .containsKeys("before the first call", "queue");
    assertThat(picture.firstScreen().get("How long users wait").get("exemplars").asInt())
        .isPositive();
  }

  @Test
  void withAnExportEveryMinute() throws Exception {
    Picture picture = draw("every-minute", false, everyMinute);

    assertAnswers(picture);
    // A rate over too short a time would leave single points.
    assertThat(
            picture
                .firstScreen()
                .get("Work against load, by estimate")
                .at("/series/0/points")
                .asInt())
        .isGreaterThan(EXPORTS / 3);
  }

  @Test
  void underMimirsNamesWithTheRowsOpen() throws Exception {
    assertAnswers(draw("mimir", true, inMimir));
  }

  @Test
  void ofTheDemoAlone() throws Exception {
    Picture picture = draw("demo", false, every15s, "--var", "instance=demo");

    assertThat(picture.emptyPanels()).isEmpty();
    assertThat(picture.panel(USERS_WAIT)).containsOnlyKeys("llm-latency calls");
    assertThat(picture.firstScreen().get("How long users wait").get("exemplars").asInt())
        .isPositive();
  }

  @Test
  void ofTheExampleAloneOverAScrape() throws Exception {
    Picture picture =
        Picture.draw(
            "scrape",
            false,
            "--prometheus",
            System.getProperty("scraped.url"),
            "--end",
            ended.toString());

    assertThat(picture.emptyPanels()).isEmpty();
    assertThat(picture.panel(USERS_WAIT)).containsOnlyKeys("test turns");
    int percent =
        picture.panel("Time at the server, by estimate").values().stream()
            .mapToInt(share -> Integer.parseInt(share.replace("%", "")))
            .sum();
    assertThat(percent).as("the sum of rounded shares").isBetween(98, 101);
  }

  @Test
  void ofOneInstanceThatSendsMilliseconds() throws Exception {
    String instance = "instance=chat-" + apps.get(1);
    Picture picture =
        draw("milliseconds", false, every15s, "--var", instance, "--var", "endpoint=127.0.0.1");

    assertThat(picture.emptyPanels()).isEmpty();
    assertThat(picture.panel(USERS_WAIT)).containsOnlyKeys("chat calls");
    assertThat(seconds(picture.panel(USERS_WAIT).get("chat calls")))
        .isBetween(0.5, slowWait() * 1.3);
  }

  @Test
  void atTenPercentSamplingEveryExemplarAndListedTraceIsInJaeger() throws Exception {
    List<String> traces = new ArrayList<>();
    for (String prometheus : List.of("scraped.url", "written.url")) {
      for (String metric :
          List.of("llm_latency_turn_duration", "gen_ai_client_inference_duration")) {
        String query = "{__name__=~'%s.*_bucket', job=~'chat|test'}".formatted(metric);
        List<String> found =
            new Backend(prometheus)
                .get("/api/v1/query_exemplars", Map.of("query", query))
                .findValuesAsText("trace_id");
        assertThat(found).as("%s at %s", metric, prometheus).isNotEmpty();
        traces.addAll(found);
      }
    }
    JsonNode snapshot =
        Backend.JSON.readTree(
            client
                .send(request(apps.get(0), "/actuator/llmlatency"), BodyHandlers.ofString())
                .body());
    List<String> listed = snapshot.findPath("slow_calls").findValuesAsText("trace_id");
    assertThat(listed).isNotEmpty();
    traces.addAll(listed);

    Backend jaeger = new Backend("jaeger.url");
    for (String trace : traces.stream().distinct().toList()) {
      await()
          .untilAsserted(() -> assertThat(jaeger.get("/api/traces/" + trace, Map.of())).hasSize(1));
    }
  }

  private void assertAnswers(Picture picture) {
    assertThat(picture.emptyPanels()).isEmpty();
    assertThat(picture.panel(USERS_WAIT)).containsOnlyKeys("chat turns", "llm-latency calls");
    // The example's buckets are 26% apart.
    assertThat(seconds(picture.panel(USERS_WAIT).get("chat turns")))
        .isCloseTo(slowWait(), withinPercentage(30));
  }

  /** The P95 of the example's requests, as its client measured them. */
  private double slowWait() {
    return waits.stream().sorted().toList().get((int) (0.95 * waits.size()));
  }

  private CompletableFuture<?> ask(String app, int number) {
    String route = List.of("ask", "stream", "stream", "call").get(number % 4);
    long start = System.nanoTime();
    return client
        .sendAsync(request(app, "/openAi/" + route + "?question=Why"), BodyHandlers.ofString())
        .thenAccept(
            response -> {
              assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
              waits.add((System.nanoTime() - start) / 1e9);
            });
  }

  private static HttpRequest request(String app, String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + app + path))
        .version(HttpClient.Version.HTTP_1_1)
        .timeout(Duration.ofMinutes(1))
        .build();
  }

  /** With the settings of the Compose stack, but for where exports go and how often. */
  private static Process startDemo() throws IOException {
    String duration = EXPORT.multipliedBy(EXPORTS).toMillis() + "ms";
    ProcessBuilder demo = new ProcessBuilder("../llm-latency", "demo", "--duration", duration);
    Map<String, String> variables = demo.environment();
    Files.readAllLines(Path.of("compose/otel.env")).stream()
        .filter(line -> line.startsWith("OTEL_") && !line.contains("_ENDPOINT="))
        .map(line -> line.split("=", 2))
        .forEach(pair -> variables.put(pair[0], pair[1]));
    variables.put(
        "OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:" + Integer.getInteger("otlp.port"));
    variables.put("OTEL_RESOURCE_ATTRIBUTES", "service.instance.id=demo");
    variables.put("OTEL_METRIC_EXPORT_INTERVAL", Long.toString(EXPORT.toMillis()));
    return demo.redirectErrorStream(true)
        .redirectOutput(Path.of("target/demo.log").toFile())
        .start();
  }

  /** Returns when the stored run ends, which is so long before the real one. */
  private Instant write(OtlpReceiver receiver, Duration earlier, int every, boolean suffixes)
      throws IOException {
    Instant end = ended.minus(earlier);
    UnaryOperator<Instant> stretched =
        time ->
            end.plus(
                Duration.between(ended, time).multipliedBy(15_000).dividedBy(EXPORT.toMillis()));
    receiver.write(WRITTEN, new OtlpReceiver.Route(every, suffixes, stretched));
    return end;
  }

  private static Picture draw(String name, boolean withRows, Instant end, String... more)
      throws Exception {
    List<String> options =
        new ArrayList<>(List.of("--prometheus", WRITTEN, "--end", end.toString(), "--range", "7m"));
    options.addAll(List.of(more));
    return Picture.draw(name, withRows, options.toArray(String[]::new));
  }

  private static double seconds(String shown) {
    String[] parts = shown.split(" ", -1);
    return Double.parseDouble(parts[0])
        * Map.of("ms", 1e-3, "s", 1.0).getOrDefault(parts[1], Double.NaN);
  }
}
