package io.llmlatency.compatibility.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.compatibility.testing.Tunnel;
import io.llmlatency.log.CallLog;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every adapter promises. Times are those of the fixture's clock, and so are exact. */
abstract class AdapterContract extends Script {
  AdapterContract(Dialect dialect) {
    super(dialect);
  }

  /** Waits for a call whose caller has let go of the answer. */
  CallRecord droppedCall() {
    return fixture.collectedCall();
  }

  /** Returns the timeout that {@link Caller.Settings#timeout} sets. */
  Optional<Duration> configuredTimeout(ClientTimeouts timeouts) {
    return timeouts.total();
  }

  @Test
  void aCallLastsUntilItsBodyEnds() {
    Answer answer = open(50);
    firstToken(answer, 800);
    finish(answer, 3000);

    CallRecord call = fixture.answeredCall();
    assertThat(call.timeline().sent()).contains(Duration.ZERO);
    assertThat(call.timeline().headers()).contains(ofMillis(50));
    assertThat(call.timeline().firstToken()).contains(ofMillis(800));
    assertThat(call.duration()).isEqualTo(ofMillis(3000));
    assertThat(call.phase(Phase.SERVER)).contains(ofMillis(800));
    assertThat(call.phase(Phase.DECODE)).contains(ofMillis(2200));
    assertThat(call.request().bytes()).contains((long) server.body().length());
    assertThat(configuredTimeout(call.request().timeouts())).contains(LONG_TIMEOUT);
  }

  @Test
  void tlsChangesNothing() {
    fixture.server.useTls();

    aCallLastsUntilItsBodyEnds();
  }

  @Test
  void theClientsProxyIsUsedAndTheCallIsStillTheServers() throws IOException {
    fixture.server.useTls();
    Tunnel tunnel = fixture.using(new Tunnel(fixture.server));
    proxy = tunnel.address();

    aCallLastsUntilItsBodyEnds();

    assertThat(tunnel.requests)
        .singleElement()
        .asString()
        .startsWith("CONNECT " + fixture.server.endpoint());
  }

  @Test
  void eachTokenReachesTheCallerBeforeTheNextIsSent() {
    Answer answer = open(780);
    firstToken(answer, 800);
    token(answer, 820, " sky");
    token(answer, 840, " scatters");
    server.send(dialect.finishReason(), dialect.terminator()).end();
    assertThat(answer.rest()).isEmpty();

    CallRecord call = fixture.answeredCall();
    assertThat(call.timePerOutputToken()).contains(ofMillis(20));
    assertThat(call.looksLikeSlowServer()).isFalse();
  }

  @Test
  void theRequestDiffersOnlyByItsTraceHeader() {
    chat(Map.of(LlmLatency.SCENARIO_HEADER, "summary", LlmLatency.CALL_HEADER, "unknown"));
    Conversation measured = server;
    use(null, LONG_TIMEOUT, null);
    chat(Map.of());

    assertThat(fixture.answeredCall().request().scenario()).isEqualTo("summary");
    assertThat(measured.target()).isEqualTo(server.target());
    assertThat(measured.body()).isEqualTo(server.body());
    measured.headers().remove("traceparent");
    assertThat(measured.headers().keySet()).isEqualTo(server.headers().keySet());
  }

  @Test
  void aSlowConsumerDoesNotPassForSlowDecode() throws InterruptedException {
    Answer answer = open(10);
    firstToken(answer, 20);
    // More than a client reads ahead, so that most of it waits for the caller.
    String text = "x".repeat(100_000);
    Task<Object> sending =
        Task.start(
            () -> {
              IntStream.range(0, 8).forEach(i -> server.send(dialect.token(text)));
              server.send(dialect.finishReason(), dialect.terminator()).end();
              return null;
            });
    for (int i = 1; answer.hasNext(); i++) {
      answer.next();
      Thread.sleep(10); // Lets the client take what it has already asked for.
      fixture.at(20 + 100L * i);
    }
    sending.get();

    CallRecord call = fixture.call();
    assertThat(call.flags()).contains(Flag.SLOW_CONSUMER);
    assertThat(call.timePerOutputToken()).isEmpty();
    assertThat(call.interTokenLatency()).isEmpty();
  }

