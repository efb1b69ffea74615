package io.llmlatency.cli.analysis;

import io.llmlatency.LlmLatency;
import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Reply;
import io.llmlatency.cli.comparison.StepTallies;
import io.llmlatency.cli.report.Charts;
import io.llmlatency.cli.report.Comparison;
import io.llmlatency.cli.report.Period;
import io.llmlatency.cli.report.Report;
import io.llmlatency.cli.report.Workload;
import io.llmlatency.cli.workload.Step;
import io.llmlatency.diagnosis.Diagnoser;
import io.llmlatency.floor.Floors;
import io.llmlatency.objective.Objectives;
import io.llmlatency.report.Figures;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.History;
import io.llmlatency.stats.Percentiles;
import io.llmlatency.stats.Summary;
import io.llmlatency.timeout.TimeoutCheck;
import io.llmlatency.trace.Traces;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Receives every call of a run or a log, and makes the report. Thread-safe. */
public final class Analysis {
  private static final List<Figure> DRAWN = List.of(Figure.TTFT, Figure.TPOT, Figure.DURATION);
  private static final int TIMELINE_ROWS = 15;

  private final Percentiles percentiles = wholeRun();
  private final Percentiles warmUp = wholeRun();
  private final Percentiles calibration = wholeRun();
  private final History history = History.create();
  private final Traces traces = Traces.wholeRun();
  private final WorkloadTally workload = new WorkloadTally();
  private final PromptSample prompts = new PromptSample();
  private final CappedReasoning cappedReasoning = new CappedReasoning();
  private final StepTallies steps;
  private final LoadTally loads;
  private final Objectives objectives;
  private final TrendAlerts alerts;
  private final Diagnoser diagnoser;
  private final TimeoutCheck timeouts;
  private final Period period;
  private final List<CallListener> listeners;

  /**
   * Replaces the library's default check, which would log. It also sees calls outside the period.
   */
  private final TimeoutCheck libraryTimeouts;

  public Analysis(Rules rules, Period period, boolean comparedWithAnotherRun) {
    this.period = period;
    this.steps = new StepTallies(rules.objectives()::build, comparedWithAnotherRun);
    this.loads = new LoadTally(rules.objectives());
    this.objectives = rules.objectives().build();
    this.alerts =
        period.since() == null ? rules.alerts().build() : rules.alerts().buildSince(period.since());
    this.diagnoser = rules.diagnoser().build();
    this.timeouts = rules.timeouts().build();
    this.libraryTimeouts = period.equals(Period.ALL) ? timeouts : rules.timeouts().build();
    this.listeners =
        List.of(percentiles, workload, prompts, objectives, diagnoser, steps, cappedReasoning);
  }

  /** Returns a builder for an instance whose calls the caller passes to {@link #add}. */
  public LlmLatency.Builder library() {
    return LlmLatency.builder().listener(libraryTimeouts);
  }

  /**
   * Returns a builder for an instance whose calls are reported separately, and are not used to
   * learn floors.
   */
  public LlmLatency.Builder warmUpLibrary() {
    return LlmLatency.builder().listener(warmUp);
  }

  /** The rule for the objectives, to be exported. */
  public Objectives objectives() {
    return objectives;
  }

  /** The rule for trend alerts, to be exported. */
  public TrendAlerts alerts() {
    return alerts;
  }

  /** Makes the report, once the last call has ended. */
  public Report report(Floors floors, Comparison.@Nullable Run earlier) {
    AlertSnapshot trends = alerts.finish();
    Snapshot snapshot =
        Snapshot.of(List.of(percentiles, objectives, alerts, diagnoser, timeouts, traces));
    Figures total = Figures.withRates(snapshot.percentiles().orElseThrow().total());
    Workload asked = workload.snapshot(total.summary());
    List<String> unsustainable = steps.unsustainable();
    return new Report(
        snapshot,
        total,
        period.equals(Period.ALL) ? null : period,
        history.snapshot(TIMELINE_ROWS),
        asked,
        loads.snapshot(unsustainable),
        history.snapshot().stream().map(Charts.Interval::of).toList(),
        prompts.snapshot(floors),
        distributions(total.summary()),
        uncounted(),
        earlier == null
            ? Comparison.ofTargets(steps).orElse(null)
            : Comparison.ofRuns(earlier, asRun()),
        unsustainable,
        Stream.concat(
                Caveats.of(asked, total, trends).stream(),
                Stream.of(loads.note(), cappedReasoning.note()).flatMap(Optional::stream))
            .toList());
  }

  /** Returns what a comparison with another run needs. */
  public Comparison.Run asRun() {
    Summary total = percentiles.snapshot().total();
    return new Comparison.Run(workload.snapshot(total), Figures.withRates(total), steps);
  }

  /** Takes a finished call. */
  public void add(CallRecord call) {
    if (call.request().scenario().equals(Step.CALIBRATION)) {
      if (period.holds(call)) {
        calibration.onCall(call);
      }
      return;
    }
    if (!period.endsBefore(call)) {
      alerts.onCall(call); // The calls before the period are its baseline.
    }
    if (period.holds(call)) {
      addToPeriod(call);
    }
  }

  private void addToPeriod(CallRecord call) {
    if (!period.equals(Period.ALL)) {
      timeouts.onCall(call);
    }
    Optional<Step> step = Step.parse(call.request().scenario());
    // A probe repeats its ids in each step, so they do not mark turns.
    if (call.request().id().isEmpty() || step.isEmpty()) {
      traces.onCall(call);
    }
    for (CallListener listener : listeners) {
      listener.onCall(call);
    }
    CallRecord withoutGaps = withoutGaps(call);
    history.onCall(withoutGaps);
    if (step.isPresent()) {
      loads.addToStep(call, step.get());
    } else {
      loads.addByCallsInFlight(call, withoutGaps);
    }
  }

  /**
   * For tallies that show no inter-token latency: the gaps are most of the cost of adding a call.
   */
  private static CallRecord withoutGaps(CallRecord call) {
    Reply reply = call.reply().toBuilder().gaps(List.of()).build();
    return call.toBuilder()
        .evidence(new Evidence(call.request(), call.timeline(), reply, Set.of()))
        .build();
  }

  private List<Report.Uncounted> uncounted() {
    return Stream.of(
            new Report.Uncounted("warm-up", Figures.of(warmUp.snapshot().total())),
            new Report.Uncounted("calibration", Figures.of(calibration.snapshot().total())))
        .filter(group -> group.figures().summary().calls() > 0)
        .toList();
  }

  private static Map<Figure, List<Charts.Bin>> distributions(Summary total) {
    Map<Figure, List<Charts.Bin>> histograms = new EnumMap<>(Figure.class);
    DRAWN.stream()
        .filter(figure -> total.of(figure).count() > 0)
        .forEach(figure -> histograms.put(figure, Charts.histogram(total.of(figure))));
    return histograms;
  }

  private static Percentiles wholeRun() {
    return Percentiles.builder().wholeRun().maxKeys(1_024).maxBytes(64_000_000).build();
  }
}
