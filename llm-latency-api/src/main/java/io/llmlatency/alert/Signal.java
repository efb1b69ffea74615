package io.llmlatency.alert;

import io.llmlatency.alert.SizeCurve.Growth;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import java.util.List;

/**
 * A value whose trend is watched. They are judged in this order, since a later one is not reported
 * if an earlier one covers its rise.
 */
enum Signal {
  RATE_LIMITED,
  FAILED,
  PROMPT_LENGTH,
  ANSWER_LENGTH,
  CLIENT,
  NETWORK,
  TAIL,
  DECODE,
  REPORTED_QUEUE,
  REPORTED_PREFILL,
  /** An estimated split moves with its floor, so queue and prefill are judged together. */
  WAIT,
  /** All the time at the server, of a call whose generation the client did not see begin. */
  WHOLE;

  /** Attention makes prefill grow somewhat faster than the prompt. */
  static final double PREFILL_POWER = 1.3;

  /** Smaller requests fit into a few packets, and take the same time whatever their size. */
  private static final float SMALL_UPLOAD_BYTES = 64_000;

  /** Returns the value, or NaN. */
  double value(CallSample call) {
    return switch (this) {
      case RATE_LIMITED -> call.rateLimited ? 1 : 0;
      case FAILED -> call.failed ? 1 : 0;
      case PROMPT_LENGTH -> call.promptTokens;
      case ANSWER_LENGTH -> call.answerTokens;
      case CLIENT -> call.client;
      case NETWORK -> call.network;
      case TAIL -> Float.isNaN(call.decode) ? Double.NaN : call.millis(Phase.TAIL);
      case DECODE -> call.decode;
      case REPORTED_QUEUE -> reported(call, Phase.QUEUE);
      case REPORTED_PREFILL -> reported(call, Phase.PREFILL);
      case WAIT -> call.wait;
      case WHOLE -> call.whole;
    };
  }

  boolean isFailure() {
    return this == RATE_LIMITED || this == FAILED;
  }

  List<CallSample> callsWithValue(List<CallSample> calls) {
    return calls.stream().filter(call -> !Double.isNaN(value(call))).toList();
  }

  /** Returns the amount of work on which the value depends, or NaN. */
  double size(CallSample call, double promptTokens) {
    return switch (this) {
      case NETWORK -> Math.max(call.requestBytes, SMALL_UPLOAD_BYTES);
      case REPORTED_PREFILL, WAIT -> promptTokens;
      case DECODE -> call.decodedTokens();
      case WHOLE -> call.answerTokens;
      default -> Double.NaN;
    };
  }

  Growth growth() {
    return switch (this) {
      case DECODE -> new Growth(1, 1);
      case REPORTED_PREFILL, WAIT -> new Growth(0, PREFILL_POWER);
      default -> new Growth(0, 1);
    };
  }

  private static double reported(CallSample call, Phase phase) {
    return call.split == Split.REPORTED && !Float.isNaN(call.wait)
        ? call.millis(phase)
        : Double.NaN;
  }
}
