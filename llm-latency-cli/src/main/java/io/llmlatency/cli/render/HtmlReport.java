package io.llmlatency.cli.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.mustachejava.DefaultMustacheFactory;
import io.llmlatency.call.Figure;
import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.cli.report.Charts;
import io.llmlatency.cli.report.Report;
import io.llmlatency.diagnosis.Breakdown;
import io.llmlatency.diagnosis.Diagnosis;
import io.llmlatency.report.Sections;
import io.llmlatency.report.Snapshot;
import io.llmlatency.text.Formats;
import io.llmlatency.text.Section;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A report as one page that needs no network. The template escapes every name. */
public final class HtmlReport {
  private static final String FOLDER = "io/llmlatency/cli/render/";
  private static final String ECHARTS =
      "META-INF/resources/webjars/echarts/5.3.1/dist/echarts.common.min.js";

  /** How much of a bar one character of its text needs. */
  private static final double SHARE_PER_CHARACTER = 0.022;

  private static final double NUMBERED_SHARE = 0.1;
  private static final double VISIBLE_SHARE = 0.005;

  private static final Pattern BEFORE_UNIT = Pattern.compile("(?<=\\d) (?=(m?s|calls?)\\b)");

  private static final Section NO_OBJECTIVES =
      hint("Objectives", "None were set. Add one with --slo 'ttft.p95<1.5s'.");
  private static final Section NO_ALERTS =
      hint(
          "Trend alerts",
          "Not judged: the calls end before the baseline does. A shorter --window would help.");
  private static final Section NO_TIMEOUTS =
      hint(
          "Timeouts",
          "No known timeout cuts a healthy call. Declare others with --timeout NAME=total:10s.");

  private HtmlReport() {}

  /** Returns the file's bytes. */
  public static byte[] of(Report report) {
    Map<String, Object> page = new HashMap<>();
    addHeader(report, page);
    addTables(report, page);
    page.put("style", resource(FOLDER + "report.css"));
    page.put("echarts", resource(ECHARTS));
    page.put("script", resource(FOLDER + "report.js"));
    // Only "<" could end the script element. In JSON it occurs only in strings, so escape it.
    page.put("data", JsonReport.tree(report).toString().replace("<", "\\u003c"));
    StringWriter html = new StringWriter();
    new DefaultMustacheFactory(FOLDER).compile("report.mustache").execute(html, page);
    return html.toString().getBytes(UTF_8);
  }

  private static void addHeader(Report report, Map<String, Object> page) {
    List<Section.Line> diagnosis = RunSections.diagnosis(report).lines();
    page.put("subject", Formats.printable(WorkloadText.title(report.workload(), report.total())));
    page.put("headline", sentence(diagnosis.get(0).text()));
    page.put("findings", lines(diagnosis.subList(1, diagnosis.size())));
    page.put("workload", lines(WorkloadText.lines(report)));
    page.put(
        "breakdowns", report.snapshot().diagnosis().map(HtmlReport::breakdowns).orElse(List.of()));
    page.put(
        "key",
        key(report).entrySet().stream()
            .map(entry -> Map.of("phase", entry.getKey(), "label", entry.getValue()))
            .toList());
  }

  /** Returns the label of each colour in the bars. */
  private static Map<String, String> key(Report report) {
    Map<String, String> labels = new LinkedHashMap<>();
    report
        .snapshot()
        .diagnosis()
        .map(diagnosis -> workAndLoad(diagnosis.typical(), diagnosis))
        .ifPresent(
            parts -> parts.keySet().forEach(name -> labels.put(name, name + " (estimated)")));
    for (Phase phase : report.total().summary().phaseShares().keySet()) {
      if (isVisible(phase, report)) {
        labels.put(Formats.label(phase), report.total().label(Figure.of(phase)));
      }
    }
    return labels;
  }

  private static void addTables(Report report, Map<String, Object> page) {
    Snapshot snapshot = report.snapshot();
    page.put("single", !report.poolsTargets());
    page.put("changes", sections(RunSections.changes(report).stream()));
    page.put("figures", sections(RunSections.figures(report).stream()));
    page.put("comparison", Stream.ofNullable(report.comparison()).map(ComparisonPage::of).toList());
    page.put("limits", report.notes().stream().map(Formats::printable).toList());
    page.put(
        "rules",
        sections(
            Stream.of(
                Sections.objectives(snapshot).orElse(NO_OBJECTIVES),
                Sections.alerts(snapshot).orElse(NO_ALERTS),
                Sections.timeouts(snapshot).orElse(NO_TIMEOUTS))));
  }

