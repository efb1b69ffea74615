package io.llmlatency.alert;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.testing.FakeClock;
import io.llmlatency.testing.Made;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Windows, events and limits. */
class TrendAlertsTest {
  private final FakeClock clock = new FakeClock();
  private final List<Alert> events = new ArrayList<>();
  private TrendAlerts alerts;
  private LlmLatency latency;
  private long expectedFaults;

  @BeforeEach
  void useDefaults() {
    use(TrendAlerts.builder().logWarnings(false));
  }

  @AfterEach
  void everyFaultWasCounted() {
    assertThat(latency.faultCount()).isEqualTo(expectedFaults);
  }

  @Test
  void anIncidentGivesOneEventWhenItStartsAndOneWhenItClears() {
    windows(0, 3, 200);
    windows(3, 6, 400);
    windows(6, 9, 200);

    assertThat(events)
        .extracting(Alert::toString)
        .containsExactly(
            "prefill is slower: P50 rose from 200 ms to 400 ms"
                + " (scenario default, model m, at llm.test:443)",
            "prefill was slower: P50 rose from 200 ms to 400 ms"
                + " (scenario default, model m, at llm.test:443)");
    assertThat(events.get(1).startedAt()).isBetween(minute(19), minute(20));
    assertThat(events.get(1).clearedAt().orElseThrow()).isBetween(minute(34), minute(35));
    assertThat(alerts.finish().alerts()).containsExactly(events.get(1));
    assertThat(alerts.finish().judgedWindows()).isEqualTo(6);
  }

  @Test
  void readingJudgesTheLastWindowOnlyOnceTheClockHasPassedIt() {
    windows(0, 3, 200);
    windows(3, 4, 400);

    clock.at(1_199_000);
    assertThat(alerts.snapshot().active()).isEmpty();
    clock.at(1_200_000);
    assertThat(alerts.snapshot().active()).hasSize(1);
  }

  @Test
  void readingChangesNothing() {
    windows(0, 3, 200);
    windows(3, 4, 400);
    clock.at(1_200_000);
    AlertSnapshot read = alerts.snapshot();

    assertThat(alerts.snapshot()).isEqualTo(read);
    assertThat(events).isEmpty();
    assertThat(alerts.finish()).isEqualTo(read);
    assertThat(events).isEqualTo(read.alerts());
  }

  @Test
  void aReadingWhileWindowsCloseShowsEachActiveAlertOnceBesideItsChange() {
    // Other traffic makes a reading take long enough for a window to close.
    IntStream.range(0, 5_000).forEach(i -> Made.at(2e5).scenario("s" + i % 50).into(latency));
    windows(0, 3, 200);
    clock.at(1e9);
    CompletableFuture<Void> calls =
        CompletableFuture.runAsync(
            () -> IntStream.range(3, 200).forEach(i -> windows(i, i + 1, i % 4 < 2 ? 2_000 : 200)));

    do {
      AlertSnapshot read = alerts.snapshot();
      assertThat(read.active()).hasSameSizeAs(read.changes());
    } while (!calls.isDone());
    calls.join();
    assertThat(events).hasSizeGreaterThan(50);
  }

  @Test
  void oneCallWithAWrongDateDoesNotMoveTime() {
    Made.at(9e8).into(latency);
    windows(0, 2, 200);
    Made.at(9e8).into(latency);
    windows(2, 3, 200);
    Made.at(-9e8).into(latency);
    windows(3, 4, 400);

    assertThat(alerts.finish().judgedWindows()).isEqualTo(1);
    assertThat(events).singleElement().matches(alert -> alert.startedAt().isBefore(minute(20)));
  }

  @Test
  void goesOnAfterTheClockWasSetBack() {
    windows(100, 104, 200);
    windows(0, 2, 400);

    assertThat(events).hasSize(1);
  }

  @Test
  void aResetAcceptsThePresent() {
    windows(0, 3, 200);
    windows(3, 5, 400);
    alerts.resetBaselines();
    windows(5, 12, 400);

    assertThat(events).extracting(Alert::isActive).containsExactly(true, false);
  }

  @Test
  void anAlertClearsOnceOtherTrafficHasTakenOverAndReturnsWithItsOwn() {
    windows(0, 3, 200);
    windows(3, 5, 400);
    for (int second = 5 * 300; second < 20 * 300; second += 100) {
      Made.at(second).scenario("other").into(latency);
    }
    assertThat(events).extracting(Alert::isActive).containsExactly(true, false);

    windows(20, 22, 400);
    assertThat(events).extracting(Alert::isActive).containsExactly(true, false, true);
  }

  @Test
  void aCallbackThatThrowsHarmsNoOther() {
    Consumer<Alert> broken =
        unused -> {
          throw new IllegalStateException();
        };
    use(TrendAlerts.builder().logWarnings(false).onAlert(broken));
    expectedFaults = 1;
    windows(0, 3, 200);
    windows(3, 5, 400);

    assertThat(events).hasSize(1);
  }

  @Test
  void keysBeyondTheCapAreCountedUntilAnIdleOneGivesWay() {
    use(TrendAlerts.builder().logWarnings(false).maxKeys(2));
    IntStream.range(0, 5).forEach(i -> Made.at(0).scenario("s" + i).into(latency));
    windows(20, 23, 200);
    windows(23, 24, 400);

    assertThat(alerts.finish().unwatchedCalls()).isEqualTo(3);
    assertThat(events).hasSize(1);
  }

  @Test
  void logsAWarningAndThenThatItIsOver() {
    List<String> lines = new ArrayList<>();
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord line) {
            lines.add(line.getLevel() + " " + line.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    Logger logger = Logger.getLogger("io.llmlatency.alert");
    logger.addHandler(handler);
    use(TrendAlerts.builder());
    windows(0, 3, 200);
    windows(3, 4, 400);
    windows(4, 6, 200);
    logger.removeHandler(handler);

    assertThat(lines).containsExactly("WARNING " + events.get(0), "INFO " + events.get(1));
  }

  private void use(TrendAlerts.Builder builder) {
    alerts = builder.clock(clock).onAlert(events::add).build();
    latency = LlmLatency.builder().listener(alerts).build();
  }

  private void windows(int from, int to, double prefill) {
    for (int second = from * 300; second < to * 300; second += 5) {
      Made.at(second).prefill(prefill).into(latency);
    }
  }

  private static Instant minute(int minute) {
    return FakeClock.START.plusSeconds(60L * minute);
  }
}
