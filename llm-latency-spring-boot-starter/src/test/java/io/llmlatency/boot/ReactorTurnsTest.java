package io.llmlatency.boot;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.Turn;
import io.micrometer.context.ContextRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Publisher;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/** What the application's own Reactor code sees under the hooks. */
class ReactorTurnsTest {
  private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

  private final LlmLatency latency = LlmLatency.builder().build();
  private final ReactorTurns hooks = new ReactorTurns();
  private final Scheduler scheduler = Schedulers.newSingle("turns-test");

  @BeforeEach
  void install() {
    ContextRegistry.getInstance()
        .registerThreadLocalAccessor(new TurnAccessor())
        .registerThreadLocalAccessor("tenant", TENANT);
  }

  @AfterEach
  void reset() {
    Hooks.disableAutomaticContextPropagation();
    ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    TENANT.remove();
    hooks.close();
    scheduler.dispose();
    latency.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSubscriberKeepsItsThreadLocals(boolean automatic) {
    propagate(automatic);
    TENANT.set("acme");
    List<String> seen = new ArrayList<>();

    try (Turn unused = latency.turn("ask")) {
      Flux.range(0, 1).subscribe(n -> seen.add(TENANT.get()));
    }

    assertThat(seen).containsExactly("acme");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theEmitterOfFluxCreateKeepsItsThreadLocals(boolean automatic) {
    propagate(automatic);
    TENANT.set("acme");
    List<String> seen = new ArrayList<>();

    Flux.create(sink -> seen.add(TENANT.get())).subscribe();

    assertThat(seen).containsExactly("acme");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTurnFollowsABlockingCallerToEachThread(boolean automatic) {
    propagate(automatic);
    try (Turn turn = latency.turn("ask")) {
      Flux<Object> created = Flux.create(sink -> sink.next(Turn.current()).complete());
      Flux<Object> seen =
          Flux.concat(
              Mono.fromCallable(Turn::current).subscribeOn(scheduler),
              Mono.delay(ofMillis(1)).map(tick -> Turn.current()),
              Flux.range(0, 2).parallel(2).runOn(scheduler).map(n -> Turn.current()),
              created.subscribeOn(scheduler));

      assertThat(seen.collectList().block(ofSeconds(10)))
          .hasSize(5)
          .containsOnly(Optional.of(turn));
    }
    assertThat(Mono.fromCallable(Turn::current).subscribeOn(scheduler).block()).isEmpty();
  }

  @Test
  void aSharedEmitterSeesTheContextOfASubscriberThatComesLater() {
    AtomicReference<FluxSink<Object>> sink = new AtomicReference<>();
    ConnectableFlux<Object> shared = Flux.create(sink::set).publish();
    try (Turn unused = latency.turn("ask")) {
      shared.connect();
    }

    shared.contextWrite(Context.of("tenant", "acme")).subscribe();

    assertThat(sink.get().contextView().getOrEmpty("tenant")).contains("acme");
  }

  @Test
  void everyKindOfPublisherEmitsTheSameInATurn() {
    List<Object> outside = emitted();
    try (Turn unused = latency.turn("ask")) {
      assertThat(emitted()).isEqualTo(outside).hasSize(24);
    }
  }

  @Test
  void aPeriodicTaskLosesTheTurnThatStartedItWhenThatEnds() {
    AtomicReference<Object> seen = new AtomicReference<>();
    try (Turn turn = latency.turn("ask")) {
      scheduler.schedulePeriodically(() -> seen.set(Turn.current()), 0, 1, TimeUnit.MILLISECONDS);
      await().until(() -> Optional.of(turn).equals(seen.get()));
    }

    await().until(() -> Turn.current().equals(seen.get()));
  }

  @Test
  void theHooksStayUntilTheLastApplicationContextCloses() {
    hooks.close();
    ApplicationContextRunner runner =
        new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(LlmLatencyAutoConfiguration.class));

    runner.run(
        first -> {
          runner.run(second -> assertThat(hooksAtWork()).startsWith(true, true));
          assertThat(hooksAtWork()).startsWith(true, true);
        });

    assertThat(hooksAtWork()).containsOnly(false);
  }

  private List<Boolean> hooksAtWork() {
    Runnable task = () -> {};
    try (Turn unused = latency.turn("ask")) {
      return List.of(
          Mono.deferContextual(context -> Mono.just(context.hasKey(Turn.class))).toFuture().join(),
          !Schedulers.onSchedule(task).equals(task),
          !Flux.create(sink -> {}).getClass().getSimpleName().equals("FluxCreate"));
    }
  }

  /** Each is subscribed to directly, by a subscriber that asks for fusion. */
  private List<Object> emitted() {
    Flux<Integer> numbers = Flux.range(0, 3);
    Sinks.Many<Integer> queue = Sinks.many().unicast().onBackpressureBuffer();
    numbers.subscribe(queue::tryEmitNext, null, queue::tryEmitComplete);
    List<Publisher<Integer>> sources =
        List.of(
            numbers.map(n -> n + 1).filter(n -> n > 0),
            numbers.publishOn(scheduler),
            numbers.replay().autoConnect(),
            numbers.publish().refCount(),
            numbers.cache(),
            numbers.parallel(1).map(n -> -n),
            numbers.groupBy(n -> n).flatMap(group -> group),
            queue.asFlux());
    List<Object> all = new ArrayList<>();
    for (Publisher<Integer> source : sources) {
      Flux.from(source).toIterable().forEach(all::add);
    }
    return all;
  }

  private static void propagate(boolean automatic) {
    if (automatic) {
      Hooks.enableAutomaticContextPropagation();
    }
  }
}
