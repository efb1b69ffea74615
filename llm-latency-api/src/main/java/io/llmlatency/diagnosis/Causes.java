package io.llmlatency.diagnosis;

import static io.llmlatency.internal.text.Formats.percent;

import io.llmlatency.call.Phase;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.statistics.Statistics;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Weighs what may make some calls slow by the time that it explains, and names the largest. */
final class Causes {
  /** A cause explains this much of all the time, or half of the slowest calls'. */
  private static final double LEAST_SHARE = 0.2;

  private static final double LEAST_STALLED = 0.01;

  private final DiagnosisTally tally;
  private final List<SampledCall> calls;
  private final Load load;
  private final Breakdown typical;
  private final Optional<Breakdown> slowest;
  private final List<Saving> advice;
  private final Optional<SlowGroup> slowGroup;
  private final List<Candidate> besidesLoad = new ArrayList<>();

  private record Candidate(double share, Conclusion conclusion) {}

  Causes(Facts facts, List<Saving> advice) {
    this.tally = facts.tally;
    this.calls = facts.sample;
    this.load = facts.load;
    this.typical = facts.typical;
    this.slowest = facts.slowest;
    this.advice = advice;
    this.slowGroup = SlowGroup.among(calls).filter(group -> matters(group.excess()));
    weighTimeOutsideTheModel(facts);
    slowGroup.ifPresent(this::weigh);
  }

  /** All that was found besides load and plain work, a sentence each. */
  List<String> findings() {
    return Stream.of(
            besidesLoad.stream().map(found -> found.conclusion.cause()),
            slowGroup.map(SlowGroup::describe).stream(),
            stalls().stream(),
            unreadCache().stream())
        .flatMap(sentences -> sentences)
        .distinct()
        .toList();
  }

  Conclusion conclusion() {
    Conclusion ofFinished =
        Stream.concat(
                besidesLoad.stream(), advised(Lever.CAPACITY).map(this::loadOnServer).stream())
            .max(Comparator.comparingDouble(Candidate::share))
            .map(Candidate::conclusion)
            .orElseGet(this::atTheModel);
    // Load explains failed calls too.
    return ofFinished.isLoad()
        ? ofFinished
        : tally.leftOut.conclusion(tally.calls()).orElse(ofFinished);
  }

  private Candidate loadOnServer(Saving capacity) {
    double typicalLoad = Advisor.share(Lever.CAPACITY, typical);
    double tailLoad = slowest.map(it -> Advisor.share(Lever.CAPACITY, it)).orElse(0.0);
    boolean usual = typicalLoad >= LEAST_SHARE;
    String cause;
    if (!usual && load.isHidden()) {
      cause =
          "The cause is probably load on the server, since %s; %s."
              .formatted(
                  Findings.words(load.usualSigns().get(0)),
                  typicalLoad < Advisor.LEAST_ADVISED_GAIN
                      ? "how much of the time that takes is unknown"
                      : "at least "
                          + percent(typicalLoad)
                          + " of a typical call is load, and the rest may be too");
    } else {
      boolean sure = load.isCorroborated() || share(call -> call.queue) >= LEAST_SHARE;
      cause =
          "The cause%s is %s: by estimate, %s%s of %s is spent in its queue or slowed down by other calls."
              .formatted(
                  usual ? "" : " of the slowest calls",
                  sure
                      ? "load on the server"
                      : "load on the server, unless it has itself become slower",
                  load.mayBeMore() ? "at least " : "",
                  percent(usual ? typicalLoad : tailLoad),
                  usual ? "a typical call" : "their time");
    }
    // Where even the fastest calls hold load, any of the time at the server may be.
    double share = load.isHidden() ? share(call -> call.server) : load.shareOfAllTime();
    return new Candidate(share, by(capacity, cause));
  }

