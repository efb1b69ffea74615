package io.llmlatency;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.io.InterruptedIOException;
import java.lang.ref.Cleaner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class LifecycleTest {
  @Test
  void aDroppedCallIsAbandonedAtItsLastActivity() throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(1);
    Rig rig = new Rig();
    try (LlmLatency latency =
        LlmLatency.builder()
            .clock(rig.clock, rig.clock)
            .listener(rig.calls::add)
            .listener(call -> ended.countDown())
            .build()) {
      startAndDrop(latency, rig.clock);
      rig.clock.at(60_000);
      while (!ended.await(20, TimeUnit.MILLISECONDS)) {
        System.gc();
      }
    }

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.ABANDONED);
    assertThat(rig.onlyCall().duration()).isEqualTo(ofMillis(300));
  }

  private static void startAndDrop(LlmLatency latency, FakeClock clock) {
    CallRecorder recorder = latency.call("m").start();
    clock.at(300);
    recorder.token();
  }

  @Test
  void racingEndingsRecordOneCall() {
    Rig rig = new Rig();
    for (int i = 0; i < 2_000; i++) {
      CallRecorder recorder = rig.latency.call("m").start();
      CompletableFuture<Void> other = CompletableFuture.runAsync(recorder::close);
      recorder.end();
      other.join();
    }

    assertThat(rig.calls).hasSize(2_000);
    assertThat(rig.calls)
        .extracting(call -> call.request().inFlightAtStart().orElseThrow())
        .containsOnly(0);
  }

  @Test
  void aListenerThatThrowsCostsOnlyItsOwnMeasurement() {
    CallListener broken =
        new CallListener() {
          @Override
          public void onCall(CallRecord call) {}

          @Override
          public CallObserver onStart(CallRequest request) {
            throw new NoClassDefFoundError();
          }
        };
    Rig rig =
        new Rig(
            LlmLatency.builder()
                .listener(broken)
                .listener(
                    call -> {
                      throw new IllegalStateException();
                    }));

    try (var tokens = rig.latency.call("m").iterate(List.of("a", "b")::iterator)) {
      assertThat(tokens).toIterable().containsExactly("a", "b");
    }

    assertThat(rig.calls).hasSize(1);
    assertThat(rig.latency.faultCount()).isEqualTo(2);
  }

  @Test
  void closingRecordsOpenCallsWithoutHarmingThem() {
    Rig rig = new Rig();
    var tokens = rig.latency.call("m").iterate(List.of("a", "b")::iterator);

    rig.latency.close();

    assertThat(tokens).toIterable().containsExactly("a", "b");
    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.ABANDONED);
  }

  /** A caller may be done with a call while the client's thread is still recording it. */
  @Test
  void closingWaitsForACallThatAnotherThreadIsRecording() throws InterruptedException {
    CountDownLatch recording = new CountDownLatch(1);
    CompletableFuture<Boolean> closed = new CompletableFuture<>();
    CallListener slow =
        call -> {
          recording.countDown();
          closed.completeOnTimeout(false, 300, TimeUnit.MILLISECONDS).join();
        };
    List<String> events = new CopyOnWriteArrayList<>();
    class Sink implements CallListener, AutoCloseable {
      @Override
      public void onCall(CallRecord call) {
        events.add("call");
      }

      @Override
      public void close() {
        events.add("close");
        closed.complete(true);
      }
    }
    LlmLatency latency = LlmLatency.builder().listener(slow).listener(new Sink()).build();
    Thread client = new Thread(latency.call("m").start()::end);

    client.start();
    recording.await();
    latency.close();
    client.join();

    assertThat(events).containsExactly("call", "close");
  }

  @Test
  void aWallClockThatJumpsChangesNoFigure() {
    FakeClock ticker = new FakeClock();
    FakeClock wall = new FakeClock();
    List<CallRecord> calls = new ArrayList<>();
    try (LlmLatency latency =
            LlmLatency.builder().clock(wall, ticker).listener(calls::add).build();
        CallRecorder recorder = latency.call("m").start()) {
      wall.advance(Duration.ofHours(-1));
      ticker.at(250);
      recorder.token();
      recorder.end();
    }

    assertThat(calls).singleElement().extracting(CallRecord::duration).isEqualTo(ofMillis(250));
  }

  @Test
  void aCallThatIsDroppedAfterClosingIsNotKeptForEver() throws InterruptedException {
    Rig rig = new Rig();
    rig.latency.close();

    startAndDrop(rig.latency, rig.clock);
    while (rig.calls.isEmpty()) {
      System.gc();
      Thread.sleep(20);
    }

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.ABANDONED);
  }

  @Test
  void anApplicationsThreadIsNoCleanerWhateverItsName() throws InterruptedException {
    Rig rig = new Rig();
    Thread closing = new Thread(rig.open(FakeRequest.chat())::closed, "Cleaner-1");

    closing.start();
    closing.join();

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.CANCELLED);
  }

  @Test
  void aCleanersCloseAbandonsTheCall() throws InterruptedException {
    Rig rig = new Rig();
    HttpExchange exchange = rig.open(FakeRequest.chat());
    rig.clock.at(5000);

    Cleaner.create().register(new Object(), exchange::closed);
    while (rig.calls.isEmpty()) {
      System.gc();
      Thread.sleep(20);
    }

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.ABANDONED);
    assertThat(rig.onlyCall().duration()).isZero();
  }

  @Test
  void aTimeoutInConnectingIsNetworkTimeThoughTheRequestWasHandedOver() {
    Rig rig = new Rig();
    HttpExchange exchange = rig.send(FakeRequest.chat());

    rig.clock.at(2000);
    exchange.failed(new IllegalStateException(new ConnectTimeoutException()));

    assertThat(rig.onlyCall().outcome()).isEqualTo(Outcome.TIMEOUT);
    assertThat(rig.onlyCall().phase(Phase.NETWORK)).contains(ofMillis(2000));
  }

  /** As in Apache's client, on which the synchronous AWS SDK runs. */
  @SuppressWarnings("serial")
  private static final class ConnectTimeoutException extends InterruptedIOException {}
}
