package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.PromptSize;
import io.llmlatency.call.Split;
import io.llmlatency.call.Timeline;
import io.llmlatency.floor.Floor;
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

  private WhatIf() {}

  static double savedMicros(Lever lever, CallRecord call, @Nullable Alternative alternative) {
    double phase = micros(call.phase(lever.phase()));
    double saved =
        switch (lever) {
          case CLIENT_WAIT -> phase;
          case CONNECTION_REUSE -> Math.min(phase, connecting(call.timeline()));
          case NEARER_REGION -> call.flags().contains(Flag.NETWORK_PARTIAL) ? 0 : phase / 2;
          case KEEP_MODEL_LOADED -> loading(call);
          case CAPACITY -> call.load().map(WhatIf::micros).orElse(phase) - loading(call);
          case SHORTER_PROMPTS, PREFIX_CACHE -> prefillSaved(lever, call, phase);
          case SHORTER_ANSWERS -> phase * reasoningShare(call).map(r -> 1 - r).orElse(0.0) / 2;
          case LESS_REASONING -> phase * reasoningShare(call).orElse(0.0) / 2;
          case FASTER_MODEL -> phase * (1 - paceRatio(call, alternative));
        };
    return Math.max(0, saved);
  }

  /** The call's time per output token, whether it was seen or estimated. */
  static Optional<Duration> pace(CallRecord call) {
    Optional<Long> tokens = call.reply().usage().outputTokens().filter(count -> count > 1);
    return call.timePerOutputToken()
        .or(
            () ->
                call.phase(Phase.DECODE)
                    .filter(unused -> call.unsplitReason().isEmpty())
                    .flatMap(decode -> tokens.map(count -> decode.dividedBy(count - 1))));
  }

  static double micros(Optional<Duration> time) {
    return time.isPresent() ? micros(time.get()) : 0;
  }

  static double micros(Duration time) {
    return time.toNanos() / 1e3;
  }

  private static double connecting(Timeline timeline) {
    return micros(timeline.dns()) + micros(timeline.connect()) + micros(timeline.tls());
  }

  private static double loading(CallRecord call) {
    double queue = micros(call.phase(Phase.QUEUE));
    return call.flags().contains(Flag.COLD_START)
        ? Math.min(queue, call.reply().reported().load().map(WhatIf::micros).orElse(queue))
        : 0;
  }

  /** Only the part of prefill that grows with the prompt can be saved. */
  private static double prefillSaved(Lever lever, CallRecord call, double prefill) {
    PromptSize size = PromptSize.of(call.evidence()).orElse(null);
    if (size == null || size.uncachedTokens() == 0 || prefill == 0) {
      return 0;
    }
    Floor floor = call.floor().filter(WhatIf::growsWithPrompt).orElse(null);
    if (floor == null && call.split() == Split.REPORTED) {
      double overhead = Math.min(prefill, STEPS_IN_REPORTED_PREFILL * micros(pace(call)));
      double perToken = (prefill - overhead) / size.uncachedTokens();
      floor = Floor.builder().overheadMillis(overhead / 1e3).millisPerToken(perToken / 1e3).build();
    } else if (floor == null) {
      return 0;
    }
    long cached = Math.max(size.cachedTokens(), Math.round(CACHED_SHARE * size.tokens()));
    double before = floor.prefillMillis(size.uncachedTokens(), size.cachedTokens());
    double after =
        lever == Lever.PREFIX_CACHE
            ? floor.prefillMillis(size.tokens() - cached, cached)
            : floor.prefillMillis(size.uncachedTokens() / 2, size.cachedTokens() / 2);
    // A call that was much faster than its floor has hit a cache already.
    return before > after ? Math.min(prefill * (1 - after / before), prefill - 1e3 * after) : 0;
  }

  static boolean growsWithPrompt(Floor floor) {
    return floor.millisPerToken() + floor.millisPerTokenSquared() > 0;
  }

  /** Reasoning's share of decode: by its count, or else by when the answer began. */
  private static Optional<Double> reasoningShare(CallRecord call) {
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
    double last = micros(timeline.lastToken());
    double answer = last - timeline.firstAnswer().map(WhatIf::micros).orElse(last);
    return Optional.of(Math.max(0, 1 - answer / Math.max(1, micros(call.phase(Phase.DECODE)))));
  }

  private static double paceRatio(CallRecord call, @Nullable Alternative alternative) {
    if (alternative == null) {
      return 0.5;
    }
    double pace = micros(pace(call));
    return pace == 0 ? 1 : micros(alternative.timePerToken()) / pace;
  }
}
