package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Counts the calls whose time says nothing about the model, and says when they are the trouble. */
final class LeftOut {
  private static final int MAX_ERRORS = 16;
  private static final int FEWEST_CALLS = 3;
  private static final double LEAST_REFUSED = 0.1;
  private static final double LEAST_UNFINISHED = 0.2;
  private static final Duration LONG_WAIT = Duration.ofSeconds(1);

  private final Map<String, Long> errors = new TreeMap<>();
  private long rateLimited;
  private long guarded;
  private long failed;
  private long givenUp;
  private long readSlowly;

  // Of the calls that were given up, those that had waited long for any output.
  private long waitedInVain;
  private Duration vainWaits = Duration.ZERO;

  /** Counts a call, and returns true, if it is to be left out. */
  boolean add(CallRecord call) {
    if (call.outcome() != Outcome.OK && call.reply().isRateLimited()) {
      rateLimited++;
    } else if (call.request().guardDecision().equals(Optional.of(GuardDecision.QUEUED))) {
      guarded++;
    } else if (call.outcome().isFailure()) {
      failed++;
      Optional<String> status =
          call.reply().httpStatus().filter(code -> code >= 400).map(String::valueOf);
      addError(status.or(call.reply()::errorType).orElse(Formats.label(call.outcome())), 1);
    } else if (call.outcome() != Outcome.OK || call.duration().toNanos() < 1_000) {
      givenUp++;
      if (call.timeline().firstToken().isEmpty() && call.duration().compareTo(LONG_WAIT) >= 0) {
        waitedInVain++;
        vainWaits = vainWaits.plus(call.duration());
      }
    } else if (call.flags().contains(Flag.SLOW_CONSUMER)) {
      readSlowly++;
    } else {
      return false;
    }
    return true;
  }

  void addAll(LeftOut other) {
    other.errors.forEach(this::addError);
    rateLimited += other.rateLimited;
    guarded += other.guarded;
    failed += other.failed;
    givenUp += other.givenUp;
    readSlowly += other.readSlowly;
    waitedInVain += other.waitedInVain;
    vainWaits = vainWaits.plus(other.vainWaits);
  }

  long count() {
    return rateLimited + guarded + failed + givenUp + readSlowly;
  }

  Optional<String> describe(long otherCalls) {
    Map<String, Long> reasons = new LinkedHashMap<>();
    reasons.put("refused by rate limiting", rateLimited);
    reasons.put("refused by the queue guard", guarded);
    reasons.put("failed", failed);
    reasons.put("cancelled or left unread by the caller", givenUp);
    reasons.put("read so slowly that the server's pace is hidden", readSlowly);
    return reasons.entrySet().stream()
        .filter(reason -> reason.getValue() > 0)
        .map(reason -> Formats.count(reason.getValue()) + " " + reason.getKey())
        .reduce((first, next) -> first + ", " + next)
        .map(
            list ->
                "Left out, of " + Formats.count(count() + otherCalls, "call") + ": " + list + ".");
  }

  /** Returns a conclusion if so many calls did not finish that the others are beside the point. */
  Optional<Conclusion> conclusion(long otherCalls) {
    long all = count() + otherCalls;
    String ofAll = " of " + Formats.count(all, "call");
    if (rateLimited >= Math.max(FEWEST_CALLS, LEAST_REFUSED * all)) {
      return conclusion(
          "The cause is the provider's rate limit, which refused "
              + Formats.count(rateLimited)
              + ofAll
              + ".",
          "Ask for a higher quota, or send fewer calls.");
    } else if (Math.max(failed, waitedInVain) < Math.max(FEWEST_CALLS, LEAST_UNFINISHED * all)) {
      return Optional.empty();
    } else if (waitedInVain > failed) {
      return conclusion(
          "The caller gave up on %s after waiting %s on average with no output, so the calls that finished understate the wait."
              .formatted(
                  Formats.count(waitedInVain) + ofAll,
                  Formats.time(vainWaits.dividedBy(waitedInVain))),
          "Check the server's queue, and the timeout after which the caller gives up.");
    }
    String error = Collections.max(errors.entrySet(), Map.Entry.comparingByValue()).getKey();
    return conclusion(
        "The main trouble is that calls fail, most often with "
            + (error.matches("\\d{3}") ? "HTTP " + error : Formats.name(error))
            + ".",
        switch (error) {
          case "401", "403" -> "Check the API key and its permissions.";
          case "502", "503", "504", "529" ->
              "Check whether the server, or a proxy before it, is overloaded or down.";
          default -> "Look at one of those failures in your own log or the server's.";
        });
  }

  private static Optional<Conclusion> conclusion(String cause, String action) {
    return Optional.of(new Conclusion(cause, action, Optional.empty()));
  }

  private void addError(String error, long calls) {
    if (errors.size() < MAX_ERRORS || errors.containsKey(error)) {
      errors.merge(error, calls, Long::sum);
    }
  }
}
