package io.llmlatency.diagnosis;

import io.llmlatency.call.LoadShare;
import io.llmlatency.internal.floor.Reading;
import io.llmlatency.internal.floor.Reading.Verdict;
import io.llmlatency.internal.floor.Sign;
import io.llmlatency.internal.statistics.Statistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The load in a sample of calls, by all that their floors have shown up to now. */
final class Load {
  /** Signs around fewer of the calls may be chance, and would not move P95. */
  private static final double LEAST_SIGNS = 0.05;

  /** The quickest first. */
  private final List<Judged> calls;

  private final boolean shown;
  private final List<Sign> usualSigns;

  private record Judged(SampledCall call, @Nullable Verdict verdict) {
    boolean has(Predicate<Sign> sign) {
      return verdict != null && verdict.signs().stream().anyMatch(sign);
    }

    boolean isSettled() {
      return verdict != null && verdict.basis().isUnloaded();
    }
  }

  Load(List<SampledCall> quickestFirst) {
    Reading.Hindsight hindsight = new Reading.Hindsight();
    this.calls =
        quickestFirst.stream()
            .map(
                call ->
                    new Judged(
                        call,
                        Optional.ofNullable(call.reading).flatMap(hindsight::on).orElse(null)))
            .toList();
    this.shown = share(call -> call.has(Sign::showsLoad)) >= LEAST_SIGNS;
    this.usualSigns =
        share(call -> call.has(sign -> true)) < 0.5
            ? List.of()
            : Stream.of(Sign.values())
                .filter(sign -> share(call -> call.has(sign::equals)) >= 0.25)
                .toList();
  }

  /** Whether the calls show load that is more than noise. */
  boolean isShown() {
    return shown || shareOfAllTime() >= LEAST_SIGNS;
  }

  /** Whether something shows other calls, and not only that these have become slower. */
  boolean isCorroborated() {
    Set<Sign> onlySlower = Set.of(Sign.SHARED_DELAYS, Sign.SLOWER_THAN_FLOOR, Sign.UNSTEADY_WAIT);
    return share(call -> call.has(sign -> !onlySlower.contains(sign))) >= LEAST_SIGNS;
  }

  /** Whether most of the time is in calls whose floor is not known to be unloaded. */
  boolean isUpperBound() {
    return unsettledShare() > 0.5;
  }

  /** Whether enough of it is for the true load to be notably more than is shown. */
  boolean mayBeMore() {
    return unsettledShare() > LoadShare.MOST_IN_DOUBT;
  }

  private double unsettledShare() {
    return sum(calls, it -> it.isSettled() ? 0 : it.call.duration)
        / sum(calls, it -> it.call.duration);
  }

  long longestPrompt() {
    return calls.stream().mapToLong(it -> it.call.promptTokens).max().orElse(0);
  }

  /** The signs of load around most of the calls, the most direct first. */
  List<Sign> usualSigns() {
    return usualSigns;
  }

  /** Whether the usual call meets load, and its floor may hold any amount of it. */
  boolean isHidden() {
    return isUpperBound() && usualSigns().stream().anyMatch(Sign::showsLoad);
  }

  double shareOfAllTime() {
    return sum(calls, this::removable) / sum(calls, it -> it.call.duration);
  }

  /** Whether much of the queue is only what a server's prefill leaves over, and may be network. */
  boolean mayBeNetwork() {
    return !isShown() && share(it -> it.call.reported && !it.call.queueIsCertain) >= 0.5;
  }

  /** Returns the shares in the calls between two quantiles, unless most of them have no floor. */
  Optional<LoadShare> shares(double from, double to) {
    List<Judged> band =
        calls.subList((int) (from * calls.size()), (int) Math.ceil(to * calls.size()));
    List<Judged> known = band.stream().filter(call -> call.verdict != null).toList();
    double all = sum(known, it -> it.call.duration);
    if (2 * all <= sum(band, it -> it.call.duration)) {
      return Optional.empty();
    }
    return Optional.of(
        new LoadShare(
            sum(known, it -> removable(it) + it.call.loading) / all,
            sum(known, this::slowdown) / all,
            sum(known, this::work) / all,
            sum(known, it -> rest(it) - work(it)) / all));
  }

  /** Returns each call's duration without the load. */
  DoubleStream durationsWithout() {
    return calls.stream().mapToDouble(it -> it.call.duration - removable(it));
  }

  /** The load that capacity would remove. */
  private double removable(Judged it) {
    SampledCall call = it.call;
    double queue = call.queueIsCertain || (shown && call.reported) ? call.queue : call.routerQueue;
    return shown && it.verdict != null
        ? Math.max(queue, call.server - call.loading - it.verdict.unloaded())
        : queue;
  }

  private double slowdown(Judged it) {
    double seen = it.verdict == null ? 0 : it.verdict.slowerDecode();
    return Math.min(removable(it), Math.max(it.call.slowdown, Math.rint(seen)));
  }

  private double rest(Judged it) {
    return Math.max(0, it.call.server - it.call.loading - removable(it));
  }

  /** A delay beyond the usual noise is no work, even where nothing shows it to be load. */
  private double work(Judged it) {
    return it.verdict != null && it.isSettled() ? Math.min(rest(it), it.verdict.withNoise()) : 0;
  }

  private double share(Predicate<Judged> test) {
    return Statistics.share(calls, test);
  }

  private static double sum(List<Judged> calls, ToDoubleFunction<Judged> time) {
    return calls.stream().mapToDouble(time).sum();
  }
}
