package io.llmlatency.timeout;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.objective.Objectives;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Made;
import io.llmlatency.testing.Rig;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

class NotificationTest {
  private static final Hop USER = Hop.caller("user", ofSeconds(10));

  private final Logger logger = Logger.getLogger("io.llmlatency.timeout");
  private final List<String> logged = new CopyOnWriteArrayList<>();
  private final Handler handler =
      new Handler() {
        @Override
        public void publish(LogRecord entry) {
          logged.add(entry.getLevel() + " " + entry.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  @BeforeEach
  void listen() {
    logger.addHandler(handler);
  }

  @AfterEach
  void stopListening() {
    logger.removeHandler(handler);
  }

  @Test
  void everyInstanceWarnsOnceWithNoSetUp() {
    Rig rig = new Rig();

    for (int i = 0; i < 2_500; i++) {
      HttpExchange exchange =
          rig.send(FakeRequest.chat().withHeader("X-Stainless-Read-Timeout", "10"));
      rig.clock.advance(ofSeconds(10));
      exchange.failed(new SocketTimeoutException());
    }

    assertThat(logged).singleElement().asString().startsWith("WARNING").contains("10 s at client");
    assertThat(rig.latency.snapshot().timeouts()).hasSize(1);
  }

  @Test
  void aHealthyCallWhoseOnlyKnownTimeoutEndsAtTheHeadersLogsNothing() {
    ClientTimeouts jdk =
        ClientTimeouts.builder()
            .headers(ofSeconds(30))
            .idle(ClientTimeouts.OFF)
            .total(ClientTimeouts.OFF)
            .build();
    LlmLatency latency = LlmLatency.builder().build();
    for (int i = 0; i < 10; i++) {
      Made.at(i).request(request -> request.timeouts(jdk)).into(latency);
    }

    assertThat(latency.snapshot().timeouts())
        .extracting(TimeoutFinding::kind)
        .containsExactly(Kind.UNGUARDED_BODY);
    assertThat(logged).isEmpty();
  }

  @Test
  void theDefaultCheckKnowsTheInstancesObjectives() {
    Rig rig = new Rig(LlmLatency.builder().listener(Objectives.create("ttft.p95<12s")));

    HttpExchange exchange =
        rig.open(FakeRequest.chat().withHeader("X-Stainless-Read-Timeout", "10"));
    rig.event(exchange, 100, "{'choices':[{'delta':{'content':'x'},'finish_reason':'stop'}]}");
    rig.event(exchange, 100, "[DONE]");

    assertThat(logged).singleElement().asString().contains("12 s that is expected");
  }

  @Test
  void theUsersCheckTakesThePlaceOfTheDefaultOne() {
    Traffic traffic = new Traffic().header("X-Stainless-Timeout", "5");

    traffic.play(5, call -> call.after(5).timeOut());

    assertThat(traffic.rig.latency.context().listeners(TimeoutCheck.class).get(0))
        .isSameAs(traffic.check);
    assertThat(traffic.announced).hasSize(1);
    assertThat(logged).isEmpty();
  }

  @Test
  void aFaultIsHeardSoonAfterALongHealthyRun() {
    Traffic traffic = new Traffic(USER).streams(1_100, 2).streams(16, 12);

    assertThat(traffic.announced).hasSize(1);
  }

  @Test
  void aChangedSettingThatPutsNoCallAtRiskIsHeardAfterAnHourAtMost() {
    Traffic traffic = new Traffic(Traffic.declaring(USER).window(10)).streams(50, 2);
    traffic.header("X-Stainless-Timeout", "600").streams(5, 2);
    traffic.rig.clock.advance(Duration.ofHours(1));

    assertThat(traffic.streams(5, 2).announced)
        .extracting(TimeoutFinding::kind)
        .containsExactly(Kind.INVERTED_DEADLINES);
  }

  @Test
  @ResourceLock(Resources.LOCALE)
  void aMessageIsTheSameInEveryLocale() {
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("ar-EG"));
    try {
      assertThat(new Traffic(USER).streams(3, 12).onlyFinding().message()).contains("3 of 3 calls");
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void gettingWorseIsNewsButGettingBetterOrFlappingIsNot() {
    Traffic traffic = new Traffic(Traffic.declaring(USER).window(10));

    traffic.streams(10, 9).streams(10, 12).streams(20, 9).streams(20, 2).streams(10, 12);

    assertThat(traffic.announced)
        .extracting(TimeoutFinding::kind)
        .containsExactly(Kind.LITTLE_HEADROOM, Kind.TOO_SHORT);
  }

  @Test
  void aFindingClearsAndIsNewsAgainAfterAnHour() {
    Traffic traffic = new Traffic(Traffic.declaring(USER).window(10)).streams(10, 12);

    assertThat(traffic.streams(20, 2).check.findings()).isEmpty();
    traffic.rig.clock.advance(Duration.ofHours(1));

    assertThat(traffic.streams(1, 12).announced).hasSize(2);
  }

  @Test
  void aFaultInTheSettingsIsToldOnceForAllScenarios() {
    Traffic traffic = new Traffic(USER).header("X-Stainless-Timeout", "600");

    for (String scenario : List.of("a", "b", "c")) {
      traffic.header(LlmLatency.SCENARIO_HEADER, scenario).streams(3, 2);
    }

    assertThat(traffic.announced).hasSize(1);
  }

  @Test
  void soIsAnExpectationThatHoldsForThemAll() {
    Expectation slow = Expectation.builder().duration(ofSeconds(12)).build();
    Traffic traffic = new Traffic(Traffic.declaring(USER).expect(slow));

    for (String scenario : List.of("a", "b", "c")) {
      traffic.header(LlmLatency.SCENARIO_HEADER, scenario).streams(3, 2);
    }

    assertThat(traffic.announced).hasSize(1);
  }

  @Test
  void aCallbackThatThrowsIsCountedAndHarmsNoOther() {
    Consumer<TimeoutFinding> faulty =
        finding -> {
          throw new IllegalStateException();
        };

    Expectation slow = Expectation.builder().duration(ofSeconds(12)).build();

    Traffic traffic = new Traffic(Traffic.declaring(USER).expect(slow).onFinding(faulty));

    assertThat(traffic.announced).hasSize(1);
    assertThat(traffic.rig.latency.faultCount()).isEqualTo(1);
  }

  @Test
  void scenariosAreCappedButADeclaredOneKeepsItsName() {
    TimeoutCheck check =
        Traffic.declaring(Hop.idle("lb", ofSeconds(90)), USER.forScenario("chat")).build();
    LlmLatency latency = LlmLatency.builder().listener(check).build();

    for (int i = 0; i < 5_000; i++) {
      latency.call("m").scenario("s" + i).start().end();
    }
    latency.call("m").scenario("chat").start().end();

    assertThat(
            check.headroom().keySet().stream().flatMap(hop -> hop.scenario().stream()).distinct())
        .hasSize(101)
        .contains("chat", "_OTHER");
  }
}
