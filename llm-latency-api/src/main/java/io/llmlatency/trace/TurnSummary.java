package io.llmlatency.trace;

import io.llmlatency.call.Outcome;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.statistics.Statistics;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The figures of some turns. Percentiles are of those that succeeded, and P95 needs 20 of them.
 *
 * @param name their name. Absent for all the turns together, and for those that were grouped
 * @param beginsAtFirstCall whether nobody opened these turns, so that they are only calls that
 *     share an id, and users waited longer
 * @param count how many there were
 * @param unfinished how many of them failed or were given up
 * @param meanCalls their mean number of model calls
 * @param mean their mean time
 * @param typical the middle fifth by duration, and P50
 * @param slowest the slowest 5%, and P95
 * @param firstAnswerP50 the median time to the first answer
 * @param firstAnswerP95 its P95
 * @param longest up to three, the longest first
 */
public record TurnSummary(
    Optional<String> name,
    boolean beginsAtFirstCall,
    int count,
    int unfinished,
    double meanCalls,
    TurnBreakdown mean,
    Optional<TurnBreakdown> typical,
    Optional<TurnBreakdown> slowest,
    Optional<Duration> firstAnswerP50,
    Optional<Duration> firstAnswerP95,
    List<TurnRecord> longest) {

  private static final int LONGEST_TURNS = 3;

  static TurnSummary of(Optional<String> name, boolean grouped, List<TurnRecord> turns) {
    List<TurnRecord> sorted = new ArrayList<>(turns);
    sorted.sort(Comparator.comparing(TurnRecord::duration).thenComparing(TurnRecord::id));
    List<TurnRecord> ok = sorted.stream().filter(turn -> turn.outcome() == Outcome.OK).toList();
    List<Duration> answers =
        sorted.stream().flatMap(turn -> turn.firstAnswer().stream()).sorted().toList();
    int count = sorted.size();
    int edge = 2 * ok.size() / 5;
    return new TurnSummary(
        name,
        grouped,
        count,
        count - ok.size(),
        sorted.stream().mapToInt(TurnRecord::calls).average().orElseThrow(),
        TurnBreakdown.mean(sorted),
        at(ok, 50)
            .map(p50 -> TurnBreakdown.scaled(ok.subList(edge, ok.size() - edge), p50.duration())),
        at(ok, 95)
            .map(
                p95 ->
                    TurnBreakdown.scaled(ok.subList(ok.indexOf(p95), ok.size()), p95.duration())),
        at(answers, 50),
        at(answers, 95),
        IntStream.range(0, Math.min(LONGEST_TURNS, count))
            .mapToObj(i -> sorted.get(count - 1 - i))
            .toList());
  }

  /**
   * Says how long users wait, and then why. Two more sentences follow if the slowest turns have
   * another cause. Empty if no turn succeeded.
   */
  public List<String> findings() {
    List<String> sentences = new ArrayList<>();
    typical.ifPresent(
        usual -> {
          String wait =
              beginsAtFirstCall ? "Counted from its first call, a turn takes " : "Users wait ";
          sentences.add(wait + Formats.time(usual.duration()) + ".");
          sentences.add(usual.explanation());
          slowest
              .filter(slow -> !slow.cause().equals(usual.cause()))
              .ifPresent(
                  slow -> {
                    sentences.add("At P95 a turn takes " + Formats.time(slow.duration()) + ".");
                    sentences.add(slow.explanation());
                  });
        });
    return List.copyOf(sentences);
  }

  private static <T> Optional<T> at(List<T> sorted, double percent) {
    return Statistics.areEnough(sorted.size(), percent)
        ? Optional.of(sorted.get((int) Statistics.rank(sorted.size(), percent) - 1))
        : Optional.empty();
  }
}
