package io.llmlatency.internal.attribution;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.testing.FakeClock;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;

/** A streamed call as an adapter saw it, with moments in milliseconds. It is sent at once. */
final class Seen {
  final CallRequest.Builder request = CallRequest.builder(FakeClock.START).model("m");
  final Timeline.Builder timeline =
      Timeline.builder().attemptStart(Duration.ZERO).sent(Duration.ZERO);
  final Reply.Builder reply = Reply.builder();
  final Usage.Builder usage = Usage.builder();
  final ServerTimings.Builder reported = ServerTimings.builder();
  final Set<Flag> flags = EnumSet.noneOf(Flag.class);

  static Seen chunks(long count, long firstMillis, long lastMillis) {
    Seen call = nothingUntil(lastMillis);
    call.timeline
        .firstToken(ofMillis(firstMillis))
        .firstAnswer(ofMillis(firstMillis))
        .lastToken(ofMillis(lastMillis));
    call.reply.outputChunks(count);
    return call;
  }

  static Seen nothingUntil(long endMillis) {
    Seen call = new Seen();
    call.timeline.end(ofMillis(endMillis));
    return call;
  }

  Seen counted(long outputTokens) {
    usage.inputTokens(100L).outputTokens(outputTokens);
    return this;
  }

  Seen counted(long outputTokens, long reasoningTokens) {
    usage.reasoningTokens(reasoningTokens);
    return counted(outputTokens);
  }

  CallRecord attribute() {
    return into(LlmLatency.builder().build());
  }

  CallRecord into(LlmLatency latency) {
    reply.usage(usage.build()).reported(reported.build());
    CallRecord call =
        latency.replay(new Evidence(request.build(), timeline.build(), reply.build(), flags));
    assertThat(latency.faultCount()).isZero();
    return call;
  }

  /** The phases that took any time, in their order, as in {@code "queue 20, decode 300"}. */
  static String phases(CallRecord call) {
    return call.phases().entrySet().stream()
        .filter(phase -> !phase.getValue().isZero())
        .map(phase -> Formats.label(phase.getKey()) + " " + phase.getValue().toMillis())
        .collect(Collectors.joining(", "));
  }
}
