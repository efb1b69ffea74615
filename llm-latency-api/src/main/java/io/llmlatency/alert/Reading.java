package io.llmlatency.alert;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.PromptSize;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.aggregation.Calls;
import java.time.Duration;
import java.util.Optional;

/** What one call says about each trend: times in milliseconds, and NaN where it says nothing. */
final class Reading {
  /** Smaller requests fit into a few packets, and take the same time whatever their size. */
  private static final long SMALL_UPLOAD_BYTES = 64_000;

  final Split split;
  final float client;
  final float network;
  final float queue;
  final float prefill;
  final float decode;

  /** Queue and prefill together, however they were split. */
  final float wait;

  /** All the time at the server, of a call whose generation the client did not see begin. */
  final float unseen;

  final float uploadBytes;
  final float promptTokens;
  final float answerTokens;

  Reading(CallRecord call) {
    split = call.split();
    client = millis(Calls.completed(Figure.CLIENT, call));
    network = millis(Calls.completed(Figure.NETWORK, call));
    queue = call.looksLikeSlowServer() ? Float.NaN : millis(Calls.completed(Figure.QUEUE, call));
    prefill = Float.isNaN(queue) ? Float.NaN : millis(Calls.completed(Figure.PREFILL, call));
    uploadBytes = count(call.request().bytes().map(bytes -> Math.max(bytes, SMALL_UPLOAD_BYTES)));
    promptTokens = count(PromptSize.of(call.evidence()).map(PromptSize::uncachedTokens));
    answerTokens = call.outcome() == Outcome.OK ? answerTokens(call.reply()) : Float.NaN;
    decode = decode(call, answerTokens);
    wait = split == Split.UNKNOWN ? unsplitWait(call) : queue + prefill;
    unseen = split == Split.UNKNOWN ? unseen(call) : Float.NaN;
  }

  private static float answerTokens(Reply reply) {
    return count(reply.usage().outputTokens().or(reply::outputChunks));
  }

  /** Goes by the pace where there is one, which leaves out the wait for the stream to close. */
  private static float decode(CallRecord call, float answerTokens) {
    if (call.outcome() != Outcome.OK || call.flags().contains(Flag.MULTIPLE_CHOICES)) {
      return Float.NaN;
    } else if (call.timePerOutputToken().isPresent()) {
      return millis(call.timePerOutputToken()) * answerTokens;
    }
    boolean partlyUnseen = call.split() != Split.REPORTED && call.looksLikeSlowServer();
    return partlyUnseen ? Float.NaN : millis(Figure.DECODE.in(call));
  }

  /** A call that timed out before its first token waited at least that long, and counts. */
  private static float unsplitWait(CallRecord call) {
    boolean waited =
        call.timeline().firstToken().isPresent()
            || (call.outcome() == Outcome.TIMEOUT
                && call.request().streamed()
                && !call.request().asksForReasoning());
    return waited && !call.looksLikeSlowServer() ? millis(Figure.SERVER.in(call)) : Float.NaN;
  }

  private static float unseen(CallRecord call) {
    boolean ranItsCourse = call.outcome() == Outcome.OK || call.outcome() == Outcome.TIMEOUT;
    boolean cameWhole = !call.request().streamed() || call.flags().contains(Flag.BURST);
    boolean countsItsReasoning =
        call.flags().contains(Flag.HIDDEN_REASONING)
            && call.reply().usage().outputTokens().isPresent();
    if (!ranItsCourse || call.flags().contains(Flag.COLD_START)) {
      return Float.NaN;
    }
    Duration decode = call.phase(Phase.DECODE).orElse(Duration.ZERO);
    return cameWhole || countsItsReasoning
        ? millis(Figure.SERVER.in(call).map(decode::plus))
        : Float.NaN;
  }

  private static float millis(Optional<Duration> time) {
    return time.isPresent() ? (float) Durations.toMillis(time.get()) : Float.NaN;
  }

  private static float count(Optional<Long> count) {
    return count.isPresent() ? (float) Math.max(1, count.get()) : Float.NaN;
  }
}
