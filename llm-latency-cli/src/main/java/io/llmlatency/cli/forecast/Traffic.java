package io.llmlatency.cli.forecast;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.llmlatency.call.Figure;
import io.llmlatency.cli.workload.CallShape;
import io.llmlatency.internal.floor.Sample;
import io.llmlatency.internal.floor.Size;
import io.llmlatency.internal.floor.StepModel;
import io.llmlatency.internal.floor.StepModel.Row;
import io.llmlatency.internal.formats.Providers;
import io.llmlatency.internal.statistics.Statistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/** The calls to a log's busiest model in the order of arrival, and how they overlapped. */
final class Traffic {
  static final String UNSEEN =
      "much of the server's load is not in the logs; give those of every process, or record the server's metrics";

  /** So small a part of the calls or of the load may be left out. */
  private static final double NEGLIGIBLE = 0.1;

  final List<Call> calls = new ArrayList<>();

  /** The places of the completed calls whose neighbours are all known. */
  final List<Integer> judged = new ArrayList<>();

  /** Where each unbroken stretch begins, and where the last ends. */
  final List<Integer> bounds = new ArrayList<>(List.of(0));

  /** Whether nearly all of the log's calls are to this model. */
  final boolean isWholeLog;

  /** Infinite unless the calls are only a sample of the log's. */
  final double millisPerCallAtUnseenPeak;

  final boolean streamed;

  /** Whether the server's metrics show other tenants. */
  final boolean isShared;

  /** The tokens a millisecond that the server wrote and read for others during each call. */
  final double[] othersOutput;

  final double[] othersPrompts;

  /** For each call, the earlier ones that were in flight at its start, and at its first output. */
  final int[] ahead;

  final int[] overtaken;

  /** Each call's figures again, since a hundred simulations read them. Arrivals begin at zero. */
  final double[] arrival;

  final double[] duration;
  final double[] context;
  final long[] uncached;
  final long[] generated;
  private final double[] outsideServer;

  /** NaN for a call that shows no decode. */
  private final double[] outsideServerUntilOutput;

  private final double[] seen;

  Traffic(Stretches stretches) throws NoForecast {
    List<Call> all = stretches.unbroken().stream().flatMap(List::stream).toList();
    List<Call> own =
        all.stream().collect(groupingBy(Call::target, TreeMap::new, toList())).values().stream()
            .max(Comparator.comparingDouble(it -> it.stream().mapToDouble(Call::atServer).sum()))
            .orElse(all);
    NoForecast.unless(
        own.isEmpty() || Providers.of(own.get(0).endpoint().replaceFirst(":\\d+$", "")) == null,
        "the pace of a hosted API does not follow one customer's traffic");
    isWholeLog = own.size() >= 0.99 * all.size();
    millisPerCallAtUnseenPeak =
        stretches.isSample()
            ? stretches.millisPerCallAtPeak() * all.size() / own.size()
            : Double.POSITIVE_INFINITY;
    stretches.unbroken().forEach(stretch -> add(stretch, own, stretches.isSample()));
    NoForecast.unless(
        judged.size() >= StepModel.FEWEST_CALLS,
        "it takes " + StepModel.FEWEST_CALLS + " completed calls with token counts");
    NoForecast.unless(
        calls.size() >= (1 - NEGLIGIBLE) * own.size(),
        "too many calls failed or have no token counts");
    NoForecast.unless(
        mean(i -> calls.get(i).inClient()) <= NEGLIGIBLE * mean(i -> calls.get(i).duration()),
        "the calls waited in the client, which a model of the server does not cover");
    NoForecast.unless(
        !isClosedLoop(), "most calls began when another ended, so they have no rate to scale");
    streamed = Statistics.share(calls, Call::showsDecode) >= 0.5;
    arrival = ofEach(call -> call.start() - calls.get(0).start());
    duration = ofEach(Call::duration);
    outsideServer = ofEach(call -> call.duration() - call.atServer());
    outsideServerUntilOutput =
        ofEach(call -> call.showsDecode() ? call.ttft() - call.sample().untilOutput() : Double.NaN);
    seen = ofEach(call -> call.showsDecode() ? (double) call.size().seen() : Double.NaN);
    context = ofEach(Call::context);
    uncached = calls.stream().mapToLong(call -> call.size().uncached()).toArray();
    generated = calls.stream().mapToLong(call -> call.size().generated()).toArray();
    ahead = new int[calls.size()];
    overtaken = new int[calls.size()];
    othersOutput = new double[calls.size()];
    othersPrompts = new double[calls.size()];
    Paces.eachWithNeighbours(calls.stream().map(Call::sample).toList(), 1, this::measure);
    double ownOutput = mean(i -> (double) generated[i]) / millisPerCall();
    isShared = mean(i -> othersOutput[i]) > NEGLIGIBLE * ownOutput;
    double most = 1.25 * mean(i -> ahead[i]) + 1;
    NoForecast.unless(
        isShared
            || (mean(i -> calls.get(i).sample().callsAtServer() - 1) <= most
                && mean(i -> calls.get(i).sample().when().inFlight()) <= most),
        UNSEEN);
  }