  private void weighTimeOutsideTheModel(Facts facts) {
    ToDoubleFunction<SampledCall> trip = facts.distance;
    // Weighted by itself, so that among near and far servers it is the far one's.
    double weighted =
        share(call -> Math.pow(trip.applyAsDouble(call), 2)) / Math.max(1e-9, share(trip));
    String roundTrip = time(weighted);
    weigh(
        call -> call.saved(Lever.CLIENT_WAIT),
        "The cause is waiting in the HTTP client: %s is spent in its own queue, or on attempts that failed and were retried.",
        advised(Lever.CLIENT_WAIT),
        "Let the HTTP client run more calls at once, or find out why calls are retried.");
    weigh(
        call -> call.loading,
        "The cause is that the server loads the model again, which by its own timings takes %s.",
        advised(Lever.KEEP_MODEL_LOADED),
        "Keep the model loaded.");
    weigh(
        call -> call.network.dns(),
        "The cause is DNS: looking up the server's name takes %s.",
        Optional.empty(),
        "Fix the name lookup, for example a resolver that does not answer, and reuse connections.");
    weigh(
        call -> Math.max(0, call.network.connecting() - 3 * trip.applyAsDouble(call)),
        "The cause is opening connections, which takes %s, far more than the network's round trips need.",
        Optional.empty(),
        "Reuse connections, and check whether the server's name resolves first to an address that does not answer, such as an IPv6 one.");
    weigh(
        facts::travelling,
        "The cause is distance: a round trip to the server takes "
            + roundTrip
            + ", and those add up to %s.",
        advised(Lever.CONNECTION_REUSE).or(() -> advised(Lever.NEARER_REGION)),
        "Call a server that is nearer.");
    weigh(
        call -> call.network.sending(),
        "The cause is on the way to the server: %s is spent before the request is written, as with a full connection pool or a large upload.",
        Optional.empty(),
        "Give the HTTP client more connections, or make the requests smaller.");
    weigh(
        call -> Math.max(0, call.network.outside() - trip.applyAsDouble(call)),
        "The cause is not the model: %s is spent outside the server, far more than the network needs, so calls probably wait in the client's connection pool or in a proxy.",
        Optional.empty(),
        "Give the HTTP client more connections (maxConnections in the AWS SDK), and check any proxy.");
  }

  private void weigh(
      ToDoubleFunction<SampledCall> time, String cause, Optional<Saving> saving, String action) {
    if (matters(time)) {
      double share = share(time);
      String amount =
          share >= LEAST_SHARE
              ? percent(share) + " of the time"
              : percent(shareIn(tail(), time)) + " of the slowest calls' time";
      String text = cause.replace("%s", amount);
      besidesLoad.add(
          new Candidate(share, saving.map(it -> by(it, text)).orElse(plain(text, action))));
    }
  }

  private void weigh(SlowGroup group) {
    String action = group.trait().kind().action;
    // The server's own word for a reload is better than the pause before it.
    if (action != null && !matters(call -> call.loading)) {
      besidesLoad.add(new Candidate(share(group.excess()), plain(group.describe(), action)));
    }
  }

  /** No cause outside the model's own work was found. */
  private Conclusion atTheModel() {
    Phase main = typical.mainPhase();
    String where =
        "%s%s of a typical call is spent %s"
            .formatted(
                main == Phase.DECODE && tally.estimatedDecode > 0 ? "by estimate, " : "",
                percent(typical.share(main)),
                activity(main));
    if (tally.calls() < Advisor.FEWEST_CALLS) {
      return plain(
          "It is too early to name a cause; so far, " + where + ".", "Wait for more calls.");
    } else if (tally.mostAreCachedAnswers()) {
      return plain(
          "A typical call does not reach the model: a gateway answers %s of the calls from its cache."
              .formatted(percent((double) tally.cachedAnswers / tally.calls())),
          "To speed up the others, see where the slowest calls spend their time.");
    } else if (matters(call -> call.stalled)) {
      return plain(
          stalls().orElseThrow(),
          "Find out what holds the output back: a tool's arguments that are sent only when complete, a proxy that buffers, or a server short of memory.");
    } else if (unreadCache().isPresent() && 1 - typical.share(Phase.DECODE) >= LEAST_SHARE) {
      return plain(
          unreadCache().get(),
          "Move what changes from call to call, such as the time of day, to the end of the prompt.");
    } else if (slowGroup.flatMap(SlowGroup::actionOnWork).isPresent()) {
      return plain(slowGroup.get().describe(), slowGroup.get().actionOnWork().get());
    }
    Optional<Saving> lever = advice.stream().filter(it -> it.lever().phase() == main).findFirst();
    if (load.isUpperBound() || typical.load().isEmpty()) {
      String cause =
          slowGroup
              .map(SlowGroup::describe)
              .orElse(
                  "It is not known yet whether the cause is the model's work or load from other callers: "
                      + where
                      + ", which either could explain.");
      // Shorter answers are quicker on any server, so that is no answer to the question.
      return lever
          .filter(saving -> saving.lever() != Lever.SHORTER_ANSWERS)
          .map(saving -> by(saving, cause))
          .orElse(plain(cause, Findings.howToSettle(tally, load, typical)));
    }
    String cause =
        slowGroup
            .map(SlowGroup::describe)
            .orElse("The cause is the model's own work, not load: " + where + ".");
    String otherwise =
        main == Phase.SERVER
            ? "To see which part of the work takes the time, stream some answers."
            : "These calls show no change that would save much of that.";
    return lever.map(saving -> by(saving, cause)).orElse(plain(cause, otherwise));
  }

