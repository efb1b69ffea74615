package io.llmlatency.testing;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Gap;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** A made-up call, described by its phases in milliseconds. By default the server reports them. */
public final class Made {
  private final Set<Flag> flags = EnumSet.noneOf(Flag.class);
  private final CallRequest.Builder request =
      CallRequest.builder(FakeClock.START).endpoint("llm.test:443").model("m");
  private final Reply.Builder reply = Reply.builder();
  private final Usage.Builder usage = Usage.builder();
  private final ServerTimings.Builder reported = ServerTimings.builder();
  private Consumer<Timeline.Builder> timelineChange = unused -> {};
  private ServerTimings alsoReported = ServerTimings.NONE;
  private double network = 40;
  private double queue = 0;
  private double prefill = 200;
  private double decode = 1_000;
  private double connect;
  private boolean reports = true;
  private boolean streamed = true;
  private boolean hasOutput = true;
  private boolean hasRoundTrip = true;

  private Made() {}

  /** A call that starts so many seconds after {@link FakeClock#START}. */
  public static Made at(double seconds) {
    Made call = new Made();
    call.request.startedAt(FakeClock.START.plusMillis(Math.round(seconds * 1_000)));
    return call;
  }

  public static double lognormal(SplittableRandom random, double median, double sigma) {
    return median * Math.exp(sigma * random.nextGaussian());
  }

  public Made phase(Phase phase, double millis) {
    return switch (phase) {
      case NETWORK -> network(millis);
      case QUEUE -> queue(millis);
      case PREFILL -> prefill(millis);
      case TAIL -> throw new IllegalArgumentException("a made call has no tail");
      case DECODE -> decode(millis);
      case CLIENT, SERVER -> throw new IllegalArgumentException(phase.name());
    };
  }

  public Made network(double millis) {
    network = millis;
    return this;
  }

  public Made queue(double millis) {
    queue = millis;
    return this;
  }

  public Made prefill(double millis) {
    prefill = millis;
    return this;
  }

  public Made decode(double millis) {
    decode = millis;
    return this;
  }

  /** Says how much of the network phase went on connecting. */
  public Made connect(double millis) {
    connect = millis;
    return this;
  }

  public Made tokens(long input, long output) {
    usage.inputTokens(input).outputTokens(output);
    return this;
  }

  public Made reasoning(long tokens) {
    usage.reasoningTokens(tokens);
    return this;
  }

  public Made refused(int status) {
    reply.httpStatus(status);
    return endsEmpty(Outcome.ERROR, 20);
  }

  public Made cached(long tokens) {
    usage.cachedTokens(tokens);
    return this;
  }

  public Made scenario(String name) {
    request.scenario(name);
    return this;
  }

  public Made request(Consumer<CallRequest.Builder> change) {
    change.accept(request);
    return this;
  }

  public Made reply(Consumer<Reply.Builder> change) {
    change.accept(reply);
    return this;
  }

  public Made timeline(Consumer<Timeline.Builder> change) {
    timelineChange = change;
    return this;
  }

  public Made reported(ServerTimings timings) {
    alsoReported = timings;
    return this;
  }

  public Made cacheWrite(long tokens) {
    usage.cacheWriteTokens(tokens);
    return this;
  }

  public Made gaps(Gap... gaps) {
    reply.gaps(List.of(gaps));
    return this;
  }

  public Made flag(Flag flag) {
    flags.add(flag);
    return this;
  }

  /** Says how much of the queue went on loading the model. */
  public Made load(double millis) {
    reported.load(Durations.ofMillis(millis));
    return this;
  }

  public Made unreported() {
    reports = false;
    return this;
  }

  public Made withoutRoundTrip() {
    hasRoundTrip = false;
    return this;
  }

  public Made notStreamed() {
    streamed = false;
    return unreported();
  }

  public Made outcome(Outcome outcome) {
    reply.outcome(outcome);
    return this;
  }

  /** Ends the call after so long, before any token. */
  public Made endsEmpty(Outcome outcome, double millis) {
    hasOutput = false;
    return outcome(outcome).unreported().network(0).queue(millis).prefill(0).decode(0);
  }

  public Evidence evidence() {
    Duration first = Durations.ofMillis(network + queue + prefill);
    Duration end = first.plus(Durations.ofMillis(decode));
    Timeline.Builder timeline =
        Timeline.builder()
            .sent(Durations.ofMillis(network))
            .handshake(hasRoundTrip ? Duration.ZERO : null)
            .connect(connect > 0 ? Durations.ofMillis(connect) : null)
            .end(end);
    if (streamed && hasOutput) {
      timeline.firstToken(first).lastToken(end);
    }
    if (reports) {
      reported.prefill(Durations.ofMillis(prefill)).decode(Durations.ofMillis(decode));
    }
    timelineChange.accept(timeline);
    reply.usage(usage.build()).reported(reported.build().updatedBy(alsoReported));
    return new Evidence(request.streamed(streamed).build(), timeline.build(), reply.build(), flags);
  }

  /** Attributes the call, and passes it to the listeners. */
  public CallRecord into(LlmLatency latency) {
    return latency.replay(evidence());
  }
}
