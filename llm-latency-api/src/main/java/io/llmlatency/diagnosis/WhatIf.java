package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.Timeline;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.PromptSize;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a lever would have saved in one call, with all else as it was. Where the call does
 * not show that, it saves nothing.
 */
final class WhatIf {
  private static final double CACHED_SHARE = 0.8;

  /** A server's own prefill figure holds no overhead but about this many steps of decoding. */
  private static final int STEPS_IN_REPORTED_PREFILL = 2;

  private final CallRecord call;
  private final @Nullable Alternative alternative;
  private final @Nullable PromptSize prompt;
  private final Optional<Duration> pace;

  WhatIf(CallRecord call, @Nullable Alternative alternative) {
    this.call = call;
    this.alternative = alternative;
    this.prompt = PromptSize.of(call.evidence()).orElse(null);
    this.pace = call.timePerOutputToken().or(() -> estimatedPace(call));
  }

  double savedMillis(Lever lever) {
    double phase = millis(call.phase(lever.phase()));
    double saved =
        switch (lever) {
          case CLIENT_WAIT -> phase;
          case CONNECTION_REUSE -> Math.min(phase, connecting(call.timeline()));
          case NEARER_REGION, CAPACITY -> 0; // One call does not show these.
          case KEEP_MODEL_LOADED -> loading(phase);
          case SHORTER_PROMPTS, PREFIX_CACHE -> prefillSaved(lever, phase);
          case SHORTER_ANSWERS -> phase * (1 - reasoningShare().orElse(1.0)) / 2;
          case LESS_REASONING -> phase * reasoningShare().orElse(0.0) / 2;
          case FASTER_MODEL -> phase * (1 - paceRatio());
        };
    return Math.max(0, saved);
  }

  /** The time per output token, or NaN. */
  double paceMillis() {
    return pace.isPresent() ? millis(pace) : Double.NaN;
  }

  static boolean growsWithPrompt(Floor floor) {
    return floor.millisPerToken() + floor.millisPerTokenSquared() > 0;
  }

  static double millis(Optional<Duration> time) {
    return time.isPresent() ? Durations.toMillis(time.get()) : 0;
  }

  private static Optional<Duration> estimatedPace(CallRecord call) {
    long tokens = call.reply().usage().outputTokens().orElse(0L);
    return call.phase(Phase.DECODE)
        .filter(decode -> tokens > 1 && call.unsplitReason().isEmpty())
        .map(decode -> Duration.ofNanos(decode.toNanos() / (tokens - 1)));
  }

  private static double connecting(Timeline timeline) {
    return millis(timeline.dns()) + millis(timeline.connect()) + millis(timeline.tls());
  }

  private double loading(double queue) {
    return call.flags().contains(Flag.COLD_START)
        ? Math.min(queue, call.reply().reported().load().map(Durations::toMillis).orElse(queue))
        : 0;
  }

  /** Only the part of prefill that grows with the prompt can be saved. */
  private double prefillSaved(Lever lever, double prefill) {
    if (prompt == null || prompt.uncachedTokens() == 0) {
      return 0;
    }
    long cached =
        lever == Lever.PREFIX_CACHE
            ? Math.max(prompt.cachedTokens(), Math.round(CACHED_SHARE * prompt.tokens()))
            : prompt.cachedTokens() / 2;
    long uncached =
        lever == Lever.PREFIX_CACHE ? prompt.tokens() - cached : prompt.uncachedTokens() / 2;
    Floor floor = call.floor().filter(WhatIf::growsWithPrompt).orElse(null);
    if (floor == null) {
      double growing = Math.max(0, prefill - STEPS_IN_REPORTED_PREFILL * millis(pace));
      double cut = 1 - (double) uncached / prompt.uncachedTokens();
      return call.split() == Split.REPORTED ? growing * cut : 0;
    }
    double before = floor.prefillMillis(prompt.uncachedTokens(), prompt.cachedTokens());
    double after = floor.prefillMillis(uncached, cached);
    // A call that was much faster than its floor has hit a cache already.
    return before > after ? Math.min(prefill * (1 - after / before), prefill - after) : 0;
  }

  /** Reasoning's share of decode: by its count, or else by when the answer began. */
  private Optional<Double> reasoningShare() {
    Optional<Long> reasoning = call.reply().usage().reasoningTokens();
    long output = call.reply().usage().outputTokens().orElse(0L);
    if (reasoning.orElse(0L) > 0 && output > 0) {
      return Optional.of(Math.min(1, (double) reasoning.get() / output));
    }
    Timeline timeline = call.timeline();
    boolean reasoned =
        call.reply().reasoningChunks() > 0 || call.flags().contains(Flag.HIDDEN_REASONING);
    if (timeline.lastToken().isEmpty()) {
      boolean unknown = reasoned || (reasoning.isEmpty() && call.request().asksForReasoning());
      return unknown ? Optional.empty() : Optional.of(0.0);
    } else if (!reasoned) {
      return Optional.of(0.0);
    }
    double last = millis(timeline.lastToken());
    double answer = last - timeline.firstAnswer().map(Durations::toMillis).orElse(last);
    return Optional.of(Math.max(0, 1 - answer / Math.max(1e-3, millis(call.phase(Phase.DECODE)))));
  }

  private double paceRatio() {
    if (alternative == null) {
      return 0.5;
    }
    return millis(pace) == 0 ? 1 : Durations.toMillis(alternative.timePerToken()) / millis(pace);
  }
}
