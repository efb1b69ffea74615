package io.llmlatency.cli.analysis;

import io.llmlatency.LlmLatency;
import io.llmlatency.alert.AlertSnapshot;
import io.llmlatency.alert.TrendAlerts;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Figure;
import io.llmlatency.cli.comparison.StepTallies;
import io.llmlatency.cli.report.Charts;
import io.llmlatency.cli.report.Comparison;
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

  private final Percentiles percentiles = wholeRun();
  private final Percentiles warmUp = wholeRun();
  private final Percentiles calibration = wholeRun();
  private final History history = History.create();
  private final WorkloadTally workload = new WorkloadTally();
  private final PromptSample prompts = new PromptSample();
  private final CappedReasoning cappedReasoning = new CappedReasoning();
  private final StepTallies steps;
  private final LoadTally loads;
  private final Objectives objectives;
  private final TrendAlerts alerts;
  private final Diagnoser diagnoser;
  private final TimeoutCheck timeouts;
  private final List<CallListener> listeners;

  public Analysis(Rules rules, boolean comparedWithAnotherRun) {
    this.steps = new StepTallies(rules::newObjectives, comparedWithAnotherRun);
    this.loads = new LoadTally(rules);
    this.objectives = rules.newObjectives();
    this.alerts = rules.newAlerts();
    this.diagnoser = rules.newDiagnoser();
    this.timeouts = rules.newTimeoutCheck();
    this.listeners =
        List.of(
            percentiles, workload, prompts, objectives, alerts, diagnoser, steps, cappedReasoning);
  }

  /** Returns a builder for an instance whose calls come here. */
  public LlmLatency.Builder library() {
    return replayLibrary().listener(this::add);
  }

  /** Returns a builder for an instance whose calls the caller passes to {@link #add}. */
  public LlmLatency.Builder replayLibrary() {
    return LlmLatency.builder().listener(timeouts);
  }

  /**
   * Returns a builder for an instance whose calls are reported apart, and are not used to learn
   * floors.
   */
  public LlmLatency.Builder warmUpLibrary() {
    return LlmLatency.builder().listener(warmUp);
  }

  /** The objectives, as they stand. */
  public Objectives objectives() {
    return objectives;
  }

  /** The trend alerts, as they stand. */
  public TrendAlerts alerts() {
    return alerts;
  }

  /** Makes the report, once the last call has ended. */
  public Report report(Floors floors, Comparison.@Nullable Run earlier) {
    AlertSnapshot trends = alerts.finish();
    Snapshot snapshot = Snapshot.of(List.of(percentiles, objectives, alerts, diagnoser, timeouts));
    Figures total = Figures.withRates(snapshot.percentiles().orElseThrow().total());
    Workload asked = workload.snapshot();
    List<String> unsustainable = steps.unsustainable();
    return new Report(
        snapshot,
        total,
        asked,
        loads.snapshot(unsustainable),
        history.snapshot().stream().map(Charts.Interval::of).toList(),
        prompts.snapshot(floors),
        distributions(total.summary()),
        apart(),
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
    return new Comparison.Run(
        workload.snapshot(), Figures.withRates(percentiles.snapshot().total()), steps);
  }

  /** Takes a finished call. */
  public void add(CallRecord call) {
    if (call.request().scenario().equals(Step.CALIBRATION)) {
      calibration.onCall(call);
      return;
    }
    for (CallListener listener : listeners) {
      listener.onCall(call);
    }
    CallRecord brief = withoutGaps(call);
    history.onCall(brief);
    loads.onCall(call, brief);
  }

  /** A call has dozens of gaps, and tallying them is most of the cost of tallying it. */
  private static CallRecord withoutGaps(CallRecord call) {
    Evidence evidence =
        new Evidence(
            call.request(),
            call.timeline(),
            call.reply().toBuilder().gaps(List.of()).build(),
            Set.of());
    return CallRecord.builder(evidence)
        .phases(call.phases())
        .split(call.split())
        .timePerOutputToken(call.timePerOutputToken().orElse(null))
        .flags(call.flags())
        .build();
  }

  private List<Report.Uncounted> apart() {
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
