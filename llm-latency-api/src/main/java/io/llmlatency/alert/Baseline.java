package io.llmlatency.alert;

import io.llmlatency.alert.RiseDetector.Sums;
import io.llmlatency.call.Phase;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** A signal's normal calls, with which later ones are compared at equal sizes. Immutable. */
final class Baseline {
  /** A few more tokens are no change of workload, however short the answers were. */
  private static final double MIN_RISE_TOKENS = 10;

  /** A failure counts as 1 and a success as 0, so this separates them. */
  private static final double FAILURE = 0.5;

  /** A nearly empty queue doubles by chance, so it must rise by this share of TTFT. */
  private static final double MIN_SHARE_OF_TTFT = 0.1;

  final List<CallSample> calls;
  final RiseDetector detector;

  private final Signal signal;
  private final double uncachedTokensPerByte;
  private final SizeCurve curve;

  Baseline(Signal signal, List<CallSample> calls, Settings settings) {
    this.signal = signal;
    this.calls = calls;
    List<CallSample> known = signal.callsWithValue(calls);
    this.uncachedTokensPerByte =
        CallSample.median(known, call -> call.uncachedTokens() / call.requestBytes);
    this.curve =
        new SizeCurve(
            known.stream().mapToDouble(call -> signal.size(call, promptTokens(call))).toArray(),
            CallSample.values(known, signal::value),
            signal.growth());
    double tailCeiling = signal.isFailure() ? FAILURE : Double.POSITIVE_INFINITY;
    this.detector =
        new RiseDetector(values(known), settings.tolerance(), leastRise(settings), tailCeiling);
  }

  /** Returns the signal's values, as they would be at the typical size. */
  double[] values(List<CallSample> calls) {
    return CallSample.values(calls, this::value);
  }

  /**
   * Returns the rise that the shortest span shows, in its median if any does.
   *
   * @param spans the sums of ever more of the last calls
   * @param earlier the value of the rise that it would replace, or NaN
   */
  Optional<Rise> rise(List<CallSample> calls, List<Sums> spans, double earlier) {
    for (Statistic statistic : Statistic.values()) {
      for (Sums span : spans) {
        if (detector.hasRisen(statistic, span)) {
          List<CallSample> known = calls.stream().filter(this::hasValue).toList();
          IntFunction<Instant> start = i -> Instant.ofEpochMilli(known.get(i).startMillis);
          return Optional.of(
              detector.describe(statistic, values(known), span.count(), earlier, start));
        }
      }
    }
    return Optional.empty();
  }

  /** Returns those of some calls that are a part of a rise. */
  List<CallSample> slowCalls(List<CallSample> calls, Rise rise) {
    return calls.stream().filter(call -> rise.covers(call) && value(call) >= rise.high()).toList();
  }

  double value(CallSample call) {
    return signal == Signal.PROMPT_LENGTH
        ? promptTokens(call)
        : curve.scale(signal.value(call), signal.size(call, promptTokens(call)));
  }

  private boolean hasValue(CallSample call) {
    return !Double.isNaN(value(call));
  }

  /** A call that ended before its usage came is taken to have hit the cache as much as usual. */
  private double promptTokens(CallSample call) {
    double usual = call.requestBytes * uncachedTokensPerByte;
    return call.endedBeforeUsage && !Double.isNaN(usual) ? usual : call.promptTokens;
  }

  private double leastRise(Settings settings) {
    double least = settings.leastRiseMillis();
    return switch (signal) {
      case RATE_LIMITED, FAILED -> FAILURE;
      case PROMPT_LENGTH, ANSWER_LENGTH -> MIN_RISE_TOKENS;
      case REPORTED_QUEUE -> {
        double ttft = CallSample.median(calls, call -> call.millis(Phase.NETWORK) + call.wait);
        double share = MIN_SHARE_OF_TTFT * ttft;
        yield CallSample.median(calls, signal::value) < share ? Math.max(least, share) : least;
      }
      default -> least;
    };
  }
}
