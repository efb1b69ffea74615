package io.llmlatency.cli;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRecord;
import io.llmlatency.cli.load.SimulatedServer;
import io.llmlatency.cli.report.Period;
import io.llmlatency.cli.report.TextReport;
import io.llmlatency.cli.workload.Batch;
import io.llmlatency.cli.workload.CallShape;
import io.llmlatency.cli.workload.Generator;
import io.llmlatency.cli.workload.Limits;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.cli.workload.Target;
import io.llmlatency.floor.Floors;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Probes a simulated server, idle and then overloaded. */
@Command(
    name = "demo",
    description = "Overloads a simulated server, and shows where the time goes.")
final class DemoCommand implements Callable<Integer> {
  private static final SimulatedServer.Capacity CAPACITY =
      new SimulatedServer.Capacity(
          /* slots= */ 8,
          /* overhead= */ Duration.ofMillis(10),
          /* perPromptToken= */ Duration.ofNanos(40_000),
          /* perOutputToken= */ Duration.ofMillis(6),
          /* perOtherCall= */ Duration.ofMillis(2));
  private static final int PROMPT_TOKENS = 500;
  private static final int ANSWER_TOKENS = 16;
  private static final CallShape CALL =
      new CallShape(PROMPT_TOKENS, /* sharedTokens= */ 0, ANSWER_TOKENS, /* streamed= */ true);
  private static final int BURST_CALLS = 40;

  private final Terminal terminal;

  @Option(names = "--log", paramLabel = "FILE", description = "Add each call to this call log.")
  private @Nullable Path log;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description =
          "How long the incident lasts that follows the report if OTEL_* variables name an endpoint (default: 6min).")
  private Duration duration = Duration.ofMinutes(6);

  @Mixin private ReportOptions options = new ReportOptions();

  DemoCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    options.check(List.of(), log);
    options.requireEarlierRunForGate();
    boolean exports;
    try (OpenTelemetrySdk sdk = Telemetry.start(terminal.environment())) {
      exports = sdk != null; // Wrong variables show now, and not after the report.
    }
    Reporter reporter = new Reporter(terminal, options, Period.ALL, /* skipsBadLines= */ false);
    PrintWriter out = options.printsJson() ? terminal.err() : terminal.out();
    out.println(
        """
            A simulated server runs %d calls in a batch, where each slows the others, and queues the rest.
            Like most hosted APIs, it reports no timings. Real calls take it from idle to overloaded in about 12 s.\
            """
            .formatted(CAPACITY.slots()));
    try (SimulatedServer server = SimulatedServer.start(CAPACITY, /* tls= */ null)) {
      Target target = Target.of(server.url(), "simulated-model");
      AtomicReference<CallRecord> last = new AtomicReference<>();
      AtomicReference<Floors> floors = new AtomicReference<>();
      // These seconds would be a speck in the graphs, so only the incident is exported.
      Terminal unexported =
          new Terminal(
              terminal.out(), terminal.err(), terminal.status(), Map.of(), terminal.coloured());
      int status =
          new Run(unexported, reporter, Duration.ofMinutes(1), log, List.of())
              .execute(
                  plan(target),
                  last::set,
                  learned -> {
                    out.print(
                        TextReport.waterfall(
                            "The last call", requireNonNull(last.get()), terminal.coloured()));
                    Batch burst = step(new Generator(/* seed= */ 0), BURST_CALLS, BURST_CALLS);
                    out.print(
                        Burst.compare(new Plan.Turn(target, burst), CAPACITY, learned)
                            .toText(terminal.coloured()));
                    out.flush();
                    floors.set(learned);
                  });
      Floors learned = floors.get(); // Null if the run was cut short.
      if (learned != null && exports) {
        new Incident(terminal, duration, options.rules.objectives).play(target, CAPACITY, learned);
      }
      return status;
    }
  }

  private static Plan plan(Target target) {
    Generator generator = new Generator(/* seed= */ 0);
    List<Integer> sizes = List.of(PROMPT_TOKENS / 5, PROMPT_TOKENS, PROMPT_TOKENS * 2);
    List<Batch> batches =
        List.of(
            generator.calibration(sizes, 2 * ANSWER_TOKENS, /* streamed= */ true),
            step(generator, /* clients= */ 1, /* calls= */ 20),
            step(generator, /* clients= */ 3, /* calls= */ 21),
            step(generator, /* clients= */ 8, /* calls= */ 24),
            step(generator, /* clients= */ 16, /* calls= */ 96));
    return Plan.of(List.of(target), generator.warmUp(CALL, 0), batches, /* refusalsToStop= */ 1);
  }

  private static Batch step(Generator generator, int clients, int calls) {
    return generator.step(CALL, Generator.Spread.NONE, Load.closed(clients), Limits.of(calls));
  }
}