  private static Section hint(String title, String text) {
    return Section.ofLines(title, List.of(Section.Line.plain(text)));
  }

  /** A phase may be small overall, and still large in one bar. */
  private static boolean isVisible(Phase phase, Report report) {
    Stream<Map<Phase, Double>> intervals = report.history().stream().map(Charts.Interval::shares);
    return intervals.anyMatch(shares -> shares.getOrDefault(phase, 0.0) >= VISIBLE_SHARE);
  }

  private static List<Map<String, Object>> breakdowns(Diagnosis diagnosis) {
    List<Map<String, Object>> bars = new ArrayList<>();
    bars.add(breakdown("The typical call (P50)", diagnosis.typical(), diagnosis));
    diagnosis
        .slowest()
        .ifPresent(calls -> bars.add(breakdown("The slowest 5% (P95)", calls, diagnosis)));
    return bars;
  }

  private static Map<String, Object> breakdown(String name, Breakdown calls, Diagnosis diagnosis) {
    return Map.of(
        "name",
        name,
        "duration",
        Formats.time(calls.duration()),
        "hasLoad",
        calls.load().isPresent(),
        "load",
        workAndLoad(calls, diagnosis).entrySet().stream()
            .map(share -> part(share.getKey(), share.getValue()))
            .toList(),
        "bar",
        bar(calls.shares()));
  }

  /** Returns the shares of the time at the server. The rest of the bar stays empty. */
  private static Map<String, Double> workAndLoad(Breakdown calls, Diagnosis diagnosis) {
    Map<String, Double> parts = new LinkedHashMap<>();
    LoadShare share = calls.load().orElse(null);
    if (share == null) {
      return parts;
    }
    parts.put("work", share.work());
    if (!diagnosis.loaded()) {
      parts.put("excess", share.load()); // It may be noise.
    } else if (calls.mainPhase() == Phase.SERVER) {
      parts.put("load", share.load());
    } else {
      parts.put("slowdown", share.slowdown());
      parts.put("queue", share.load() - share.slowdown());
    }
    return parts;
  }

  static List<Map<String, Object>> sections(Stream<Section> sections) {
    return sections
        .map(
            section ->
                Map.<String, Object>of(
                    "title", section.title(),
                    "lines", lines(section.lines()),
                    "hasTable", !section.head().isEmpty(),
                    "hasBars", section.rows().stream().anyMatch(row -> !row.bar().isEmpty()),
                    "columns", section.head().size() + 1,
                    "head", section.head(),
                    "rows", section.rows().stream().map(HtmlReport::row).toList(),
                    "notes", section.notes().stream().map(Formats::printable).toList()))
        .toList();
  }

  private static Map<String, Object> row(Section.Row row) {
    return Map.of(
        "tone", Formats.label(row.tone()),
        "heading", row.isHeading(),
        "name", Formats.printable(row.cells().get(0)),
        "cells", row.cells().subList(1, row.cells().size()),
        "bar", bar(row.bar()));
  }

  static List<Map<String, Object>> bar(Map<Phase, Double> shares) {
    return shares.entrySet().stream()
        .map(share -> part(Formats.label(share.getKey()), share.getValue()))
        .toList();
  }

  private static Map<String, Object> part(String name, double share) {
    return Map.of(
        "phase",
        name,
        "width",
        String.format(Locale.ROOT, "%.2f", share * 100),
        "share",
        Formats.percent(share),
        "named",
        share >= SHARE_PER_CHARACTER * (name + " 00%").length(),
        "numbered",
        share >= NUMBERED_SHARE);
  }

  private static List<Map<String, String>> lines(List<Section.Line> lines) {
    return lines.stream()
        .map(line -> Map.of("tone", Formats.label(line.tone()), "text", sentence(line.text())))
        .toList();
  }

  /** Keeps each number on one line with its unit. */
  static String sentence(String text) {
    return BEFORE_UNIT.matcher(Formats.printable(text)).replaceAll("\u00A0");
  }

  private static String resource(String name) {
    try (InputStream in = requireNonNull(HtmlReport.class.getResourceAsStream("/" + name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
