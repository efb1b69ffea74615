package io.llmlatency.internal.floor;

import static io.llmlatency.internal.floor.FloorChange.SAME;

import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.statistics.Statistics;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells work from load: from a model's latest calls and the judgement so far, it makes the next.
 *
 * <ol>
 *   <li>The calls show {@linkplain Sign signs of load}, or they do not.
 *   <li>Their own floor is that of the usual quiet call, or of the fastest if others share the
 *       server.
 *   <li>If that is lower than the floor so far, it replaces it. If it is higher, it does so only on
 *       evidence that the server has changed.
 *   <li>The floor is only an upper bound on the work, unless {@link Idleness} finds it a basis.
 *   <li>An upper bound is lowered further where the {@link StepModel} holds.
 *   <li>Prompts beyond the floor's reach that were seen only under load are judged apart.
 * </ol>
 */
final class Judge {
  static final int FEWEST_CALLS = 5;

  static final int LATEST_CALLS = 128;

  /** Fewer calls give too rough a floor to hold against later ones, or too little of a change. */
  private static final int CALLS_TO_SETTLE = 32;

  private static final int DURATIONS_TO_SETTLE = 3;

  private static final double SLOWER_SHARE = 0.4;
  static final Duration LONGEST_HOLD = Duration.ofDays(8);

  /** A provider's usual pace changes with the time of day. */
  private static final Duration LONGEST_HOSTED_HOLD = Duration.ofHours(3);

  private final @Nullable Judgement before;
  private final List<Sample> window;
  private final RecentCalls others;
  private final boolean hosted;
  private final Slots slots;
  private final List<Example> calls;
  private final Set<Sign> signs;
  private final FloorFit latest;
  private final Basis basis;
  private final Instant now;

  /** Takes at least {@link #FEWEST_CALLS}, the oldest first. */
  Judge(@Nullable Judgement before, List<Sample> window, RecentCalls others, boolean hosted) {
    this.before = before;
    this.window = window;
    this.others = others;
    this.hosted = hosted;
    this.slots =
        (before == null ? Slots.UNLIMITED : before.slots())
            .after(last(window, LATEST_CALLS), window, others);
    this.calls = last(window, LATEST_CALLS).stream().map(this::example).toList();
    this.signs = Sign.in(calls, hosted);
    // A sign that shows only once in a long run may be chance, and a floor does not rise again.
    boolean lasting = before == null || before.showsLoad() || window.size() < FloorLearner.WINDOW;
    this.latest =
        FloorFit.of(
            QuietCalls.among(calls), lasting && signs.stream().anyMatch(Sign::spreadsTimes));
    this.basis = hosted ? Basis.HOSTED : Idleness.of(latest, calls, signs, slots);
    this.now = Instant.ofEpochMilli((long) window.get(window.size() - 1).when().end());
  }

  Judgement judgement() {
    Judgement next = after(before, basis);
    Judgement longer = before == null ? null : before.ofLongerPrompts();
    if (!latest.unloaded().stream().map(Example::size).allMatch(next.fit()::reaches)) {
      longer = after(longer, hosted ? basis : Basis.FASTEST_SEEN);
    }
    return next.withLongerPrompts(longer);
  }

  private Judgement after(@Nullable Judgement before, Basis basis) {
    FloorFit known = before == null ? null : stillSound(before);
    if (before == null || known == null) {
      return conclude(latest.on(basis, now), null, 0);
    }
    Basis held = basisThatHolds(known);
    boolean mayGrow = !held.isUnloaded() || basis.isUnloaded() || signs.isEmpty();
    FloorChange change = new FloorChange(known, mayGrow ? latest : latest.within(known));
    double wait = change.untilOutput();
    double decode = change.afterOutput();
    double whole = change.whole();
    boolean slower =
        Math.max(wait, decode) > SAME || (held.isUnloaded() && !hosted && whole > SAME / 2);
    boolean faster = wait + decode < 0;
    FloorFit next;
    if (faster && isOnlyInferred(known)) {
      next = change.extend();
    } else if (faster && Math.min(wait, decode) < -SAME) {
      next = change.fall();
      held = whole < -SAME / 2 ? Basis.FASTEST_SEEN : held;
    } else if (slower && serverHasChanged(known.floor())) {
      return conclude(latest.on(basis, now), null, latestSince());
    } else if (slower) {
      FloorFit same = change.hold().on(held, known.floor().confirmedAt().orElse(now));
      return conclude(same, before.extrapolated(), before.holdsSince());
    } else {
      boolean loaded = signs.stream().anyMatch(Sign::showsLoad);
      next = loaded && !faster && known.knowsPace() ? change.extend() : change.blend();
      held = whole < -SAME / 2 ? Basis.FASTEST_SEEN : held;
    }
    return conclude(
        next.on(Collections.max(List.of(held, basis)), now),
        before.extrapolated(),
        before.holdsSince());
  }