  private String activity(Phase phase) {
    boolean reasons =
        share(call -> call.saved(Lever.LESS_REASONING))
            > share(call -> call.saved(Lever.SHORTER_ANSWERS));
    return switch (phase) {
      case CLIENT -> "waiting in the HTTP client";
      case NETWORK -> "on the network";
      case QUEUE -> "waiting for the server to begin";
      case PREFILL -> "before the first token, while the server reads the prompt";
      case SERVER -> "at the server";
      case DECODE ->
          reasons ? "generating tokens, most of them reasoning" : "generating the answer";
      case TAIL -> "after the last token, until the server ends the response";
    };
  }

  private Optional<String> stalls() {
    double[] stalls =
        calls.stream()
            .mapToDouble(call -> call.stalled)
            .filter(time -> time > 0)
            .sorted()
            .toArray();
    boolean rare = stalls.length < Math.max(1, LEAST_STALLED * calls.size());
    return rare && !matters(call -> call.stalled)
        ? Optional.empty()
        : Optional.of(
            "%s of the calls stall in mid-stream, typically for %s, which is %s of all the time."
                .formatted(
                    percent((double) stalls.length / calls.size()),
                    time(Statistics.ofSorted(stalls, 0.5)),
                    percent(share(call -> call.stalled))));
  }

  private Optional<String> unreadCache() {
    return tally.hasUnreadCache()
        ? Optional.of(
            "The prompt cache never helps: %s of %s wrote to it, and %s read from it."
                .formatted(
                    Formats.count(tally.cacheWrites),
                    Formats.count(tally.calls(), "call"),
                    tally.cacheReads == 0 ? "none" : "only " + Formats.count(tally.cacheReads)))
        : Optional.empty();
  }

  private boolean matters(ToDoubleFunction<SampledCall> time) {
    return tally.calls() >= Advisor.FEWEST_CALLS
        && ((share(time) >= LEAST_SHARE && isRepeated(calls, time))
            || (shareIn(tail(), time) >= 0.5 && isRepeated(tail(), time)));
  }

  /** The first call of a process also pays for connecting and for loading classes. */
  private static boolean isRepeated(List<SampledCall> calls, ToDoubleFunction<SampledCall> time) {
    return calls.stream()
            .filter(it -> time.applyAsDouble(it) >= LEAST_SHARE / 2 * it.duration)
            .count()
        > 1;
  }

  private List<SampledCall> tail() {
    return calls.subList((int) (0.95 * calls.size()), calls.size());
  }

  private double share(ToDoubleFunction<SampledCall> time) {
    return shareIn(calls, time);
  }

  private static double shareIn(List<SampledCall> calls, ToDoubleFunction<SampledCall> time) {
    return calls.stream().mapToDouble(time).sum()
        / calls.stream().mapToDouble(call -> call.duration).sum();
  }

  private Optional<Saving> advised(Lever lever) {
    return advice.stream().filter(saving -> saving.lever() == lever).findFirst();
  }

  private static Conclusion by(Saving saving, String cause) {
    return new Conclusion(cause, saving.text(), Optional.of(saving));
  }

  private static Conclusion plain(String cause, String action) {
    return new Conclusion(cause, action, Optional.empty());
  }

  private static String time(double millis) {
    return Formats.time(Durations.ofMillis(millis));
  }
}