  /** Returns a call's duration, TTFT or TPOT, or NaN if a simulation would not give that. */
  double millis(Figure figure, int place) {
    Call call = calls.get(place);
    return millis(figure, place, call.sample().untilOutput(), call.atServer());
  }

  /** Returns the same, had the server given its first and last token then. */
  double millis(Figure figure, int place, double first, double last) {
    return switch (figure) {
      case DURATION -> outsideServer[place] + last;
      case TTFT -> outsideServerUntilOutput[place] + first;
      default -> (last - first) / seen[place];
    };
  }

  /** Returns the places of the calls that would have found so many slots taken. */
  List<Integer> findingFull(int slots) {
    return judged.stream().filter(i -> ahead[i] >= slots).toList();
  }

  /** The mean time from one arrival to the next. */
  double millisPerCall() {
    double millis = 0;
    for (int i = 1; i < bounds.size(); i++) {
      millis += calls.get(bounds.get(i) - 1).start() - calls.get(bounds.get(i - 1)).start();
    }
    return millis / calls.size();
  }

  /** Returns the mean over the judged calls' places, or zero if none has a finite value. */
  double mean(ToDoubleFunction<Integer> value) {
    return Statistics.of(judged, value).mean();
  }

  double percentile(Projection.Percentile wanted, ToDoubleFunction<Integer> millis) {
    String scenario = wanted.scenario();
    return Statistics.quantile(
        judged,
        wanted.percent() / 100 - 1e-9, // The nearest rank, as in the report.
        i ->
            scenario == null || scenario.equals(calls.get(i).scenario())
                ? millis.applyAsDouble(i)
                : Double.NaN);
  }

  private double[] ofEach(ToDoubleFunction<Call> value) {
    return calls.stream().mapToDouble(value).toArray();
  }

  private void add(List<Call> stretch, List<Call> busiest, boolean isCut) {
    List<Call> own =
        stretch.stream()
            .filter(call -> call.target().equals(busiest.get(0).target()))
            .filter(
                call -> !call.size().equals(Size.NONE) && call.context() <= CallShape.MAX_TOKENS)
            .sorted(Comparator.comparingDouble(Call::start))
            .toList();
    // Near a cut, calls ran beside others that were not kept.
    double margin = Statistics.quantile(own, 0.95, Call::atServer);
    double from = Statistics.quantile(own, 0, Call::end) + margin;
    double to = -Statistics.quantile(own, 0, call -> -call.end()) - 2 * margin;
    for (Call call : own) {
      if (call.completed() && (!isCut || (call.start() >= from && call.start() <= to))) {
        judged.add(calls.size());
      }
      calls.add(call);
    }
    if (!own.isEmpty()) {
      bounds.add(calls.size());
    }
  }

  /** By chance, about one call in six starts within a quarter of the usual gap after an end. */
  private boolean isClosedLoop() {
    double[] ends = calls.stream().mapToDouble(Call::end).sorted().toArray();
    double soon = Statistics.median(judged, i -> ends[i] - ends[Math.max(0, i - 1)]) / 4;
    return 0.5
        < Statistics.share(
            calls,
            call -> {
              int found = Arrays.binarySearch(ends, call.start());
              int last = found >= 0 ? found : -found - 2;
              return last >= 0 && call.start() - ends[last] <= soon;
            });
  }

  private void measure(int place, List<Sample> beside) {
    Sample call = calls.get(place).sample();
    for (Sample other : beside) {
      if (other.when().start() < call.when().start()) {
        ahead[place]++;
        overtaken[place] += other.when().end() > call.when().output() ? 1 : 0;
      }
    }
    Sample whole = call.whole();
    if (call.hasServerTokens() && StepModel.showsPace(whole, false)) {
      Row all = StepModel.row(whole, false, beside);
      Row own =
          StepModel.row(Sample.of(whole.when(), whole.size(), Sample.Clues.NONE), false, beside);
      othersOutput[place] = (all.calls() - own.calls()) / all.pace();
      othersPrompts[place] = (all.promptTokens() - own.promptTokens()) / all.pace();
    } else if (place > 0) {
      othersOutput[place] = othersOutput[place - 1];
      othersPrompts[place] = othersPrompts[place - 1];
    }
  }
}
