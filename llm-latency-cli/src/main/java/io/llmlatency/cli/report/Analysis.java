package io.llmlatency.cli.report;

import io.llmlatency.LlmLatency;
import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.cli.forecast.Forecaster;
import io.llmlatency.cli.forecast.Stretches;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.floor.Floors;
import io.llmlatency.internal.metrics.ServerState;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.objective.Compliance;
import io.llmlatency.objective.ObjectiveSnapshot;
import io.llmlatency.objective.Objectives;
import io.llmlatency.otel.RuleMetrics;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.History;
import io.llmlatency.stats.Percentiles;
import io.llmlatency.timeout.TimeoutCheck;
import io.llmlatency.trace.Traces;
import io.opentelemetry.api.OpenTelemetry;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Receives every call of a run or a log, and makes the report. Thread-safe. */
public final class Analysis {
  private static final int TIMELINE_ROWS = 15;

  private final Percentiles warmUp = wholeRun();
  private final Percentiles calibration = wholeRun();
  private final Diagnoser calibrationDiagnoser = Diagnoser.builder().wholeRun().build();
  private final History history = History.create();
  private final Traces traces = Traces.wholeRun();
  private final PromptSample prompts = new PromptSample();
  private final PromptSizes sizes = new PromptSizes();
  private final Caveats caveats = new Caveats();
  private final Stretches stretches = new Stretches();
  private final LoadCurves loads;
  private final Objectives objectives;
  private final TrendAlerts alerts;
  private final Diagnoser diagnoser;
  private final ServerState servers = ServerState.create();
  private final TimeoutCheck timeouts;
  private final Rules rules;
  private final Period period;
  private final boolean hasObjectives;
  private final RunTally run;
  private CallListener warmUpListener = call -> {};
  private List<Double> scales = List.of();

  public Analysis(Rules rules, Period period, boolean comparedWithAnotherRun) {
    this.rules = rules;
    this.period = period;
    this.run = new RunTally(rules, comparedWithAnotherRun);
    this.loads = new LoadCurves(rules.objectives());
    this.objectives = rules.objectives().build();
    this.hasObjectives = !objectives.list().isEmpty();
    this.alerts =
        period.since() == null ? rules.alerts().build() : rules.alerts().buildSince(period.since());
    this.diagnoser = rules.diagnoser().build();
    this.timeouts = rules.timeouts().build();
  }

  /** Returns a builder for an instance whose calls the caller passes to {@link #add}. */
  public LlmLatency.Builder library() {
    // The instance's check sees the calls of any period.
    return rules.library(period.equals(Period.ALL) ? timeouts : rules.timeouts().build());
  }

  /** Returns a builder for an instance whose calls are reported apart, and give no floor. */
  public LlmLatency.Builder warmUpLibrary() {
    return LlmLatency.builder().listener(warmUp).listener(warmUpListener);
  }

  /** Also passes the calls of a later {@link #warmUpLibrary} to a listener. */
  public void onWarmUp(CallListener listener) {
    warmUpListener = listener;
  }

  /** Exports the state of the objectives and the alerts. */
  public void exportRules(OpenTelemetry telemetry) {
    RuleMetrics.export(telemetry, objectives);
    RuleMetrics.export(telemetry, alerts);
  }

  /** Asks for a forecast at these multiples of the calls' rate. */
  public synchronized void forecastAt(List<Double> scales) {
    this.scales = scales;
  }

  /** Takes a finished call. */
  public synchronized void add(CallRecord call) {
    if (call.request().scenario().equals(Step.CALIBRATION)) {
      if (period.holds(call)) {
        calibration.onCall(call);
        calibrationDiagnoser.onCall(call);
      }
    } else if (!period.endsBefore(call)) {
      alerts.onCall(call); // The calls before the period are its baseline.
      if (period.holds(call)) {
        addToPeriod(call, Step.parse(call.request().scenario()).orElse(null));
      }
    }
  }

