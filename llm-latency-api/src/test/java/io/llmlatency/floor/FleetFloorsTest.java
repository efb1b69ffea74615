package io.llmlatency.floor;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.internal.floor.FloorCache;
import io.llmlatency.stats.Percentiles;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.testing.Made;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Floors that many instances share: the cache, declared floors, and the floor in use. */
class FleetFloorsTest {
  private static final FloorKey KEY = FloorKey.of("llm.test:443", "m");
  private static final Floor DECLARED = Floor.of(ofMillis(100), 1_000).withPace(ofMillis(10));

  private final Logger logger = Logger.getLogger("io.llmlatency");
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private Path file;

  @BeforeEach
  void listen(@TempDir Path folder) {
    file = folder.resolve("floors.json");
    logger.setFilter(entry -> !warnings.add(entry.getMessage()));
  }

  @AfterEach
  void stopListening() {
    logger.setFilter(null);
  }

  @ParameterizedTest
  @CsvSource({
    "alone 105 0 v1, fastest_seen 100 1 v1",
    "fastest_seen 100 1 v1, alone 200 0 v1",
    "alone 100 0 v1, alone 200 1 v1",
    "alone 100 1 v1, alone 200 0 v1",
    "alone 100 0 v1, fastest_seen 200 8 v1",
    "declared 200 1 v1, server_idle 100 0 v1",
    "fastest_seen 200 1 v2, declared 100 0 v1",
    "fastest_seen 200 9 v1, declared 100 0 v1",
    "server_idle 200 1 v1, server_idle 100 0 v1",
    "alone 100 1 v1, alone 100 0 v1"
  })
  void theBetterFoundedFloorIsKeptInEitherOrder(String kept, String dropped) throws IOException {
    for (List<String> order : List.of(List.of(kept, dropped), List.of(dropped, kept))) {
      Files.deleteIfExists(file);
      order.forEach(text -> FloorCache.save(file, Map.of(KEY, floor(text))));

      assertThat(Floors.load(file).byKey()).isEqualTo(Map.of(KEY, floor(kept)));
    }
  }

  @Test
  void anInstanceWithNoCallsChangesNothing() throws IOException {
    LlmLatency idle = LlmLatency.builder().floorCache(file).floor(KEY, DECLARED).build();
    run(LlmLatency.builder().floorCache(file), 20);
    String saved = Files.readString(file);

    idle.close();

    assertThat(file).hasContent(saved);
    assertThat(LlmLatency.builder().floorCache(file).build().floors().find(KEY)).isPresent();
    assertThat(warnings).isEmpty();
  }

  @Test
  void aDeclarationIsNotCachedBeyondItsRemoval() {
    run(LlmLatency.builder().floorCache(file).floor(KEY, DECLARED.withPace(ofMillis(2))), 40);

    assertThat(FloorCache.load(file).values()).noneMatch(floor -> floor.basis() == Basis.DECLARED);
  }

  @Test
  void aLearnedFloorDoesNotServeAnotherTier() {
    run(LlmLatency.builder().floorCache(file), 20);

    assertThat(
            Made.at(0)
                .tokens(100, 101)
                .unreported()
                .reply(reply -> reply.serviceTier("flex"))
                .into(LlmLatency.builder().floorCache(file).build())
                .floor())
        .isEmpty();
  }

  @Test
  void aNewDeclarationWinsOverTheCache() {
    FloorCache.save(file, Map.of(KEY, floor("declared 5 0 v1")));

    assertThat(
            LlmLatency.builder().floor(KEY, DECLARED).floorCache(file).build().floors().find(KEY))
        .contains(DECLARED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{\"v\": 3, \"floors\": [{\"mod", "{\"v\": 4, \"floors\": []}"})
  void aFileThatCannotBeReadIsAWarningAndIsKept(String text) throws IOException {
    Files.writeString(file, text);

    run(LlmLatency.builder().floorCache(file), 20);

    assertThat(Files.readString(file)).isEqualTo(text);
    assertThat(warnings).hasSize(2).allMatch(warning -> warning.contains(file.toString()));
  }

  @Test
  void aPlaceThatCannotBeWrittenIsAWarning() throws IOException {
    Files.writeString(file, "no directory");

    run(LlmLatency.builder().floorCache(file.resolve("below.json")), 20);

    assertThat(warnings).hasSize(2).last().asString().contains("was not saved");
  }

  @Test
  void aReadOnlyFileIsUsedAndKept() throws IOException {
    new Floors(Map.of(KEY, DECLARED)).save(file);
    file.toFile().setReadOnly();

    assertThat(run(LlmLatency.builder().floorCache(file), 20).find(KEY).map(Floor::basis))
        .contains(Basis.DECLARED);
    assertThat(Floors.load(file).find(KEY)).contains(DECLARED);
    assertThat(warnings).singleElement().asString().contains("not writable");
  }

  @Test
  void theFloorsThatWereConfirmedLongestAgoMakeRoom() throws IOException {
    Map<FloorKey, Floor> many = new HashMap<>();
    for (int day = 0; day < 2_050; day++) {
      many.put(FloorKey.of("pod-" + day + ":80", "m"), floor("alone 100 " + day + " v1"));
    }

    FloorCache.save(file, many);

    assertThat(Floors.load(file).byKey())
        .hasSize(2_048)
        .doesNotContainKey(FloorKey.of("pod-1:80", "m"));
  }

  @Test
  void processesThatSaveAtOnceLoseNothing() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String path =
        System.getProperty("java.class.path")
            + File.pathSeparator
            + System.getProperty("jdk.module.path", "");
    List<Process> pods = new ArrayList<>();
    for (String name : List.of("a", "b", "c")) {
      pods.add(
          new ProcessBuilder(java, "-cp", path, Pod.class.getName(), file.toString(), name)
              .start());
    }
    for (Process pod : pods) {
      assertThat(pod.getInputStream().read()).isEqualTo('!');
    }
    for (Process pod : pods) {
      pod.getOutputStream().close();
    }
    for (Process pod : pods) {
      assertThat(pod.waitFor()).isZero();
    }

    assertThat(Floors.load(file).byKey()).hasSize(30);
  }

