package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.PromptSize;
import io.llmlatency.call.Timeline;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out what a lever would have saved in one call, with all else as it was. */
final class WhatIf {
  private static final double CACHED_SHARE = 0.8;

  private WhatIf() {}

  static double savedMicros(Lever lever, CallRecord call, @Nullable Alternative alternative) {
    double phase = micros(call.phase(lever.phase()));
    if (phase == 0) {
      return 0;
    }
    double saved =
        switch (lever) {
          case CLIENT_WAIT -> phase;
          case CONNECTION_REUSE -> connecting(call.timeline());
          case NEARER_REGION -> call.flags().contains(Flag.NETWORK_PARTIAL) ? 0 : phase / 2;
          case KEEP_MODEL_LOADED -> loading(call);
          case CAPACITY -> phase - loading(call);
          case SHORTER_PROMPTS, SHORTER_ANSWERS -> phase / 2;
          case PREFIX_CACHE -> phase * (1 - (1 - CACHED_SHARE) / uncachedShare(call));
          case FASTER_MODEL -> phase * (1 - paceRatio(call, alternative));
        };
    return Math.max(0, Math.min(saved, phase));
  }

  static double micros(Optional<Duration> time) {
    return time.isPresent() ? time.get().toNanos() / 1e3 : 0;
  }

  private static double connecting(Timeline timeline) {
    return micros(timeline.dns()) + micros(timeline.connect()) + micros(timeline.tls());
  }

  private static double loading(CallRecord call) {
    if (!call.flags().contains(Flag.COLD_START)) {
      return 0;
    }
    return micros(call.reply().reported().load().or(() -> call.phase(Phase.QUEUE)));
  }

  private static double uncachedShare(CallRecord call) {
    return PromptSize.of(call.evidence())
        .map(size -> Math.max(1.0, (double) size.uncachedTokens()) / Math.max(1, size.tokens()))
        .orElse(1.0);
  }

  private static double paceRatio(CallRecord call, @Nullable Alternative alternative) {
    if (alternative == null) {
      return 0.5;
    }
    double pace = micros(call.timePerOutputToken());
    return pace == 0 ? 1 : micros(Optional.of(alternative.timePerToken())) / pace;
  }
}
