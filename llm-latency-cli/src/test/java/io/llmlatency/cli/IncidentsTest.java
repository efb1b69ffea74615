package io.llmlatency.cli;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.llmlatency.LlmLatency;
import io.llmlatency.alert.Cause;
import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.log.CallLog;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.report.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Four incidents in one application's life. Needs llama.cpp with one slot and the model {@code
 * tiny}: {@code -Dserver.url} is the URL of its chat API.
 */
@Tag("external")
@Timeout(600)
class IncidentsTest {
  private static final Duration WINDOW = ofSeconds(2);
  private static final int WORDS = 40;
  private static final int INCIDENT_CALLS = 24;

  private final String server = System.getProperty("server.url");
  private final OkHttpClient plain = new OkHttpClient.Builder().readTimeout(ofSeconds(60)).build();
  private final SplittableRandom random = new SplittableRandom();
  private final List<Incident> incidents = new ArrayList<>();
  private Gateway gateway;
  private LlmLatency latency;
  private OkHttpClient measured;

  private record Incident(Cause cause, Instant from, Instant to, Snapshot snapshot) {}

  @Test
  void eachIsNamedByTheSnapshotAndByTheReport(@TempDir Path folder) throws Exception {
    Path log = Path.of(System.getProperty("call.log", folder.resolve("calls.jsonl").toString()));
    try (Gateway opened = new Gateway(server, plain);
        LlmLatency running =
            LlmLatency.builder()
                .defaultRules()
                .listener(TrendAlerts.builder().window(WINDOW).logWarnings(false).build())
                .listener(CallLog.open(log))
                .build()) {
      gateway = opened;
      latency = running;
      measured =
          OkHttpLatency.create(latency)
              .instrument(plain.newBuilder().connectionPool(new ConnectionPool()).build());
      for (int i = 0; i < 10; i++) {
        chat(plain, gateway.url(), WORDS, random);
      }
      callFor(60, WINDOW.multipliedBy(5), WORDS);

      stage(Cause.QUEUE, this::callBesideAnotherClient);
      stage(Cause.QUEUE_OR_NETWORK, this::callOverASlowNetwork);
      stage(Cause.LONGER_PROMPTS, () -> callAndLook(8 * WORDS));
      stage(Cause.RATE_LIMITING, this::callUnderARateLimit);
    }

    for (Incident incident : incidents) {
      System.out.println(incident.snapshot().toString().split("\n\n", 2)[0]);
      assertThat(incident.snapshot().toString()).startsWith("In short").contains("What changed");
      assertNamed(incident, Cli.JSON.readTree(incident.snapshot().toJson()));
      Cli report =
          Cli.run(
              "report", log, "--since", incident.from(), "--until", incident.to(), "--json", "-");
      assertNamed(incident, Cli.JSON.readTree(report.out()));
    }
  }

  private static void assertNamed(Incident incident, JsonNode report) {
    JsonNode change = report.at("/changes/0");
    System.out.println(
        incident.cause() + " from " + incident.from() + ": " + change.path("text").asText());
    assertThat(change.at("/causes/0").asText())
        .as("%s", change)
        .isEqualTo(Formats.label(incident.cause()));
    assertThat(change.path("scenario").asText()).isEqualTo("chat");
  }

  /** Runs an incident, and then healthy calls until the application has seen that it is over. */
  private void stage(Cause cause, Callable<Snapshot> incident) throws Exception {
    Instant from = Instant.now();
    Snapshot snapshot = incident.call();
    incidents.add(new Incident(cause, from, Instant.now(), snapshot));
    int windows = 0;
    do {
      callFor(10, WINDOW, WORDS);
    } while (++windows < 5
        && latency.snapshot().changes().stream()
            .anyMatch(change -> change.causes().contains(cause)));
  }

  /** The other client's prompts vary, as real ones do, and it is not measured. */
  private Snapshot callBesideAnotherClient() throws Exception {
    AtomicBoolean over = new AtomicBoolean();
    SplittableRandom others = random.split();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    Future<?> load =
        thread.submit(
            () -> {
              for (int i = 0; i < 1_000 && !over.get(); i++) {
                chat(plain, server, WORDS * others.nextInt(2, 14), others);
              }
              return null;
            });
    try {
      return callAndLook(WORDS);
    } finally {
      over.set(true);
      thread.shutdown();
      load.get();
    }
  }

  /**
   * The connection is open already and llama.cpp reports no queue, so nothing can tell the two
   * apart.
   */
  private Snapshot callOverASlowNetwork() throws IOException {
    gateway.oneWayMillis = 300;
    Snapshot snapshot = callAndLook(WORDS);
    gateway.oneWayMillis = 0;
    return snapshot;
  }

  private Snapshot callUnderARateLimit() throws IOException {
    gateway.limitsRate = true;
    Snapshot snapshot = callAndLook(WORDS);
    gateway.limitsRate = false;
    return snapshot;
  }

  private Snapshot callAndLook(int words) throws IOException {
    callFor(INCIDENT_CALLS, WINDOW.multipliedBy(3), words);
    return latency.snapshot();
  }

  /** Makes at least so many calls, for at least so long. */
  private void callFor(int calls, Duration time, int words) throws IOException {
    Instant end = Instant.now().plus(time);
    for (int i = 0; i < calls || (i < 1_000 && Instant.now().isBefore(end)); i++) {
      chat(measured, gateway.url(), words, random);
    }
  }

  private static void chat(OkHttpClient client, String url, int words, SplittableRandom random)
      throws IOException {
    String prompt =
        random.ints(words, 100, 1_000).mapToObj(String::valueOf).collect(Collectors.joining(" "));
    String body =
        """
        {"model": "tiny", "stream": true, "stream_options": {"include_usage": true},
         "max_tokens": 4, "ignore_eos": true, "messages": [{"role": "user", "content": "%s"}]}
        """
            .formatted(prompt);
    Request request =
        new Request.Builder()
            .url(url)
            .header("X-LLM-Latency-Scenario", "chat")
            .post(RequestBody.create(body, Gateway.JSON))
            .build();
    try (Response response = client.newCall(request).execute()) {
      response.body().bytes();
    }
  }
}