  /** Returns the fit so far, without what it got wrong for want of calls. */
  private @Nullable FloorFit stillSound(Judgement before) {
    FloorFit known = before.fit();
    // A few calls may be steady by luck, so more of the same have to show it again.
    Basis held = known.floor().basis();
    boolean shown =
        held.isUnloaded() && !hosted && (held != Basis.ALONE || !Idleness.ranInTurn(calls));
    if (known.isGiven()) {
      return known;
    } else if (known.unloaded().size() < FEWEST_CALLS
        || (window.size() <= CALLS_TO_SETTLE && !shown)
        || (hosted && slowerCallsMayStillRun(known))) {
      return null;
    } else if (!before.slots().isLimited() || before.slots().equals(slots)) {
      return known;
    }
    // Times that were taken with the wrong number of slots are wrong too.
    List<Example> sound = known.unloaded().stream().filter(call -> call.slotWait() == 0).toList();
    return sound.size() < FEWEST_CALLS
        ? null
        : FloorFit.of(sound, /* fastest= */ false).on(held, now);
  }

  /** Of calls that start together, the fastest end first, and are not a provider's usual ones. */
  private boolean slowerCallsMayStillRun(FloorFit fit) {
    List<Sample.When> behind = fit.unloaded().stream().map(it -> it.call().when()).toList();
    double start = Statistics.median(behind, Sample.When::start);
    double duration = Statistics.median(behind, call -> call.end() - call.start());
    return window.size() < FloorLearner.WINDOW
        && now.toEpochMilli() < start + DURATIONS_TO_SETTLE * duration;
  }

  /** A basis does not extend to a pace that is yet to be learned, and faster calls disprove one. */
  private Basis basisThatHolds(FloorFit known) {
    Basis held = known.floor().basis();
    boolean learnsPace =
        !(known.knowsPace() && known.separatesPace())
            && latest.knowsPace()
            && latest.separatesPace();
    return learnsPace || (held == Basis.ALONE && Idleness.isDisproved(known, calls))
        ? Basis.FASTEST_SEEN
        : held;
  }

  /** Calls that waited for a slot are no faster in it than those that found one free. */
  private boolean isOnlyInferred(FloorFit known) {
    return Statistics.share(latest.unloaded(), call -> call.slotWait() > 0) > 0.5
        && known.unloaded().stream().filter(call -> call.slotWait() == 0).count()
            >= QuietCalls.FEWEST;
  }

  /** Other tenants' working day is no such evidence, however long and steady it is. */
  private boolean serverHasChanged(Floor floor) {
    String version = floor.responseModel().orElse(null);
    boolean otherVersion =
        version != null
            && calls.stream()
                .map(call -> call.call().clues().version())
                .allMatch(name -> name != null && !name.equals(version));
    return otherVersion
        || basis == Basis.SERVER_IDLE
        || promptsCostMore(floor)
        || hasLapsed(floor, now, hosted);
  }

  /** Whether no call has come near a floor for so long that it may rise. */
  static boolean hasLapsed(Floor floor, Instant now, boolean hosted) {
    return now.isAfter(
        floor.confirmedAt().orElse(now).plus(hosted ? LONGEST_HOSTED_HOLD : LONGEST_HOLD));
  }