  @Test
  void closingEarlyAndTwiceIsOneCancelledCall() {
    Answer answer = open(10);
    firstToken(answer, 20);
    fixture.at(30);
    answer.close();
    answer.close();

    assertEnded(fixture.call(), Outcome.CANCELLED, 30);
    server.awaitHangUp();
  }

  @Test
  void cancellingDoesNotWaitForABlockedReader() {
    Answer answer = open(10);
    firstToken(answer, 20);
    Task<Boolean> reading = Task.start(answer::hasNext).blocked();
    fixture.at(30);
    answer.cancel();

    reading.failure();
    assertEnded(fixture.call(), Outcome.CANCELLED, 30);
    server.awaitHangUp();
  }

  @Test
  void cancellingEndsTheCallThoughNobodyIsReading() {
    Answer answer = open(10);
    firstToken(answer, 20);
    fixture.at(30);
    answer.cancel();

    assertEnded(fixture.call(), Outcome.CANCELLED, 30);
    server.awaitHangUp();
  }

  @Test
  void aDroppedAnswerIsAbandonedAtItsLastActivity() {
    firstToken(open(10), 20);
    fixture.at(5000);

    assertEnded(droppedCall(), Outcome.ABANDONED, 20);
  }

  @Test
  void anUntouchedBodyIsStillOneCall() {
    open(50);
    fixture.at(5000);

    CallRecord call = droppedCall();
    assertThat(call.outcome()).isEqualTo(Outcome.ABANDONED);
    assertThat(call.duration()).isEqualTo(ofMillis(50));
  }

  @Test
  void callsThatWereClosedEarlyLeaveNothingInFlight() {
    List<Answer> answers = Stream.generate(() -> open(0)).limit(3).toList();
    answers.forEach(Answer::close);
    chat(Map.of());

    assertThat(
            Stream.generate(fixture::call)
                .limit(4)
                .map(call -> call.request().inFlightAtStart().orElseThrow()))
        .containsExactly(0, 1, 2, 0);
  }

  @Test
  void manyEarlyClosesLeaveNothingBehind() {
    chat(Map.of()); // So that loading classes does not use up the second.
    fixture.answeredCall();
    List<WeakReference<CallRequest>> requests = new ArrayList<>();
    long deadline = System.nanoTime() + Duration.ofSeconds(1).toNanos();
    do {
      Task<Object> closing = Task.start(Executors.callable(open(0)::close));
      CallRecord call = fixture.call();
      if (!server.isHttp2()) {
        server.breakOff(); // Or OkHttp would spend 100 ms on draining the body.
      }
      closing.failure();
      assertThat(call.outcome()).isEqualTo(Outcome.CANCELLED);
      assertThat(call.request().inFlightAtStart()).contains(0);
      requests.add(new WeakReference<>(call.request()));
    } while (requests.size() < 10 || (requests.size() < 5_000 && System.nanoTime() < deadline));

    // Whatever keeps a call keeps its request. A client may hold on to its latest few.
    Await.until(
        "the closed calls are collected",
        () -> {
          System.gc();
          return requests.stream().filter(request -> !request.refersTo(null)).count() <= 3;
        });
  }

  @Test
  void anErrorInsideAStreamIsAnErrorWithTheProvidersCode() {
    assertThat(
            endedBy(server -> server.send(dialect.error("overloaded")).end()).reply().errorType())
        .get()
        .isIn("server_error", "overloaded_error", "modelStreamErrorException");
  }

  @Test
  void aStreamThatJustStopsIsTruncated() {
    assertEnded(endedBy(Conversation::end), Outcome.TRUNCATED, 30);
  }

  @Test
  void aFinishReasonWithNoTerminatorIsASuccess() {
    assertEnded(endedBy(server -> server.send(dialect.finishReason()).end()), Outcome.OK, 30);
  }

  @Test
  void aBrokenConnectionIsAnError() {
    assertEnded(endedBy(Conversation::breakOff), Outcome.ERROR, 30);
  }

  @Test
  void aRefusedConnectionIsNetworkTimeAndTheSameException() {
    fixture.server.close();
    Throwable measured = ask(Map.of()).failure();
    use(null, LONG_TIMEOUT, null);

    assertThat(measured).hasSameClassAs(ask(Map.of()).failure());
    CallRecord call = fixture.call();
    assertThat(call.outcome()).isEqualTo(Outcome.ERROR);
    assertThat(call.request().model()).contains("m");
    assertThat(call.phases()).containsKey(Phase.NETWORK).doesNotContainKey(Phase.SERVER);
  }

