package io.llmlatency.cli.report;

import io.llmlatency.call.Figure;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.diagnosis.Breakdown;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.internal.report.Figures;
import io.llmlatency.internal.report.Opening;
import io.llmlatency.internal.report.Sections;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import io.llmlatency.internal.text.Section.Line;
import io.llmlatency.internal.text.Section.Row;
import io.llmlatency.report.Snapshot;
import io.llmlatency.stats.Summary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The values for {@code report.mustache} and its parts. */
final class Page {
  private static final double VISIBLE_SHARE = 0.005;

  /** How much of a bar one character of its text needs. */
  private static final double SHARE_PER_CHARACTER = 0.022;

  private static final double NUMBERED_SHARE = 0.1;

  private static final Section NO_OBJECTIVES =
      hint("Objectives", "None were set. Add one with --slo 'ttft.p95<1.5s'.");
  private static final Section NO_ALERTS =
      hint(
          "Trend alerts",
          "The calls cover too short a time to show a trend. A shorter --window may show one.");
  private static final Section NO_TIMEOUTS =
      hint(
          "Timeouts",
          "No known timeout cuts a healthy call. Declare others with --timeout NAME=total:10s.");

  /** A part of a bar. */
  record Part(String phase, double width, String share, boolean named, boolean numbered) {}

  /** What a colour stands for. */
  record Key(String phase, String label) {}

  /** A typical or a slow call, by work and load and by phase. */
  record Bars(String name, String duration, boolean hasLoad, List<Part> load, List<Part> bar) {}

  private Page() {}

  static Map<String, Object> of(Report report) {
    Snapshot snapshot = report.snapshot();
    Section diagnosis = RunSections.diagnosis(report);
    List<Bars> breakdowns = snapshot.diagnosis().map(Page::breakdowns).orElse(List.of());
    // A phase may be small overall, and still large in one interval.
    List<Key> phases =
        key(
            List.of(report.total().summary()),
            report.history().stream().map(Charts.Interval::shares).toList());
    Stream<Key> loads =
        breakdowns.stream()
            .limit(1)
            .flatMap(typical -> typical.load().stream())
            .filter(part -> phases.stream().noneMatch(key -> key.phase().equals(part.phase())))
            .map(part -> new Key(part.phase(), part.phase() + " (estimated)"));
    Stream<Section> rules =
        Stream.concat(
            ForecastText.section(report).stream(),
            Stream.of(
                Sections.objectives(snapshot).orElse(NO_OBJECTIVES),
                Sections.alerts(snapshot).orElse(NO_ALERTS),
                Sections.timeouts(snapshot).orElse(NO_TIMEOUTS)));
    Map<String, Object> page = new HashMap<>();
    page.put("overview", WorkloadText.overview(report));
    Opening answer = Answer.of(report);
    // Without a cause, the diagnosis says why there is none, and that is all there is to say.
    page.put("waits", answer.cause().flatMap(unused -> answer.waits()).stream().toList());
    page.put("headline", answer.cause().orElse(diagnosis.lines().get(0).text()));
    page.put("action", answer.action().stream().toList());
    List<Line> evidence =
        diagnosis.lines().stream()
            .filter(line -> !answer.sentences().contains(line.text()))
            .toList();
    page.put(
        "diagnosis",
        Stream.of(diagnosis.withLines(evidence))
            .filter(it -> snapshot.diagnosis().isPresent())
            .map(Page::section)
            .toList());
    page.put("breakdowns", breakdowns);
    page.put("key", Stream.concat(loads, phases.stream()).toList());
    page.put("single", !report.poolsTargets());
    page.put("changes", RunSections.changes(report).stream().map(Page::section).toList());
    page.put("figures", RunSections.figures(report).stream().map(Page::section).toList());
    page.put("rules", rules.map(Page::section).toList());
    page.put("comparison", Stream.ofNullable(report.comparison()).map(ComparisonPage::of).toList());
    page.put("limits", report.notes());
    return page;
  }

  /** Names the phases that show in some bars, and says which are estimates in any of the calls. */
  static List<Key> key(List<Summary> calls, List<Map<Phase, Double>> bars) {
    List<Key> key = new ArrayList<>();
    for (Phase phase : Phase.values()) {
      Figure figure = Figure.of(phase);
      if (bars.stream().anyMatch(bar -> bar.getOrDefault(phase, 0.0) >= VISIBLE_SHARE)) {
        Summary mostEstimated =
            Collections.max(calls, Comparator.comparing(each -> each.estimates(figure)));
        key.add(new Key(Formats.label(phase), Figures.of(mostEstimated).label(figure)));
      }
    }
    return key;
  }

  static Map<String, Object> section(Section section) {
    return Map.of(
        "section", section,
        "hasTable", !section.head().isEmpty(),
        "hasBars", section.rows().stream().anyMatch(row -> !row.bar().isEmpty()),
        "columns", section.head().size() + 1,
        "rows", section.rows().stream().map(Page::row).toList());
  }

  static List<Part> bar(Map<Phase, Double> shares) {
    return shares.entrySet().stream()
        .filter(share -> share.getValue() > 0)
        .map(share -> part(Formats.label(share.getKey()), share.getValue()))
        .toList();
  }

  private static Map<String, Object> row(Row row) {
    return Map.of(
        "tone", row.tone(),
        "heading", row.isHeading(),
        "name", row.cells().get(0),
        "cells", row.cells().subList(1, row.cells().size()),
        "bar", bar(row.bar()));
  }

  private static List<Bars> breakdowns(Diagnosis diagnosis) {
    List<Bars> bars = new ArrayList<>();
    bars.add(bars("The typical call (P50)", diagnosis.typical()));
    diagnosis.slowest().ifPresent(calls -> bars.add(bars("The slowest 5% (P95)", calls)));
    return bars;
  }

  private static Bars bars(String name, Breakdown calls) {
    List<Part> load = calls.load().map(share -> workAndLoad(share, calls)).orElse(List.of());
    return new Bars(
        name, Formats.time(calls.duration()), !load.isEmpty(), load, bar(calls.shares()));
  }

  /** Returns the shares of the time at the server. The rest of the bar stays empty. */
  private static List<Part> workAndLoad(LoadShare share, Breakdown calls) {
    boolean split = calls.mainPhase() != Phase.SERVER;
    return Stream.of(
            part("work", share.work()),
            part("work or load", share.workOrLoad()),
            part("slowdown", split ? share.slowdown() : 0),
            part(split ? "queue" : "load", share.load() - (split ? share.slowdown() : 0)))
        .filter(part -> part.width() >= VISIBLE_SHARE)
        .toList();
  }

  private static Part part(String name, double share) {
    boolean named = share >= SHARE_PER_CHARACTER * (name + " 00%").length();
    return new Part(name, share, Formats.percent(share), named, share >= NUMBERED_SHARE);
  }

  private static Section hint(String title, String text) {
    return Section.ofLines(title, List.of(Line.plain(text)));
  }
}
