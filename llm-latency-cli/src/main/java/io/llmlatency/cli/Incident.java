package io.llmlatency.cli;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.cli.load.Driver;
import io.llmlatency.cli.load.Progress;
import io.llmlatency.cli.load.Sender;
import io.llmlatency.cli.load.SimulatedServer;
import io.llmlatency.cli.workload.Batch;
import io.llmlatency.cli.workload.CallShape;
import io.llmlatency.cli.workload.Generator;
import io.llmlatency.cli.workload.Limits;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.cli.workload.Target;
import io.llmlatency.floor.Floors;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.Objectives;
import io.llmlatency.okhttp.OkHttpGuard;
import io.llmlatency.otel.OtelListener;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;

/** The part of the demo that is exported: an overload and its cure, slow enough for graphs. */
final class Incident {
  private static final Objective OBJECTIVE = Objective.parse("duration.p95<2s");

  /** The demo's server answers about six of these a second. */
  private static final CallShape CALL =
      new CallShape(500, /* sharedTokens= */ 0, 64, /* streamed= */ true);

  private static final List<Stage> STAGES =
      List.of(
          new Stage("Quiet: a call takes only its work", 2, 1, false),
          new Stage("Busy: a fuller batch slows every token", 2, 4.5, false),
          new Stage("Overloaded: a queue grows", 3, 7, false),
          new Stage("Guarded: the queue guard sends the excess to a second server", 5, 7, true));

  private final Terminal terminal;
  private final Duration duration;
  private final List<Objective> objectives;
  private volatile boolean guarded;

  /** A stretch of steady traffic. Its weight is its part of the time. */
  private record Stage(String title, int weight, double callsPerSecond, boolean guarded) {}

  /** Takes the user's objectives, and has one of its own if there are none. */
  Incident(Terminal terminal, Duration duration, List<Objective> objectives) {
    this.terminal = terminal;
    this.duration = duration;
    this.objectives = objectives.isEmpty() ? List.of(OBJECTIVE) : objectives;
  }

  /** Returns when the last call has ended, or soon after Ctrl-C. */
  void play(Target target, SimulatedServer.Capacity capacity, Floors floors)
      throws IOException, InterruptedException {
    Generator generator = new Generator(/* seed= */ 1);
    List<Batch> batches = STAGES.stream().map(stage -> traffic(generator, stage)).toList();
    Progress progress =
        new Progress(terminal.status(), Optional.of(batches.stream().mapToLong(Batch::size).sum()));
    OkHttpClient client = Sender.client(Duration.ofMinutes(1));
    try (Driver driver = new Driver(progress, /* refusalsToStop= */ 1);
        Interrupts unused = new Interrupts(driver::interrupt);
        OpenTelemetrySdk sdk = requireNonNull(Telemetry.start(terminal.environment()));
        SimulatedServer fallback = SimulatedServer.start(capacity.unlimited(), /* tls= */ null);
        Sender sender =
            new Sender(library(sdk, floors), latency -> withGuard(client, latency, fallback))) {
      terminal.tell(
          "exporting %s of an incident, to watch on the dashboard; Ctrl-C ends it"
              .formatted(Formats.time(duration)));
      for (int i = 0; i < STAGES.size() && !driver.isStopped(); i++) {
        Stage stage = STAGES.get(i);
        progress.finish();
        terminal
            .err()
            .printf(
                "%d/%d %s (%s)%n",
                i + 1, STAGES.size(), stage.title(), Formats.time(timeOf(stage)));
        guarded = stage.guarded();
        driver.run(new Plan.Turn(target, batches.get(i)), sender);
      }
    } finally {
      client.connectionPool().evictAll();
    }
  }

  private LlmLatency.Builder library(OpenTelemetry telemetry, Floors floors) {
    Objectives.Builder judge = Objectives.builder();
    objectives.forEach(judge::add);
    return LlmLatency.builder()
        .floors(floors)
        .listener(judge.build())
        .listener(OtelListener.create(telemetry));
  }

  private OkHttpClient withGuard(
      OkHttpClient client, LlmLatency latency, SimulatedServer fallback) {
    Interceptor guard =
        OkHttpGuard.builder(QueueGuard.builder(latency).maxWaiting(2).build())
            .fallbackServer(HttpUrl.get(fallback.url()), Headers.of())
            .build();
    return client
        .newBuilder()
        .addInterceptor(chain -> guarded ? guard.intercept(chain) : chain.proceed(chain.request()))
        .build();
  }

  private Duration timeOf(Stage stage) {
    return duration
        .multipliedBy(stage.weight())
        .dividedBy(STAGES.stream().mapToInt(Stage::weight).sum());
  }

  /** All stages are one scenario, so that each figure is one line through them. */
  private Batch traffic(Generator generator, Stage stage) {
    Batch step =
        generator.step(
            CALL,
            new Generator.Spread(0.5, 0.25),
            Load.open(stage.callsPerSecond()),
            new Limits(Limits.MAX_CALLS, timeOf(stage), Limits.DEFAULT_IN_FLIGHT));
    return new Batch(
        "chat", step.concurrency(), step.size(), step.requests(), step.dueNanos(), null);
  }
}