  /** Saves ten floors, one at a time, once its input ends. */
  static final class Pod {
    public static void main(String[] args) throws IOException {
      System.out.println('!');
      System.in.read();
      for (int i = 0; i < 10; i++) {
        FloorCache.save(
            Path.of(args[0]), Map.of(FloorKey.of(null, args[1] + i), Floor.of(ofMillis(9))));
      }
    }
  }

  @Test
  void aDeclaredFloorThatMatchesNoCallIsLoggedOnce() {
    FloorCache.save(file, Map.of(FloorKey.of("llm.test:443", "cached"), DECLARED));
    LlmLatency.Builder builder =
        LlmLatency.builder()
            .floorCache(file)
            .floor(KEY, DECLARED)
            .floor(FloorKey.of("llm.test", "m"), DECLARED);
    run(builder, 120);

    assertThat(warnings)
        .containsExactly(
            "None of the first 50 calls matched the floor for [m at llm.test]. The latest call was to m at llm.test:443. Give a floor the endpoint and model that your calls name.");
  }

  @Test
  void aShortRunLogsThatAtItsEnd() {
    try (LlmLatency latency =
        LlmLatency.builder().floor(FloorKey.of(null, "m"), DECLARED).build()) {
      Made.at(0).into(latency);
    }

    assertThat(warnings).singleElement().asString().contains("matched the floor for [m]");
  }

  @ParameterizedTest
  @CsvSource({"7, 0", "9, 1"})
  void aFloorThatIsTooOldToHoldIsLogged(int days, int logged) {
    Floor old =
        DECLARED.toBuilder().confirmedAt(FakeClock.START.minus(Duration.ofDays(days))).build();

    run(LlmLatency.builder().floor(KEY, old), 20);

    assertThat(warnings).hasSize(logged).allMatch(text -> text.contains("is over 8 days old"));
  }

  @Test
  void soAreServerMetricsForAnEndpointThatNoCallGoesTo() {
    run(LlmLatency.builder().serverMetrics(ServerMetrics.at("http://127.0.0.1:9/metrics")), 60);

    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("metrics for [127.0.0.1:9]", "llm.test:443");
  }

  @Test
  void withFewCallsItIsLoggedAfterFiveMinutes() {
    LlmLatency latency = LlmLatency.builder().floor(FloorKey.of(null, "m"), DECLARED).build();

    Made.at(0).into(latency);
    Made.at(301).into(latency);

    assertThat(warnings).singleElement().asString().startsWith("None of the first 2 calls");
  }

  @Test
  void theSnapshotsPaceIsThatAfterThePromptItNames() {
    Floor growing = DECLARED.toBuilder().millisPerOutputTokenPerContextToken(0.02).build();
    LlmLatency latency = LlmLatency.builder().defaultRules().floor(KEY, growing).build();
    Made.at(0).tokens(100, 101).unreported().into(latency);

    assertThat(latency.snapshot().toString().replaceAll("\\s+", " "))
        .contains("after a prompt of 1,000 tokens. 30 ms for each output token.");
  }

  @Test
  void theSnapshotMarksLoadBeyondAFloorThatMayHoldLoad() {
    LlmLatency latency =
        LlmLatency.builder().listener(Percentiles.builder().wholeRun().build()).build();
    for (int i = 0; i < 8; i++) {
      Made.at(10 * i).tokens(100, 101).unreported().into(latency);
    }

    assertThat(latency.snapshot().toString())
        .containsPattern("queue \\(estimated\\) +≥0 ms .* ≥0%")
        .contains("≥ marks load that may be far more");
  }

  @Test
  void theSnapshotHasTheFloorInUseAndItsBasis() {
    LlmLatency latency =
        LlmLatency.builder()
            .defaultRules()
            .floor(KEY, DECLARED)
            .floor(FloorKey.of(null, "unused"), DECLARED)
            .build();
    Made.at(0).tokens(100, 101).unreported().into(latency);

    assertThat(latency.snapshot().toString().replaceAll("\\s+", " "))
        .contains(
            "Floors: the least time that a call takes m at llm.test:443: 1.1 s to the first token after a prompt of 1,000 tokens."
                + " 10 ms for each output token. That was declared.");
    assertThat(latency.snapshot().toJson())
        .contains(
            "'floors':[{'endpoint':'llm.test:443','model':'m','basis':'declared','overhead_ms':100.0,'ms_per_token':1.0,'ms_per_output_token':10.0}]"
                .replace('\'', '"'));
  }

  private static Floors run(LlmLatency.Builder builder, int calls) {
    LlmLatency latency = builder.build();
    for (int i = 0; i < calls; i++) {
      Made.at(2 * i).tokens(100, 101).unreported().into(latency);
    }
    latency.close();
    assertThat(latency.faultCount()).isZero();
    return latency.floors();
  }

  /** Reads a basis, an overhead, the day of confirmation and a model's version. */
  private static Floor floor(String text) {
    String[] parts = text.split(" ", -1);
    return Floor.builder()
        .basis(Basis.valueOf(parts[0].toUpperCase(Locale.ROOT)))
        .overheadMillis(Double.parseDouble(parts[1]))
        .confirmedAt(FakeClock.START.plus(Duration.ofDays(Long.parseLong(parts[2]))))
        .responseModel(parts[3])
        .build();
  }
}