  /**
   * Whether prompts now miss a cache that the floor's calls hit. No load looks like that: a queue
   * adds the same to every wait, and a crowded batch slows decoding too.
   */
  private boolean promptsCostMore(Floor floor) {
    List<Example> late =
        calls.stream()
            .filter(c -> Math.log(c.untilOutput() / c.size().firstOutputOn(floor)) > SAME)
            .toList();
    double pace = Statistics.median(late, c -> Math.log(c.afterOutput() / c.size().seenOn(floor)));
    boolean onlySlopeGrew =
        latest.unloaded().size() >= Math.max(CALLS_TO_SETTLE, 0.8 * calls.size())
            && signs.stream().allMatch(Sign.CALLS_IN_FLIGHT::equals)
            && latest.floor().millisPerToken() + latest.floor().millisPerTokenSquared() > 0
            && latest.floor().overheadMillis()
                < Math.exp(SAME) * floor.overheadMillis() + Sign.JITTER_MILLIS;
    boolean streamed = Statistics.share(late, call -> call.size().seen() > 0) > 0.5;
    return !(pace > SAME / 2) && (latest.liesAboveCacheHits() || (streamed && onlySlopeGrew));
  }

  private Judgement conclude(FloorFit fit, @Nullable Floor extrapolated, double holdsSince) {
    Floor lower = fit.floor().basis().isUnloaded() ? null : extrapolate(fit.floor(), extrapolated);
    Judgement next = new Judgement(fit, lower, slots, signs, latestSince(), holdsSince, null);
    if (areSlower(calls, next) || areSlower(last(calls, CALLS_TO_SETTLE), next)) {
      signs.add(Sign.SLOWER_THAN_FLOOR);
    }
    return next;
  }

  /** Until the window is full, the latest extrapolation is the best. Then the lowest is. */
  private @Nullable Floor extrapolate(Floor bound, @Nullable Floor earlier) {
    ToDoubleFunction<Floor> time =
        floor -> Statistics.median(calls, call -> call.size().totalOn(floor));
    double most = time.applyAsDouble(bound);
    Floor fresh =
        StepModel.floorOf(window, others, bound)
            .or(() -> StepModel.floorOf(streamsWithKnownCompany(), others, bound))
            .orElse(null);
    boolean mayKeep = earlier != null && !hasLapsed(earlier, now, hosted);
    return Stream.of(
            fresh,
            mayKeep && (fresh == null || window.size() == FloorLearner.WINDOW) ? earlier : null)
        .filter(Objects::nonNull)
        .filter(
            floor -> time.applyAsDouble(floor) < (floor.basis().isUnloaded() ? 1.1 * most : most))
        .min(Comparator.comparing(Floor::basis).reversed().thenComparingDouble(time))
        .orElse(null);
  }

  /** The latest calls also ran beside some that have not ended yet, and so are not known. */
  private List<Sample> streamsWithKnownCompany() {
    double longest =
        Statistics.quantile(window, 0.9, call -> call.when().end() - call.when().start());
    return window.stream()
        .filter(call -> call.size().seen() > 0 && call.when().end() < now.toEpochMilli() - longest)
        .toList();
  }

  /** A floor that may hold load moves with the server's noise, so it needs a wider margin. */
  private boolean areSlower(List<Example> calls, Judgement by) {
    double margin = by.floor().basis().isUnloaded() && !hosted ? 1 : Math.exp(SAME);
    return SLOWER_SHARE
        <= Statistics.share(
            calls,
            c ->
                by.covers(c.size())
                    && c.total()
                        > Math.max(by.withNoise(c.size()), margin * c.size().totalOn(by.floor())));
  }

  private Example example(Sample call) {
    double own = others.concurrency(call.when());
    double atServer = Double.isNaN(call.callsAtServer()) ? 0 : call.callsAtServer() - 1;
    double running = Math.max(atServer, Math.min(own, slots.count() - 1));
    return new Example(
        call, Estimator.knownWait(call, slots, others), Math.max(atServer, own), running);
  }

  private double latestSince() {
    return calls.get(0).call().when().end();
  }

  private static <T> List<T> last(List<T> items, int count) {
    return items.subList(Math.max(0, items.size() - count), items.size());
  }
}
