package io.llmlatency.cli.comparison;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.Figure;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Puts a comparison in one sentence: the answer, its main causes, and what it does to a call. */
final class Conclusion {
  private final StepComparison step;
  private final String first;
  private final String second;
  private final TokenDifferences tokens;
  private final Figure paceFigure;

  Conclusion(StepComparison step) {
    this.step = step;
    this.first = step.before().name();
    this.second = step.after().name();
    this.tokens = new TokenDifferences(step.before(), step.after());
    // Whole answers have no time per token, but at equal lengths their decode shows the same.
    boolean equalLengths = Math.abs(tokens.answerRatio - 1) <= FigureChange.MARGIN;
    boolean byDecode = step.change(Figure.TPOT, 50).isEmpty() && equalLengths;
    this.paceFigure = byDecode ? Figure.DECODE : Figure.TPOT;
  }

  /** Returns the sentence, with no capital and no full stop. */
  String sentence() {
    MeanCall before = step.before().meanCall();
    MeanCall after = step.after().meanCall();
    if (before == null || after == null) {
      return "there is nothing to compare: no call of "
          + (before == null ? first : second)
          + " succeeded";
    }
    Optional<String> pace = pace();
    Optional<LoadShares> shares = LoadShares.of(before, after);
    Optional<String> load = shares.map(both -> both.clause(first, second));
    List<String> causes =
        Stream.of(pace, load.or(this::firstToken)).flatMap(Optional::stream).toList();
    String because =
        String.join(
            shares.isPresent() && loadOpposesPace(shares.get()) ? ", but " : ", and ", causes);
    return answer() + ": " + (causes.isEmpty() ? "" : because + "; ") + duration();
  }

  private String answer() {
    Side before = step.before();
    Side after = step.after();
    if (after.failsMoreThan(before) || before.failsMoreThan(after)) {
      return "%s fails %s of its calls and %s %s; judged by the rest, %s"
          .formatted(
              second,
              Formats.percent(after.failedShare()),
              first,
              Formats.percent(before.failedShare()),
              speed());
    } else if (before.unsustainable() && after.unsustainable()) {
      return speed() + ", and neither keeps up";
    } else if (before.unsustainable() || after.unsustainable()) {
      return speed() + ", and " + (after.unsustainable() ? second : first) + " does not keep up";
    }
    return speed();
  }

  private String speed() {
    Verdict median = verdict(Figure.DURATION, 50);
    Verdict tail = verdict(Figure.DURATION, 95);
    if (median.differs() && tail.differs() && median != tail) {
      return "%s is %s than %s at P50, but %s at P95"
          .formatted(second, Formats.label(median), first, Formats.label(tail));
    }
    Verdict verdict = decisive().verdict();
    Optional<String> parts = startAndPace();
    if (!verdict.differs() && parts.isPresent()) {
      String overall = verdict == Verdict.SAME ? "no change" : "no clear change";
      return "%s %s than %s, with %s overall".formatted(second, parts.get(), first, overall);
    }
    String answer =
        switch (verdict) {
          case FASTER, SLOWER -> second + " is " + Formats.label(verdict) + " than " + first;
          case SAME -> second + " is no faster or slower than " + first;
          case UNKNOWN ->
              "it is not yet known whether " + second + " is faster or slower than " + first;
        };
    return verdict.differs() && tokens.lengthExplainsDuration()
        ? answer + " only because it writes " + Changes.asMany(tokens.answerRatio) + " tokens"
        : answer;
  }

  /** Returns what differs of the two, as in "starts sooner but decodes slower". */
  private Optional<String> startAndPace() {
    Verdict start = verdict(Figure.TTFT, 50);
    Verdict pace = tokens.countingExplainsPace() ? Verdict.UNKNOWN : verdict(paceFigure, 50);
    List<String> parts = new ArrayList<>();
    if (start.differs()) {
      parts.add(start == Verdict.FASTER ? "starts sooner" : "starts later");
    }
    if (pace.differs()) {
      parts.add("decodes " + Formats.label(pace));
    }
    return parts.stream().reduce((one, other) -> one + (start == pace ? " and " : " but ") + other);
  }

  /** Whether load takes back most of what a faster pace gives, or makes up for a slower one. */
  private boolean loadOpposesPace(LoadShares load) {
    double gain = 1 - load.after().durationMs() / load.before().durationMs();
    return switch (verdict(paceFigure, 50)) {
      case FASTER -> gain < (1 - paceRatio()) / 2;
      case SLOWER -> load.falls();
      case SAME, UNKNOWN -> false;
    };
  }

  private Optional<String> pace() {
    Verdict verdict = verdict(paceFigure, 50);
    if (!verdict.differs()) {
      return verdict == Verdict.SAME ? Optional.of("they decode equally fast") : Optional.empty();
    } else if (tokens.countingExplainsPace()) {
      return Optional.of(second + " counts tokens differently, so its time per token says little");
    }
    return Optional.of(
        verdict == Verdict.FASTER
            ? second + " decodes " + Changes.more(1 / paceRatio(), "faster", "fast")
            : second + " takes " + Changes.more(paceRatio(), "longer", "long") + " for each token");
  }

  private Optional<String> firstToken() {
    return step.change(Figure.TTFT, 50)
        .filter(change -> change.verdict().differs())
        .map(FigureChange::size)
        .map(
            size ->
                "%s's first token comes %s %s"
                    .formatted(
                        second,
                        Changes.time(Math.abs(size.changeMs())),
                        size.changeMs() < 0 ? "sooner" : "later"));
  }

  private String duration() {
    FigureChange change = decisive();
    FigureChange.Size size = change.size();
    String settle =
        change.callsNeeded() == null
            ? ""
            : "about " + Formats.count(change.callsNeeded(), "call") + " to each";
    if (size == null) {
      return "a verdict needs " + settle;
    }
    String times =
        "P%d duration %s from %s to %s (%s)"
            .formatted(
                change.percentile(),
                !change.verdict().differs() ? "goes" : size.changeMs() < 0 ? "falls" : "rises",
                Changes.time(size.beforeMs()),
                Changes.time(size.afterMs()),
                size.change() == null
                    ? Changes.signedTime(size.changeMs())
                    : Changes.percent(size.change()));
    return change.verdict() != Verdict.UNKNOWN
        ? times
        : times
            + ", which may be chance"
            + (settle.isEmpty() ? "" : ", and " + settle + " would settle it");
  }

  /** The duration at P95, unless P50 says more. */
  private FigureChange decisive() {
    FigureChange median = step.change(Figure.DURATION, 50).orElseThrow();
    FigureChange tail = step.change(Figure.DURATION, 95).orElseThrow();
    boolean tailDecides =
        tail.verdict().differs() || (tail.verdict() == Verdict.SAME && !median.verdict().differs());
    return tailDecides ? tail : median;
  }

  private Verdict verdict(Figure figure, int percentile) {
    return step.change(figure, percentile).map(FigureChange::verdict).orElse(Verdict.UNKNOWN);
  }

  private double paceRatio() {
    FigureChange.Size size = requireNonNull(step.change(paceFigure, 50).orElseThrow().size());
    return size.afterMs() / size.beforeMs();
  }
}
