package io.llmlatency.diagnosis;

import static io.llmlatency.diagnosis.WhatIf.millis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.attribution.Stalls;
import io.llmlatency.internal.floor.Reading;
import io.llmlatency.internal.floor.Sign;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a diagnosis keeps of one call. Times are in milliseconds. */
@SuppressWarnings("EnumOrdinal") // An index into an array that stays in this process.
final class SampledCall {
  private static final Lever[] LEVERS = Lever.values();

  final double hash;

  /** Its endpoint and model. */
  final String route;

  final long promptTokens;
  final long outputTokens;
  final long start;
  final double duration;
  final double server;
  final double decode;
  final double slowdown;

  /** How long the server took to load the model. */
  final double loading;

  /** The queue phase, without {@link #loading}. */
  final double queue;

  /** The part of the queue that a router reported. */
  final double routerQueue;

  /** Whether the server's own timings give its queue, or leave it over. */
  final boolean reported;

  /** Whether they give it, or leave more than any network explains. */
  final boolean queueIsCertain;

  /** How long the stream stood still in mid-answer. */
  final double stalled;

  /** The time per output token, or NaN. */
  final double pace;

  final NetworkTime network;
  final List<Trait> traits;
  final @Nullable Reading reading;
  private final double[] saved = new double[LEVERS.length];

  SampledCall(CallRecord call, double hash, @Nullable Alternative alternative) {
    WhatIf whatIf = new WhatIf(call, alternative);
    for (Lever lever : LEVERS) {
      saved[lever.ordinal()] = whatIf.savedMillis(lever);
    }
    this.hash = hash;
    this.route = call.request().endpoint().orElse("") + " " + call.request().model().orElse("");
    this.promptTokens = call.reply().usage().inputTokens().orElse(0L);
    this.outputTokens = call.reply().usage().outputTokens().orElse(0L);
    this.start = call.request().startedAt().toEpochMilli();
    this.duration = Durations.toMillis(call.duration());
    this.server = Durations.toMillis(call.serverTime());
    this.decode = millis(call.phase(Phase.DECODE));
    this.slowdown = millis(call.slowdown());
    this.loading = saved(Lever.KEEP_MODEL_LOADED);
    this.queue = millis(call.phase(Phase.QUEUE)) - loading;
    this.routerQueue = Math.min(queue + loading, millis(call.reply().reported().routerQueue()));
    this.reported = call.split() == Split.REPORTED;
    this.queueIsCertain =
        call.reply().reported().queue().isPresent()
            || (reported && queue > Sign.LONGEST_DETOUR_MILLIS);
    this.stalled =
        call.flags().contains(Flag.SERVER_WORK) ? 0 : Stalls.noticedMillis(call.reply().gaps());
    this.pace = whatIf.paceMillis();
    this.network = NetworkTime.of(call);
    this.reading = Reading.of(call);
    this.traits = Trait.of(call, reading);
  }

  /** Another model is compared with this one's own pace, and not with that of a crowded batch. */
  double paceWithoutSlowdown() {
    return decode == 0 ? pace : pace * Math.max(0, 1 - slowdown / decode);
  }

  /** What a lever would have saved, if the call shows that by itself. */
  double saved(Lever lever) {
    return saved[lever.ordinal()];
  }
}
