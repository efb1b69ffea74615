package io.llmlatency.alert;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.PromptSize;
import io.llmlatency.internal.aggregation.Calls;
import io.llmlatency.internal.statistics.Statistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * What the trends keep of a call: times in milliseconds, and NaN where the call has no such value.
 */
@SuppressWarnings("EnumOrdinal") // Thousands are kept for each key, so phases are in an array.
final class CallSample {
  private static final int PHASES = Phase.values().length;

  private final float[] phases = new float[PHASES];

  final long startMillis;
  final Split split;
  final boolean hasRoundTrip;
  final boolean hasHandshake;
  final boolean reportsQueue;
  final boolean retried;
  final boolean rateLimited;
  final boolean failed;

  /** The duration of a call that succeeded or timed out. A quick refusal would lower it. */
  final float duration;

  final float client;
  final float network;
  final float wait;
  final float decode;
  final float whole;
  final float slowdown;
  final float requestBytes;

  /** The uncached ones, or all of them if the call ended before the server told the two apart. */
  final float promptTokens;

  final boolean endedBeforeUsage;
  final float answerTokens;

  CallSample(CallRecord call) {
    Reply reply = call.reply();
    call.phases().forEach((phase, time) -> phases[phase.ordinal()] = millis(Optional.of(time)));
    startMillis = call.request().startedAt().toEpochMilli();
    split = call.split();
    hasRoundTrip = call.roundTrip().isPresent();
    hasHandshake = call.timeline().handshake().isPresent();
    reportsQueue = reply.reported().queue().isPresent();
    retried = call.request().attempt() > 1 || call.flags().contains(Flag.BACK_OFF);
    rateLimited = reply.isRateLimited();
    failed = call.outcome().isFailure() && !rateLimited;
    boolean succeededOrTimedOut = call.outcome() == Outcome.OK || call.outcome() == Outcome.TIMEOUT;
    duration = succeededOrTimedOut ? millis(Optional.of(call.duration())) : Float.NaN;
    client = millis(Calls.completed(Figure.CLIENT, call));
    network = millis(Calls.completed(Figure.NETWORK, call));
    slowdown = millis(call.slowdown());
    requestBytes = count(call.request().bytes());
    endedBeforeUsage = call.outcome() != Outcome.OK && reply.usage().inputTokens().orElse(0L) == 0;
    promptTokens = count(PromptSize.of(call.evidence()).map(PromptSize::uncachedTokens));
    answerTokens =
        call.outcome() == Outcome.OK
            ? count(reply.usage().outputTokens().or(reply::outputChunks))
            : Float.NaN;
    decode = decode(call, decodedTokens());
    float beforeDecode = millis(Phase.QUEUE) + millis(Phase.PREFILL) + millis(Phase.SERVER);
    wait = waitIsVisible(call) ? beforeDecode : Float.NaN;
    whole =
        Float.isNaN(wait) && succeededOrTimedOut && onlyEndIsVisible(call)
            ? beforeDecode + millis(Phase.DECODE)
            : Float.NaN;
  }

  /** Returns the later calls, after as many of the earlier ones as make up a count. */
  static List<CallSample> topUp(List<CallSample> earlier, List<CallSample> later, int count) {
    int kept = Math.min(earlier.size(), Math.max(0, count - later.size()));
    List<CallSample> calls =
        new ArrayList<>(earlier.subList(earlier.size() - kept, earlier.size()));
    calls.addAll(later);
    return calls;
  }

  /** Returns a value of each call, except where it is NaN. */
  static double[] values(List<CallSample> calls, ToDoubleFunction<CallSample> value) {
    return calls.stream().mapToDouble(value).filter(each -> !Double.isNaN(each)).toArray();
  }

  /** Returns a quantile of those values, or NaN if there are none. */
  static double quantile(
      List<CallSample> calls, ToDoubleFunction<CallSample> value, double quantile) {
    return Statistics.nearestRank(values(calls, value), quantile);
  }

  static double mean(List<CallSample> calls, ToDoubleFunction<CallSample> value) {
    return Arrays.stream(values(calls, value)).average().orElse(0);
  }

  static double median(List<CallSample> calls, ToDoubleFunction<CallSample> value) {
    return quantile(calls, value, 0.5);
  }

  /** The time in a phase, or zero if the call does not have it. */
  float millis(Phase phase) {
    return phases[phase.ordinal()];
  }

  /** The uncached prompt tokens, or NaN if a cache may hold some of those that are counted. */
  float uncachedTokens() {
    return endedBeforeUsage ? Float.NaN : promptTokens;
  }

  /** The answer's tokens after the first, which prefill makes. At least one. */
  float decodedTokens() {
    return Math.max(1, answerTokens - 1);
  }

  /** Uses tokens × TPOT if it can, which leaves out the wait for the stream to close. */
  private static float decode(CallRecord call, float tokens) {
    if (call.outcome() != Outcome.OK || call.flags().contains(Flag.MULTIPLE_CHOICES)) {
      return Float.NaN;
    } else if (call.timePerOutputToken().isPresent()) {
      return millis(call.timePerOutputToken()) * tokens;
    }
    return call.split() == Split.REPORTED || waitIsVisible(call)
        ? millis(Figure.DECODE.in(call))
        : Float.NaN;
  }

  /** A stream that timed out before its first token waited at least that long, and counts. */
  private static boolean waitIsVisible(CallRecord call) {
    boolean timedOutWaiting =
        call.outcome() == Outcome.TIMEOUT
            && call.request().streamed()
            && !call.request().asksForReasoning();
    return !call.looksLikeSlowServer()
        && !call.flags().contains(Flag.CACHED_ANSWER)
        && (call.timeline().firstToken().isPresent()
            || timedOutWaiting
            || (call.split() == Split.REPORTED && call.outcome() == Outcome.OK));
  }

  private static boolean onlyEndIsVisible(CallRecord call) {
    boolean countsItsReasoning =
        call.flags().contains(Flag.HIDDEN_REASONING)
            && call.reply().usage().outputTokens().isPresent();
    return (!call.request().streamed() || call.flags().contains(Flag.BURST) || countsItsReasoning)
        && !call.flags().contains(Flag.CACHED_ANSWER)
        && !call.flags().contains(Flag.COLD_START)
        && !call.flags().contains(Flag.SLOW_CONSUMER)
        && !call.flags().contains(Flag.SERVER_WORK);
  }

  private static float millis(Optional<Duration> time) {
    return time.isPresent() ? (float) Durations.toMillis(time.get()) : Float.NaN;
  }

  private static float count(Optional<Long> count) {
    return count.isPresent() ? (float) Math.max(1, count.get()) : Float.NaN;
  }
}
