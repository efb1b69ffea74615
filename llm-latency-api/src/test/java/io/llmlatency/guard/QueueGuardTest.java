package io.llmlatency.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.CallBuilder;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Opener;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.TokenIterator;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.log.CallLogFormat;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class QueueGuardTest {
  private final Rig rig = new Rig();
  private final List<GuardDecision> heard = new CopyOnWriteArrayList<>();
  private final QueueGuard.Builder builder =
      QueueGuard.builder(rig.latency).listener((decision, request, queued) -> heard.add(decision));
  private final List<CallRecorder> open = new CopyOnWriteArrayList<>();

  private GuardDecision call(QueueGuard guard) {
    CallBuilder call = rig.latency.call("large");
    guard.route(call.request(), () -> open.add(call.start()), queued -> false);
    return heard.get(heard.size() - 1);
  }

  private void call(QueueGuard guard, int times) {
    IntStream.range(0, times).forEach(i -> call(guard));
  }

  /** A whole answer whose server says how long it was queued. */
  private GuardDecision finishedAfterQueue(QueueGuard guard, long seconds) {
    CallBuilder call = rig.latency.call("large").notStreamed();
    return guard.route(
        call.request(),
        () -> {
          CallRecorder recorder = call.start();
          rig.clock.advance(ofSeconds(seconds + 2));
          recorder.timings(
              ServerTimings.builder().prefill(ofSeconds(1)).decode(ofSeconds(1)).build());
          recorder.end();
          return heard.get(heard.size() - 1);
        },
        queued -> GuardDecision.DIVERTED);
  }

  @Test
  void threadsThatAskAtOnceGetExactlyTheAllowedPlaces() throws Exception {
    QueueGuard guard = builder.maxWaiting(10).build();
    CyclicBarrier together = new CyclicBarrier(50);
    ExecutorService threads = Executors.newFixedThreadPool(50);
    Callable<GuardDecision> ask =
        () -> {
          together.await();
          return call(guard);
        };

    for (Future<GuardDecision> asked : threads.invokeAll(Collections.nCopies(50, ask))) {
      asked.get();
    }
    threads.shutdown();

    assertThat(open).hasSize(10);
  }

  @Test
  void aLongQueueIsLimitedExactlyAndAnAdmissionLooksAtFewOfItsCalls() {
    AtomicLong looks = new AtomicLong();
    ListenerContext real = rig.latency.context();
    InvocationHandler counting =
        (proxy, method, arguments) -> {
          looks.addAndGet(method.getName().equals("mayReasonUnseen") ? 1 : 0);
          return method.invoke(real, arguments);
        };
    ListenerContext context =
        (ListenerContext)
            Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ListenerContext.class}, counting);
    EndpointQueue queue = new EndpointQueue("a:1", new Thresholds(5_000, 1, 1), context);
    CallRequest request = rig.latency.call("large").request();

    long admitted =
        IntStream.range(0, 6_000).filter(i -> queue.admit(request).entry() != null).count();

    assertThat(admitted).isEqualTo(5_000);
    assertThat(looks.get() / 6_000).isLessThan(40);
  }

  @Test
  void iteratesOverThePrimaryOrTheFallbackAndRecordsWhich() throws IOException {
    QueueGuard guard = builder.maxWaiting(1).build();
    Supplier<TokenIterator<String>> ask =
        () ->
            guard.iterate(
                rig.latency.call("large"),
                List.of("wise")::iterator,
                queued -> rig.latency.call("small").iterate(List.of("quick")::iterator));

    try (TokenIterator<String> first = ask.get();
        TokenIterator<String> second = ask.get()) {
      assertThat(List.of(first.next(), second.next())).containsExactly("wise", "quick");
    }

    assertThat(rig.calls)
        .extracting(call -> new String(CallLogFormat.line(call), UTF_8))
        .satisfiesExactly(
            line -> assertThat(line).contains("small", "\"guard\":\"diverted\""),
            line -> assertThat(line).contains("large", "\"guard\":\"admitted\""));
  }

  @Test
  void withNoFallbackTheCallerLearnsTheExpectedWaitAndNothingIsSent() {
    QueueGuard guard = builder.maxWaiting(1).hold(ofSeconds(5)).build();
    call(guard);

    assertThatThrownBy(() -> guard.iterate(rig.latency.call("large"), () -> null))
        .isInstanceOfSatisfying(
            QueuedException.class,
            refusal ->
                assertThat(refusal.queued())
                    .isEqualTo(new Queued("model large", Queued.Reason.LENGTH, 1, ofSeconds(5))));
    assertThat(heard).endsWith(GuardDecision.QUEUED);
    assertThat(rig.onlyCall().request().guardDecision()).contains(GuardDecision.QUEUED);
    assertThat(rig.onlyCall().reply().errorType()).contains(QueuedException.class.getName());
  }

  @Test
  void comesBackOnlyAfterTheHoldAndAtHalfTheThreshold() {
    QueueGuard guard = builder.maxWaiting(4).build();
    call(guard, 5);

    open.get(0).token();
    rig.clock.advance(ofSeconds(3));
    assertThat(call(guard)).isEqualTo(GuardDecision.DIVERTED);
    open.get(1).token();
    assertThat(call(guard)).isEqualTo(GuardDecision.ADMITTED);

    call(guard, 2);
    open.forEach(CallRecorder::token);
    assertThat(call(guard)).isEqualTo(GuardDecision.DIVERTED);
    rig.clock.advance(ofSeconds(2));
    assertThat(call(guard)).isEqualTo(GuardDecision.ADMITTED);
  }

  @Test
  void callsThatHangDoNotKeepThePrimaryShutForGood() {
    QueueGuard guard = builder.maxWaiting(2).build();
    call(guard, 3);

    rig.clock.advance(ofSeconds(30));
    assertThat(call(guard)).isEqualTo(GuardDecision.PROBE);
    assertThat(call(guard)).isEqualTo(GuardDecision.DIVERTED);
    open.get(2).token();
    call(guard, 2);

    assertThat(heard).endsWith(GuardDecision.ADMITTED, GuardDecision.ADMITTED);
  }

  @Test
  void aCallThatFailsOrNeverStartsGivesUpItsPlace() {
    QueueGuard guard = builder.maxWaiting(1).build();
    IOException failure = new IOException();
    Opener<Iterator<String>, IOException> broken =
        () -> {
          throw failure;
        };

    assertThatThrownBy(() -> guard.iterate(rig.latency.call("large"), broken)).isSameAs(failure);
    assertThatThrownBy(() -> guard.route(rig.latency.call("large").request(), broken))
        .isSameAs(failure);

    assertThat(call(guard)).isEqualTo(GuardDecision.ADMITTED);
  }

  @Test
  void theQueueThatAServerReportsCountsWhereNoWaitCanBeWatched() {
    QueueGuard guard = builder.maxQueueTime(ofSeconds(2)).build();
    finishedAfterQueue(guard, 0);
    finishedAfterQueue(guard, 5);
    finishedAfterQueue(guard, 5);
    assertThat(finishedAfterQueue(guard, 5)).isEqualTo(GuardDecision.ADMITTED);

    assertThat(finishedAfterQueue(guard, 5)).isEqualTo(GuardDecision.DIVERTED);
    rig.clock.advance(ofSeconds(2));
    assertThat(finishedAfterQueue(guard, 5)).isEqualTo(GuardDecision.PROBE);
    rig.clock.advance(ofSeconds(2));
    assertThat(finishedAfterQueue(guard, 0)).isEqualTo(GuardDecision.PROBE);
    assertThat(finishedAfterQueue(guard, 0)).isEqualTo(GuardDecision.ADMITTED);
  }

  @Test
  void aLaterCallThatProvesPromptMakesAProbeNeedless() {
    QueueGuard guard = builder.maxQueueTime(ofSeconds(2)).build();
    finishedAfterQueue(guard, 0);
    call(guard, 3);
    rig.clock.advance(ofSeconds(6));
    call(guard);
    rig.clock.advance(ofSeconds(1));
    for (CallRecorder late : open.subList(0, 3)) {
      late.token();
      late.timings(ServerTimings.builder().queue(ofSeconds(6)).prefill(ofSeconds(1)).build());
      late.end();
    }
    assertThat(call(guard)).isEqualTo(GuardDecision.DIVERTED);

    open.get(3).token();
    rig.clock.advance(ofSeconds(2));

    assertThat(call(guard)).isEqualTo(GuardDecision.ADMITTED);
  }

  @Test
  void aVerdictIsNotKeptThroughALull() {
    QueueGuard guard = builder.maxQueueTime(ofSeconds(2)).build();
    LongStream.of(0, 5, 5, 5, 5).forEach(seconds -> finishedAfterQueue(guard, seconds));
    assertThat(heard).endsWith(GuardDecision.DIVERTED);

    rig.clock.advance(ofSeconds(40));
    call(guard, 2);

    assertThat(heard).endsWith(GuardDecision.ADMITTED, GuardDecision.ADMITTED);
  }

  @Test
  void unguardedHttpCallsCountButDivertedOnesAndOtherEndpointsDoNot() {
    QueueGuard guard = builder.maxWaiting(1).build();
    CallRequest chat = rig.latency.http().describe(FakeRequest.chat()).orElseThrow();
    HttpExchange unguarded = rig.send(FakeRequest.chat());

    HttpExchange diverted = guard.route(chat, () -> null, queued -> rig.send(FakeRequest.chat()));
    assertThat(call(guard)).isEqualTo(GuardDecision.ADMITTED);
    unguarded.closed();
    rig.clock.advance(ofSeconds(2));

    assertThat(guard.route(chat, () -> "primary")).isEqualTo("primary");
    diverted.closed();
  }

  @Test
  void refusesABadSettingByName() {
    assertThatThrownBy(() -> builder.maxWaiting(0)).hasMessageContaining("maxWaiting");
    assertThatThrownBy(() -> builder.maxQueueTime(ofSeconds(-1)))
        .hasMessageContaining("maxQueueTime");
    assertThatThrownBy(() -> builder.hold(Duration.ZERO)).hasMessageContaining("hold");
    assertThatThrownBy(builder::build).hasMessageContaining("maxWaiting, maxQueueTime or both");
  }
}
