package io.llmlatency.internal.report;

import io.llmlatency.alert.Change;
import io.llmlatency.alert.Change.Profile;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The text and the JSON of a {@link Change}. */
final class ChangeReport {
  /** An outage changes every scenario alike, so only the worst few get a table. */
  private static final int MAX_TABLES = 3;

  private final List<Section.Row> rows = new ArrayList<>();
  private final Change change;

  private ChangeReport(Change change) {
    this.change = change;
  }

  static List<Section> sections(List<Change> changes) {
    List<Section> sections = new ArrayList<>();
    changes.stream()
        .limit(MAX_TABLES)
        .forEach(each -> sections.add(new ChangeReport(each).section()));
    if (changes.size() > MAX_TABLES) {
      sections.add(
          Section.ofLines(
              "Other traffic", changes.stream().skip(MAX_TABLES).map(ChangeReport::line).toList()));
    }
    return sections;
  }

  static JsonObject json(Change change) {
    return new JsonObject()
        .put("scenario", change.traffic().scenario())
        .put("endpoint", change.traffic().endpoint())
        .put("model", change.traffic().model())
        .put("since", change.since())
        .put("causes", change.causes())
        .put("estimated", change.estimated())
        .put("statistic", change.statistic())
        .put("before", json(change.before()))
        .put("after", json(change.after()))
        .put("text", change.toString());
  }

  private static JsonObject json(Profile calls) {
    return new JsonObject()
        .put("calls", calls.calls())
        .put("duration_ms", calls.duration())
        .put("phases_ms", calls.phases())
        .put("split_estimated", calls.splitEstimated())
        .put("uncached_prompt_tokens", calls.promptTokens())
        .put("output_tokens", calls.answerTokens())
        .put("rate_limited", calls.rateLimited())
        .put("failed", calls.failed());
  }

  private static Section.Line line(Change change) {
    return new Section.Line(
        change.causes().isEmpty() ? Section.Tone.PLAIN : Section.Tone.BAD, change.toString());
  }

  private Section section() {
    addTime("duration", Profile::duration);
    for (Phase phase : Phase.values()) {
      if (change.before().phases().containsKey(phase)
          || change.after().phases().containsKey(phase)) {
        addTime(
            Formats.label(phase),
            calls ->
                calls.duration().map(ran -> calls.phases().getOrDefault(phase, Duration.ZERO)));
      }
    }
    addTokens("uncached prompt", Profile::promptTokens);
    addTokens("answer", Profile::answerTokens);
    addShare("rate limited", Profile::rateLimited);
    addShare("other failures", Profile::failed);
    String note =
        "From %s before and %s since.%s"
            .formatted(
                Formats.count(change.before().calls(), "call"),
                Formats.count(change.after().calls()),
                change.before().splitEstimated() || change.after().splitEstimated()
                    ? " The split of their time at the server is estimated."
                    : "");
    return new Section(
        "What changed",
        List.of(line(change)),
        List.of(change.statistic().name(), "before", "since", "change"),
        rows,
        List.of(note));
  }

  private void addTime(String name, Function<Profile, Optional<Duration>> figure) {
    Optional<Duration> before = figure.apply(change.before());
    Optional<Duration> after = figure.apply(change.after());
    String difference =
        before
            .flatMap(earlier -> after.map(later -> later.minus(earlier)))
            .map(rise -> (rise.isNegative() ? "−" : "+") + Formats.time(rise.abs()))
            .orElse(Formats.ABSENT);
    add(name, Formats.time(before), Formats.time(after), difference);
  }

  private void addTokens(String name, Function<Profile, Optional<Long>> figure) {
    Optional<Long> before = figure.apply(change.before());
    Optional<Long> after = figure.apply(change.after());
    if (before.isPresent() && after.isPresent()) {
      add(name + ", tokens", Formats.count(before.get()), Formats.count(after.get()), "");
    }
  }

  private void addShare(String name, ToDoubleFunction<Profile> figure) {
    double before = figure.applyAsDouble(change.before());
    double after = figure.applyAsDouble(change.after());
    if (before > 0 || after > 0) {
      add(name + ", of all calls", Formats.percent(before), Formats.percent(after), "");
    }
  }

  private void add(String... cells) {
    rows.add(new Section.Row(Section.Tone.PLAIN, List.of(cells), Map.of()));
  }
}