  @Test
  void theClientsTimeoutStillFires() {
    chat(Map.of()); // So that loading classes does not use up the timeout.
    fixture.answeredCall();
    use(fixture.latency, ofMillis(300), null);

    assertThat(ask(Map.of()).failure()).isNotNull();
    assertThat(fixture.call().outcome()).isEqualTo(Outcome.TIMEOUT);
  }

  @Test
  void theSpanKeepsItsParentThoughOtherThreadsReadAndClose() {
    Caller caller = caller();
    Task<Answer> asking =
        Task.start(
            () ->
                fixture.underParent(
                    () -> {
                      Span parent = Span.current();
                      Answer opened = caller.ask(Map.of());
                      assertThat(Span.current()).isSameAs(parent);
                      return opened;
                    }));
    Answer answer = respond(asking, 10);
    firstToken(answer, 20);
    finish(answer, 40);
    answer.close();

    fixture.answeredCall();
    fixture.assertLineage("parent", "chat m", "decode");
    assertThat(fixture.spans()).extracting(SpanData::getName).endsWith("decode", "chat m");
  }

  @Test
  void eachAttemptIsACallAndTheLastHoldsAllThatTheCallerWaited() {
    use(fixture.latency, LONG_TIMEOUT, () -> fixture.at(1050));
    refuseOnceAndAnswer(ask(Map.of()));

    CallRecord refused = fixture.call();
    assertThat(refused.request().attempt()).isEqualTo(1);
    assertThat(refused.reply().errorType()).contains("429");
    assertThat(refused.duration()).isEqualTo(ofMillis(50));
    CallRecord retried = fixture.answeredCall();
    assertJoined(retried);
    assertThat(retried.request().startedAt()).isEqualTo(refused.request().startedAt());
    assertThat(retried.flags()).contains(Flag.ATTEMPTS_RECORDED);
  }

  @Test
  void aWrapperMakesFailedAttemptsAndBackOffTheClientPhase() {
    Caller caller = use(fixture.latency, LONG_TIMEOUT, () -> fixture.at(1050));
    refuseOnceAndAnswer(
        Task.start(() -> fixture.latency.call("m").iterate(() -> caller.ask(Map.of()))));

    assertJoined(fixture.answeredCall());
  }

  @Test
  void aHandleJoinsARequestFromAnotherThread() throws Exception {
    use(fixture.latency, LONG_TIMEOUT, () -> fixture.at(1050));
    CallRecorder wrapper = fixture.underParent(() -> fixture.latency.call("m").start());
    refuseOnceAndAnswer(ask(Map.of(LlmLatency.CALL_HEADER, wrapper.handle())));
    wrapper.end();

    assertJoined(fixture.answeredCall());
    fixture.assertLineage("parent", "chat m");
  }

  @Test
  void aWrapperWithAnotherNameThatFailsAfterAGoodAnswerIsOneCall() {
    Caller caller = caller();
    Task<Iterator<String>> asking =
        Task.start(
            () ->
                fixture
                    .latency
                    .call("alias")
                    .iterate(
                        () -> {
                          caller.ask(Map.of()).rest();
                          throw new IOException("the answer does not parse");
                        }));

    dialect.serve(fixture.server.accept());

    assertThat(asking.failure()).isInstanceOf(IOException.class);
    fixture.answeredCall();
  }

  @Test
  void aWrapperWithAnotherNameForTheModelJoins() {
    Caller caller = caller();
    Iterator<String> answer =
        respond(
            Task.start(() -> fixture.latency.call("alias").iterate(() -> caller.ask(Map.of()))),
            10);

    firstToken(answer, 20);
    finish(answer, 400);

    fixture.answeredCall();
  }

