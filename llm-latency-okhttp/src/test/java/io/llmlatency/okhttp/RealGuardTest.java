package io.llmlatency.okhttp;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Split;
import io.llmlatency.guard.QueueGuard;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Needs two real servers with the model {@code tiny}: {@code -Dprimary.url} with one slot, and
 * {@code -Dfallback.url} with a slot for every call.
 */
@Tag("external")
@Timeout(180)
class RealGuardTest {
  private static final int CALLS = 8;

  private final HttpUrl primary = HttpUrl.get(System.getProperty("primary.url"));
  private final HttpUrl fallback = HttpUrl.get(System.getProperty("fallback.url"));
  private final List<CallRecord> calls = new CopyOnWriteArrayList<>();
  private final LlmLatency latency = LlmLatency.builder().listener(calls::add).build();
  private final OkHttpClient plain = new OkHttpClient.Builder().readTimeout(ofSeconds(120)).build();
  private final OkHttpClient measured = OkHttpLatency.create(latency).instrument(plain);
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @BeforeEach
  void loadModels() throws IOException {
    OkHttpFixture.read(plain, request(fallback, 1));
    OkHttpFixture.read(measured, request(primary, 1));
  }

  @AfterEach
  void stop() {
    threads.shutdownNow();
    latency.close();
  }

  @Test
  void aBurstGoesToTheFallbackAndGetsItsFirstTokensSooner() throws Exception {
    Duration unguarded = slowestFirstToken(burst(measured));

    List<CallRecord> guardedCalls = burst(guarded(QueueGuard.builder(latency).maxWaiting(1)));

    Duration guarded = slowestFirstToken(guardedCalls);
    List<GuardDecision> decisions = guardedCalls.stream().map(RealGuardTest::decision).toList();
    System.out.printf(
        "Slowest first token: %d ms unguarded, %d ms guarded, %s%n",
        unguarded.toMillis(), guarded.toMillis(), decisions);
    assertThat(guardedCalls).extracting(CallRecord::outcome).containsOnly(Outcome.OK);
    assertThat(decisions).filteredOn(GuardDecision.ADMITTED::equals).hasSizeBetween(1, 2);
    assertThat(guarded).isLessThan(unguarded.dividedBy(2));
  }

  @Test
  void anotherClientsQueueDivertsCallsUntilItHasGone() throws Exception {
    OkHttpClient client = guarded(QueueGuard.builder(latency).maxQueueTime(ofMillis(500)));
    for (int i = 0; i < 12; i++) {
      assertThat(shortCall(client)).as("under light load").isEqualTo(GuardDecision.ADMITTED);
    }
    assertThat(latency.context().unqueuedWait(calls.get(calls.size() - 1).request())).isPresent();

    // The other client keeps the only slot until it is told to stop.
    AtomicBoolean busy = new AtomicBoolean(true);
    List<Future<?>> running = new ArrayList<>();
    for (int i = 0; i < CALLS; i++) {
      running.add(threads.submit(() -> keepCalling(busy)));
    }
    Thread.sleep(300);
    List<Future<GuardDecision>> waiting =
        Stream.generate(() -> threads.submit(() -> shortCall(client))).limit(3).toList();
    Thread.sleep(1_200);
    assertThat(waiting).noneMatch(Future::isDone);
    assertThat(shortCall(client)).isEqualTo(GuardDecision.DIVERTED);

    busy.set(false);
    running.addAll(waiting);
    for (Future<?> call : running) {
      call.get();
    }
    Thread.sleep(2_000);
    assertThat(shortCall(client)).isEqualTo(GuardDecision.PROBE);
    assertThat(shortCall(client)).isEqualTo(GuardDecision.ADMITTED);
  }

  /** llama.cpp reports its timings in the first API only, so the second has just the floor. */
  @ParameterizedTest
  @CsvSource({"/v1/chat/completions, REPORTED", "/v1/messages, ESTIMATED"})
  void aQueueOfCallsThatAreNotStreamedDivertsTheNext(String path, Split split) throws Exception {
    OkHttpClient client = guarded(QueueGuard.builder(latency).maxQueueTime(ofMillis(200)));
    IntFunction<Callable<String>> whole =
        tokens ->
            () ->
                OkHttpFixture.read(
                    client, request(primary, tokens, false).url(primary.resolve(path)));
    for (int i = 0; i < 20; i++) {
      whole.apply(4 << (i % 4)).call();
      assertThat(decision(calls.get(calls.size() - 1))).isEqualTo(GuardDecision.ADMITTED);
    }
    assertThat(calls.get(calls.size() - 1).split()).isEqualTo(split);

    List<Future<String>> answers = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      answers.add(threads.submit(whole.apply(256)));
      Thread.sleep(50); // So that they reach the server in the order of their admission.
    }
    for (Future<String> answer : answers) {
      answer.get();
    }

    assertThat(shortCall(client)).isEqualTo(GuardDecision.DIVERTED);
  }

  private Void keepCalling(AtomicBoolean busy) throws IOException {
    for (int i = 0; i < 10 && busy.get(); i++) {
      OkHttpFixture.read(plain, request(primary, 128));
    }
    return null;
  }

  private OkHttpClient guarded(QueueGuard.Builder guard) {
    OkHttpGuard interceptor =
        OkHttpGuard.builder(guard.build()).fallbackServer(fallback, Headers.of()).build();
    return OkHttpLatency.create(latency)
        .instrument(plain.newBuilder().addInterceptor(interceptor).build());
  }

  private List<CallRecord> burst(OkHttpClient client) throws Exception {
    calls.clear();
    Callable<String> chat = () -> OkHttpFixture.read(client, request(primary, 128));
    for (Future<String> answer : threads.invokeAll(Collections.nCopies(CALLS, chat))) {
      answer.get();
    }
    return List.copyOf(calls);
  }

  private GuardDecision shortCall(OkHttpClient client) throws IOException {
    OkHttpFixture.read(client, request(primary, 8));
    return decision(calls.get(calls.size() - 1));
  }

  private static GuardDecision decision(CallRecord call) {
    return call.request().guardDecision().orElseThrow();
  }

  private static Duration slowestFirstToken(List<CallRecord> calls) {
    return Collections.max(
        calls.stream().map(call -> call.timeline().firstToken().orElseThrow()).toList());
  }

  private static Request.Builder request(HttpUrl server, int tokens) {
    return request(server, tokens, true);
  }

  private static Request.Builder request(HttpUrl server, int tokens, boolean streamed) {
    String body =
        """
        {"model": "tiny", "stream": %b, "stream_options": {"include_usage": true},
         "max_tokens": %d, "ignore_eos": true, "messages": [{"role": "user", "content": "%s"}]}
        """
            .formatted(streamed, tokens, UUID.randomUUID());
    return new Request.Builder()
        .url(server.resolve("/v1/chat/completions"))
        .post(RequestBody.create(body, OkHttpFixture.JSON));
  }
}
