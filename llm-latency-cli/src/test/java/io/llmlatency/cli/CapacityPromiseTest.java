package io.llmlatency.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Split;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.diagnosis.Lever;
import io.llmlatency.diagnosis.Saving;
import io.llmlatency.okhttp.OkHttpLatency;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whole calls to a server that reports no timings. Needs llama.cpp with the model {@code tiny} and
 * no prompt cache: {@code -Dserver.url} is the URL of its {@code /v1/messages}.
 */
@Tag("external")
@Timeout(600)
class CapacityPromiseTest {
  private static final int ROUNDS = 5;
  private static final int CALLS_PER_ROUND = 16;
  private static final int AT_ONCE = 8;

  private final String server = System.getProperty("server.url");
  private final OkHttpClient plain =
      new OkHttpClient.Builder().readTimeout(Duration.ofMinutes(1)).build();
  private final SplittableRandom random = new SplittableRandom(1);

  /**
   * Quiet spells, peaks and the calls that check the promise take turns, since CPU speed drifts.
   */
  @Test
  void theSameCallsOneAtATimeTakeWhatCapacityPromised() throws Exception {
    Diagnoser diagnoser = Diagnoser.builder().wholeRun().build();
    List<CallRecord> calls = new CopyOnWriteArrayList<>();
    List<Duration> alone = new ArrayList<>();
    try (LlmLatency latency =
        LlmLatency.builder().listener(diagnoser).listener(calls::add).build()) {
      OkHttpClient measured = OkHttpLatency.create(latency).instrument(plain);
      for (int round = 0; round < ROUNDS; round++) {
        List<String> peak = Stream.generate(this::newBody).limit(CALLS_PER_ROUND).toList();
        for (String body : peak) {
          send(measured, newBody(), "quiet");
          alone.add(send(plain, body, "unmeasured"));
        }
        sendAtOnce(measured, peak);
      }
    }

    Diagnosis peaks = diagnoser.snapshotByScenario().get("peak");
    Collections.sort(alone);
    Duration truth = alone.get(alone.size() / 2);
    System.out.println(peaks + "\nOne at a time, P50 is " + truth.toMillis() + " ms.");
    Saving advice = peaks.advice().get(0);
    assertThat(calls).noneMatch(call -> call.split() == Split.REPORTED);
    assertThat(peaks.typical().duration()).isGreaterThan(truth.multipliedBy(3));
    assertThat(advice.lever()).isEqualTo(Lever.CAPACITY);
    assertThat(advice.p50().orElseThrow().toMillis())
        .isCloseTo(truth.toMillis(), withinPercentage(15));
  }

  @Test
  void aCalibratedFloorKeepsItsPaceAndSplitsTheFirstCall(@TempDir Path folder) throws IOException {
    Path floors = folder.resolve("floors.json");

    probeOnce("--calibrate", "--save-floors", floors);
    JsonNode first = probeOnce("--floors", floors).get("total");

    assertThat(Cli.json(floors).at("/floors/0/ms_per_output_token").asDouble()).isPositive();
    assertThat(first.at("/splits/estimated").asInt()).isOne();
    assertThat(first.at("/times/decode/estimates").asInt()).isOne();
  }

  private JsonNode probeOnce(Object... options) throws IOException {
    List<Object> args =
        new ArrayList<>(List.of("probe", "--url", server, "--api", "anthropic", "--model", "tiny"));
    Collections.addAll(args, "--no-stream", "--prompt-tokens", 30, "--calls", 1, "--json", "-");
    Collections.addAll(args, options);
    return Cli.JSON.readTree(Cli.run(args.toArray()).out());
  }

  private String newBody() {
    String prompt =
        random
            .ints(random.nextInt(5, 25), 100, 1_000)
            .mapToObj(String::valueOf)
            .collect(Collectors.joining(" "));
    return """
        {"model": "tiny", "max_tokens": %d, "messages": [{"role": "user", "content": "%s"}]}
        """
        .formatted(random.nextInt(4, 25), prompt);
  }

  private void sendAtOnce(OkHttpClient client, List<String> bodies) throws Exception {
    List<Callable<Duration>> calls =
        bodies.stream().<Callable<Duration>>map(body -> () -> send(client, body, "peak")).toList();
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      for (Future<Duration> call : threads.invokeAll(calls)) {
        call.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private Duration send(OkHttpClient client, String body, String scenario) throws IOException {
    Request request =
        new Request.Builder()
            .url(server)
            .header(LlmLatency.SCENARIO_HEADER, scenario)
            .post(RequestBody.create(body, Gateway.JSON))
            .build();
    long start = System.nanoTime();
    try (Response response = client.newCall(request).execute()) {
      assertThat(response.body().string()).contains("output_tokens");
    }
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