  @Test
  void noSecretReachesASpanAMetricOrALogThoughAListenerThrows(@TempDir Path directory)
      throws IOException {
    Path file = directory.resolve("calls.jsonl");
    ByteArrayOutputStream warnings = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(warnings, new SimpleFormatter());
    Logger logger = Logger.getLogger("io.llmlatency");
    logger.addHandler(handler);
    logger.setUseParentHandlers(false);
    CallListener faulty =
        call -> {
          throw new IllegalStateException(call.request() + " " + call.reply());
        };
    try (LlmLatency latency =
        fixture.builder().listener(faulty).listener(CallLog.open(file)).build()) {
      use(latency, LONG_TIMEOUT, null);
      playSecrets();
    } finally {
      handler.close();
      logger.removeHandler(handler);
      logger.setUseParentHandlers(true);
    }

    assertThat(Files.readString(file)).hasLineCount(3).doesNotContain("SECRET");
    assertThat(warnings.toString(UTF_8))
        .containsOnlyOnce("Calls are unharmed")
        .doesNotContain("SECRET");
    assertThat(fixture.spans().toString()).contains("chat m").doesNotContain("SECRET");
    assertThat(fixture.metrics().toString()).contains("llm.latency.calls").doesNotContain("SECRET");
  }

  /** A success, an error inside a stream and an error status, each with something to hide. */
  private void playSecrets() {
    Task<String> reading = readAll(Map.of());
    server = fixture.server.accept();
    assertThat(server.target()).contains("key=" + Caller.API_KEY);
    assertThat(server.body()).contains(Caller.PROMPT);
    server
        .respond(200, dialect.contentType())
        .send(
            dialect.opening(),
            dialect.token("SECRET-answer"),
            dialect.finishReason(),
            dialect.terminator())
        .end();
    assertThat(reading.get()).isEqualTo("SECRET-answer");
    assertThat(fixture.call().outcome()).isEqualTo(Outcome.OK);

    assertThat(endedBy(server -> server.send(dialect.error("SECRET-error")).end()).outcome())
        .isEqualTo(Outcome.ERROR);

    Task<Answer> asking = ask(Map.of());
    fixture
        .server
        .accept()
        .reply(400, "{\"message\":\"SECRET\",\"error\":{\"message\":\"SECRET\"}}");
    assertThat(asking.failure()).isNotNull();
    assertThat(fixture.call().reply().errorType()).contains("400");
  }

  /** Plays a first token at 20 ms, and an ending at 30 ms. */
  private CallRecord endedBy(Consumer<Conversation> ending) {
    Answer answer = open(10);
    firstToken(answer, 20);
    Task<String> reading = Task.start(answer::rest).blocked();
    fixture.at(30);
    ending.accept(server);
    reading.failure();
    return fixture.call();
  }

  /** For an SDK whose retries only their thread tells from those of an equal call. */
  void assertEqualCallsKeepTheirOwnRetries() {
    Semaphore backOff = new Semaphore(0);
    use(fixture.latency, LONG_TIMEOUT, backOff::acquireUninterruptibly);
    for (int millis : List.of(0, 300)) {
      fixture.at(millis);
      readAll(Map.of());
      fixture.server.accept().reply(429, "{}");
      fixture.call();
    }
    fixture.at(1000);
    backOff.release(2);
    dialect.serve(fixture.server.accept());
    dialect.serve(fixture.server.accept());

    assertThat(List.of(fixture.answeredCall(), fixture.answeredCall()))
        .extracting(call -> call.phase(Phase.CLIENT).orElseThrow())
        .containsExactlyInAnyOrder(ofMillis(1000), ofMillis(700));
  }

  /** A 429 at 50 ms. The retry's first token comes at 1250 ms. */
  void refuseOnceAndAnswer(Task<? extends Iterator<String>> asking) {
    Conversation first = fixture.server.accept();
    fixture.at(50);
    first.reply(429, "{}");
    Iterator<String> answer = respond(asking, 1240);
    firstToken(answer, 1250);
    finish(answer, 1290);
  }

  private static void assertJoined(CallRecord call) {
    assertThat(call.request().attempt()).isEqualTo(2);
    assertThat(call.reply().httpStatus()).contains(200);
    assertThat(call.timeline().firstToken()).contains(ofMillis(1250));
    assertThat(call.phase(Phase.CLIENT)).contains(ofMillis(1050));
    assertThat(call.phase(Phase.SERVER)).contains(ofMillis(200));
    assertThat(call.flags()).contains(Flag.BACK_OFF);
  }

  private static void assertEnded(CallRecord call, Outcome outcome, long millis) {
    assertThat(call.outcome()).isEqualTo(outcome);
    assertThat(call.timeline().firstToken()).contains(ofMillis(20));
    assertThat(call.duration()).isEqualTo(ofMillis(millis));
  }
}
