package io.llmlatency.examples.backends;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.assertj.core.api.InstanceOfAssertFactories.DOUBLE;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.opentelemetry.sdk.metrics.Aggregation;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads real calls back from a real Jaeger and Prometheus. {@code .ci/backends} starts them. */
@Tag("external")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BackendsTest {
  private static final Duration PATIENCE = ofSeconds(60);

  private final Backend jaeger = new Backend("jaeger.url");
  private final Backend prometheus = new Backend("prometheus.url");
  private final Application explicit =
      new Application(
          "c++ \"v1.0\" (a\\b)|decoy",
          Integer.getInteger("explicit.port"),
          Aggregation.defaultAggregation());
  private final Application exponential =
      new Application(
          "[it's]*|decoy",
          Integer.getInteger("exponential.port"),
          Aggregation.base2ExponentialBucketHistogram());

  /** The calls of the window that the dashboard is asked about. */
  private final Map<Application, List<CallRecord>> calls = new HashMap<>();

  private Dashboard dashboard;
  private Instant from;
  private Instant to;

  @BeforeAll
  @Timeout(300)
  void makeCalls() throws Exception {
    dashboard = new Dashboard();
    // A rate misses a series' first value, so a first round brings every series into being.
    explicit.work();
    exponential.work();
    from = Instant.now();
    awaitScrape();
    calls.put(explicit, explicit.work());
    calls.put(exponential, exponential.work());
    awaitScrape();
    // Either may be the later to learn a baseline, by where its first scrape fell.
    for (Application application : calls.keySet()) {
      awaitSeries(
          "llm_latency:phase_seconds:ratio_to_baseline{llm_latency_scenario=`%s`} < +Inf"
              .formatted(application.scenario()));
    }
    to = Instant.now();
  }

  @AfterAll
  void stop() {
    explicit.stop();
    exponential.stop();
  }

  Stream<Named<Application>> applications() {
    return Stream.of(Named.of("explicit buckets", explicit), Named.of("exponential", exponential));
  }

  @Test
  void jaegerShowsAQueuedCallWithItsFourPhases() throws IOException {
    CallRecord call =
        Collections.max(
            calls.get(explicit),
            Comparator.comparing(each -> each.phase(Phase.QUEUE).orElse(Duration.ZERO)));
    String tags =
        Backend.JSON.writeValueAsString(
            Map.of("gen_ai.response.id", call.reply().id().orElseThrow()));
    JsonNode traces =
        jaeger.get("/api/traces", Map.of("service", Application.SERVICE, "tags", tags));

    assertThat(traces).hasSize(1);
    Map<String, JsonNode> spans = new HashMap<>();
    traces.at("/0/spans").forEach(span -> spans.put(span.get("operationName").asText(), span));
    JsonNode parent = spans.remove("chat " + Application.MODEL);
    spans.remove("client"); // A busy machine may hold the call up for a millisecond.
    assertThat(spans).containsOnlyKeys("network", "queue", "prefill", "decode");
    long start = parent.get("startTime").asLong();
    for (Phase phase : call.phases().keySet()) {
      long micros = call.phases().get(phase).toNanos() / 1000;
      if (phase != Phase.CLIENT) {
        JsonNode span = spans.get(spell(phase));
        assertThat(span.at("/references/0/spanID")).isEqualTo(parent.get("spanID"));
        assertThat(span.get("startTime").asLong()).isCloseTo(start, within(5L));
        assertThat(span.get("duration").asLong()).isCloseTo(micros, within(1L));
      }
      start += micros;
    }
    assertThat(call.phases().get(Phase.QUEUE)).isGreaterThan(call.duration().dividedBy(2));
  }

  @ParameterizedTest
  @MethodSource("applications")
  void everyQueryInTheRowsHasData(Application application) throws IOException {
    List<Dashboard.Query> inRows =
        queries(application.scenario()).stream().filter(Dashboard.Query::inRow).toList();
    assertThat(inRows).isNotEmpty();
    for (Dashboard.Query query : inRows) {
      assertThat(run(query).values()).as(query.toString()).anyMatch(Double::isFinite);
    }
  }

  @Test
  void filtersOfferWhatWasCalledAndByWhom() throws IOException {
    URI server = URI.create(System.getProperty("server.url"));
    Map<String, List<String>> offered = new HashMap<>();
    for (Dashboard.Filter filter : dashboard.filters()) {
      String path = "/api/v1/label/" + filter.label() + "/values";
      JsonNode values = prometheus.get(path, Map.of("match[]", filter.metric()));
      offered.put(filter.name(), values.valueStream().map(JsonNode::asText).toList());
    }

    assertThat(offered)
        .containsOnly(
            entry(
                "scenario",
                List.of(exponential.scenario(), explicit.scenario(), Application.DECOY)),
            entry("model", List.of(Application.MODEL)),
            entry("endpoint", List.of(server.getHost())),
            entry("port", List.of(Integer.toString(server.getPort()))),
            entry(
                "instance",
                Stream.of("explicit.port", "exponential.port")
                    .map(port -> "127.0.0.1:" + Integer.getInteger(port))
                    .toList()));
  }

  @ParameterizedTest
  @MethodSource("applications")
  void sharesAreThoseOfTheChosenScenariosCalls(Application application) throws IOException {
    double total =
        calls.get(application).stream().mapToDouble(call -> seconds(call.duration())).sum();
    Map<String, Double> expected = new HashMap<>();
    for (CallRecord call : calls.get(application)) {
      call.phases()
          .forEach(
              (phase, time) ->
                  expected.merge(legend(phase, call), seconds(time) / total, Double::sum));
    }

    Map<String, Double> shares = panel("Share of the time", application.scenario());

    assertThat(expected).containsKeys("queue reported", "queue estimated", "server");
    assertThat(shares).containsOnlyKeys(expected.keySet());
    shares.forEach(
        (name, share) -> assertThat(share).as(name).isCloseTo(expected.get(name), within(0.02)));
    assertThat(shares.values().stream().mapToDouble(share -> share).sum())
        .isCloseTo(1, within(1e-9));
    assertThat(panel("Missing an objective", application.scenario()).get("failed calls"))
        .isCloseTo(1.0 / calls.get(application).size(), withinPercentage(10));
  }

  @ParameterizedTest
  @MethodSource("applications")
  void loadAndWorkAreThoseOfTheCalls(Application application) throws IOException {
    List<CallRecord> all = calls.get(application);
    double atServer = all.stream().mapToDouble(call -> seconds(call.serverTime())).sum();

    Map<String, Double> shares = panel("Time at the server, by estimate", application.scenario());
    Map<String, Double> means = panel("Work against load, by estimate", application.scenario());

    double load = 0;
    for (Figure figure : List.of(Figure.QUEUE, Figure.SLOWDOWN)) {
      double time =
          all.stream().mapToDouble(call -> seconds(figure.in(call).orElse(Duration.ZERO))).sum();
      assertThat(means.get("load: " + spell(figure)))
          .isCloseTo(time / all.size(), within(0.02 * atServer / all.size()));
      load += time;
    }
    assertThat(shares.get("load")).isCloseTo(load / atServer, within(0.02));
    assertThat(shares).containsKey("work");
    // Less than 1% that is not split is left out.
    assertThat(shares.values().stream().mapToDouble(share -> share).sum())
        .isCloseTo(1, within(0.01));
  }

  @ParameterizedTest
  @MethodSource("applications")
  void aPercentileIsRightToABucket(Application application) throws IOException {
    double[] queues =
        calls.get(application).stream()
            .filter(call -> call.split() == Split.REPORTED)
            .mapToDouble(call -> seconds(call.phase(Phase.QUEUE).orElse(Duration.ZERO)))
            .sorted()
            .toArray();
    double exact = queues[(int) Math.ceil(0.95 * queues.length) - 1];

    assertThat(panel("Queue", application.scenario()).get("test reported P95"))
        .isCloseTo(exact, withinPercentage(application.equals(explicit) ? 35 : 20));
  }

  @Test
  void complianceIsThatOfTheCalls() throws IOException {
    List<CallRecord> all = calls.get(explicit);
    List<Duration> waits =
        all.stream().flatMap(call -> call.timeline().firstToken().stream()).toList();
    double good = waits.stream().filter(wait -> wait.compareTo(Application.TTFT_LIMIT) < 0).count();
    long failed = all.stream().filter(call -> call.outcome().isFailure()).count();

    assertThat(panel("Within objectives", explicit.scenario()).entrySet())
        .filteredOn(line -> line.getKey().contains("ttft.p95"))
        .extracting(Map.Entry::getValue)
        .singleElement(DOUBLE)
        .isCloseTo(good / (waits.size() + failed), within(0.01));
  }

  @Test
  void headroomIsInSecondsUnderTheClientsTimeout() throws IOException {
    double limit = seconds(Application.READ_TIMEOUT);

    assertThat(Collections.max(panel("Timeout headroom", explicit.scenario()).values()))
        .isStrictlyBetween(limit / 2, limit);
  }

  @Test
  void aPercentileOverBothKindsOfHistogramSaysThatItIsABound() throws IOException {
    assertThat(panel("Users wait, P95", Application.DECOY)).containsOnlyKeys("test calls at most");
    assertThat(panel("Users wait, P95", explicit.scenario())).containsOnlyKeys("test calls");
  }

  @ParameterizedTest
  @MethodSource("applications")
  void exemplarsLeadToTracesInJaeger(Application application) throws IOException {
    assertThat(queries(application.scenario())).anyMatch(Dashboard.Query::exemplars);
    for (Dashboard.Query query : queries(application.scenario())) {
      if (query.exemplars()) {
        JsonNode found = prometheus.get("/api/v1/query_exemplars", Map.of("query", query.expr()));
        String traceId = found.at("/0/exemplars/0/labels/trace_id").asText();

        assertThat(traceId).as(query.toString()).hasSize(32);
        // Turns have no scenario, so theirs may be any call's trace.
        assertThat(jaeger.get("/api/traces/" + traceId, Map.of()).findValuesAsText("value"))
            .contains(
                query.expr().contains("llm_latency_scenario")
                    ? application.scenario()
                    : Application.MODEL);
      }
    }
  }

  private List<Dashboard.Query> queries(String scenario) {
    return dashboard.queries(scenario, Duration.between(from, to));
  }

  private Map<String, Double> panel(String title, String scenario) throws IOException {
    Map<String, Double> lines = new HashMap<>();
    for (Dashboard.Query query : queries(scenario)) {
      if (query.panel().equals(title)) {
        lines.putAll(run(query));
      }
    }
    return lines;
  }

  /** Returns each line's value by its name in the legend, which must tell it from the others. */
  private Map<String, Double> run(Dashboard.Query query) throws IOException {
    JsonNode data = prometheus.get("/api/v1/query", Map.of("query", query.expr(), "time", to));
    return data.get("result")
        .valueStream()
        .collect(
            Collectors.toMap(
                line -> query.name(line.get("metric")),
                line -> Double.valueOf(line.at("/value/1").asText())));
  }

  private void awaitScrape() {
    awaitSeries("min(timestamp(up)) > " + Instant.now().toEpochMilli() / 1e3);
  }

  private void awaitSeries(String query) {
    await(query)
        .atMost(PATIENCE)
        .until(
            () -> !prometheus.get("/api/v1/query", Map.of("query", query)).get("result").isEmpty());
  }

  private static String legend(Phase phase, CallRecord call) {
    boolean split = phase == Phase.QUEUE || phase == Phase.PREFILL;
    return spell(phase) + (split ? " " + spell(call.split()) : "");
  }

  private static String spell(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static double seconds(Duration time) {
    return time.toNanos() / 1e9;
  }
}
