package io.llmlatency.cli.comparison;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.llmlatency.call.Figure;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Two targets at one load.
 *
 * @param load the step's name, or null for runs that are compared whole
 * @param before the target that the other is judged against
 * @param after the other
 * @param changes the main figures, and then the phases
 * @param notes what the verdicts do not show, in sentences
 */
public record StepComparison(
    @Nullable String load,
    Side before,
    Side after,
    @JsonIgnore List<FigureChange> changes,
    List<String> notes) {

  private static final List<Integer> PERCENTILES = List.of(50, 95);

  private static final List<Figure> NOT_COMPARED = List.of(Figure.FIRST_ANSWER, Figure.TENTH_TOKEN);

  /** Compares the second side with the first. */
  public static StepComparison of(@Nullable String load, Side before, Side after) {
    List<FigureChange> changes =
        Stream.concat(FigureChange.MAIN.stream(), Arrays.stream(Figure.values()))
            .distinct()
            .filter(figure -> !NOT_COMPARED.contains(figure))
            .filter(figure -> isCommon(figure, before.sample()) || isCommon(figure, after.sample()))
            .flatMap(
                figure ->
                    PERCENTILES.stream()
                        .map(
                            rank -> FigureChange.of(figure, rank, before.sample(), after.sample())))
            .toList();
    List<String> notes = new ArrayList<>(new TokenDifferences(before, after).notes());
    for (Side side : List.of(before, after)) {
      if (side.failures() > 0) {
        notes.add(
            "%s failed %s of its calls, which are in none of its times."
                .formatted(side.name(), Formats.percent(side.failedShare())));
      }
      if (side.unsustainable()) {
        notes.add(
            side.name()
                + " cannot sustain this load: its queue was still growing, so a longer run would be slower still.");
      }
    }
    return new StepComparison(load, before, after, changes, notes);
  }

  /** Returns one figure's change, if the calls have that figure. */
  public Optional<FigureChange> change(Figure figure, int percentile) {
    return changes.stream()
        .filter(change -> change.figure() == figure && change.percentile() == percentile)
        .findFirst();
  }

  /** Returns the answer in one sentence, which names the load if asked to. */
  public String conclusion(boolean namesLoad) {
    String sentence = new Conclusion(this).sentence();
    return (namesLoad ? "At " + load + ", " + sentence : Formats.capitalised(sentence)) + ".";
  }

  /** Whether the second side is slower in a main figure, fails more often, or shows nothing. */
  public boolean regressed() {
    return before.meanCall() == null
        || after.meanCall() == null
        || after.failsMoreThan(before)
        || changes.stream()
            .anyMatch(
                change ->
                    change.verdict() == Verdict.SLOWER
                        && FigureChange.MAIN.contains(change.figure()));
  }

  /** A phase that only a few calls have, such as the first ones, is not typical of the rest. */
  private static boolean isCommon(Figure figure, CallSample sample) {
    return FigureChange.MAIN.contains(figure)
        ? sample.values(figure).length > 0
        : sample.mostly(call -> !Double.isNaN(call.millis(figure)));
  }
}