  /**
   * Makes the report, once the last call has ended.
   *
   * @param onlyText whether it may lack what only its JSON and its page show
   */
  public synchronized Report report(Floors floors, @Nullable RunTally earlier, boolean onlyText) {
    AlertSnapshot trends = alerts.finish();
    Figures total = run.total();
    Snapshot snapshot =
        Snapshot.of(
            List.of(run.percentiles, objectives, alerts, diagnoser, timeouts, traces, servers));
    List<LoadCurve> curves = loads.snapshot(sizes);
    Comparison comparison =
        earlier == null ? Comparison.ofTargets(run.steps) : Comparison.ofRuns(earlier, run);
    // A probe of several loads or targets has measured what a forecast would estimate.
    boolean swept =
        (earlier == null && comparison != null)
            || curves.stream().filter(LoadCurve::isSweep).mapToInt(it -> it.points().size()).sum()
                > 1;
    List<Compliance> results =
        snapshot.objectives().map(ObjectiveSnapshot::objectives).orElse(List.of());
    Forecaster.Result forecast =
        swept && scales.isEmpty()
            ? null
            : Forecaster.forecast(
                stretches, total.summary(), results, scales, /* withCurve= */ !onlyText);
    return new Report(
        snapshot,
        total,
        period.equals(Period.ALL) ? null : period,
        history.snapshot(TIMELINE_ROWS),
        run.workload,
        curves,
        forecast == null || scales.isEmpty() ? null : forecast.forecasts(),
        forecast == null ? null : forecast.capacity(),
        history.snapshot().stream().map(Charts.Interval::of).toList(),
        Charts.marks(trends),
        prompts.chart(floors),
        Charts.distributions(total.summary()),
        Stream.concat(apart("warm-up", warmUp), apart("calibration", calibration)).toList(),
        comparison,
        Stream.concat(loads.unsustainable(), run.steps.unsustainable())
            .sorted(Step.ORDER)
            .map(Step::scenario)
            .distinct()
            .toList(),
        Stream.concat(
                caveats.notes(run.workload, total.summary(), trends).stream(),
                sizes.note().stream())
            .toList(),
        calibrationWarning().orElse(null));
  }

  private Optional<String> calibrationWarning() {
    return calibrationDiagnoser
        .snapshot()
        .flatMap(diagnosis -> diagnosis.typical().load())
        .filter(shares -> shares.load() + shares.workOrLoad() > shares.work() / 4)
        .map(
            shares ->
                shares.work() > 0
                    ? "The server was not idle during the calibration, whose calls were slower than its floor."
                    : "The calibration did not find the server idle, so its floor is only an upper bound on the work.");
  }

  private void addToPeriod(CallRecord call, @Nullable Step step) {
    if (!period.equals(Period.ALL)) {
      pass(call, timeouts);
    }
    // A probe repeats its ids in each step, so they do not mark turns.
    if (call.request().id().isEmpty() || step == null) {
      pass(call, traces);
    }
    pass(call, objectives, diagnoser, servers);
    run.add(call, step);
    prompts.add(call);
    caveats.add(call);
    stretches.add(call);
    CallRecord withoutGaps = withoutGaps(call);
    history.onCall(withoutGaps);
    if (step == null) {
      call.request()
          .inFlightAtStart()
          .map(others -> new Step(null, Load.beside(others), null))
          .ifPresent(band -> loads.add(hasObjectives ? call : withoutGaps, band));
      return;
    }
    if (step.promptTokens() != null) {
      sizes.add(step.promptTokens(), call);
    }
    if (step.target() == null) { // With several targets, the comparison shows each load instead.
      loads.add(call, step);
    }
  }

  /** Passes a call on as the library does, with any turn that it ends. */
  private static void pass(CallRecord call, CallListener... rules) {
    for (CallListener rule : rules) {
      rule.onCall(call);
      call.timeline().endedTurn().ifPresent(rule::onTurn);
    }
  }

  /**
   * For tallies that show no inter-token latency: the gaps are most of the cost of adding a call.
   */
  private static CallRecord withoutGaps(CallRecord call) {
    if (call.reply().gaps().isEmpty()) {
      return call;
    }
    Reply reply = call.reply().toBuilder().gaps(List.of()).build();
    return call.toBuilder()
        .evidence(new Evidence(call.request(), call.timeline(), reply, Set.of()))
        .build();
  }

  private static Stream<Report.Uncounted> apart(String name, Percentiles calls) {
    return Stream.of(calls.snapshot().total())
        .filter(summary -> summary.calls() > 0)
        .map(summary -> new Report.Uncounted(name, Figures.of(summary)));
  }

  static Percentiles wholeRun() {
    return Percentiles.builder().wholeRun().maxKeys(1_024).maxBytes(64_000_000).build();
  }
}
