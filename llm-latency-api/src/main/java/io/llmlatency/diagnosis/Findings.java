package io.llmlatency.diagnosis;

import static io.llmlatency.text.Formats.percent;

import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.floor.Sign;
import io.llmlatency.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Says in a few sentences where the time of some calls goes, and what they cannot show. */
record Findings(DiagnosisTally tally, Load load, Breakdown typical, Optional<Breakdown> slowest) {
  /** Less rounds to nothing. */
  private static final double LEAST_SHOWN_SHARE = 0.005;

  List<String> sentences() {
    List<String> sentences = new ArrayList<>();
    typical.load().ifPresent(share -> sentences.add(loadAndWork(share)));
    sentences.add("The typical call takes " + describe(typical, "; %s of it is %s."));
    sentences.add(
        slowest
            .map(tail -> "The slowest 5% take " + describe(tail, " or more; %s of that is %s."))
            .orElse("The slowest 5% need at least 20 calls to show."));
    tally.server().map(Findings::describe).ifPresent(sentences::add);
    addLimits(sentences);
    long all = tally.calls() + tally.leftOut;
    if (tally.rateLimited > 0) {
      sentences.add(
          "%s of %s were refused by rate limiting, which a higher quota or fewer calls would end."
              .formatted(Formats.count(tally.rateLimited), Formats.count(all, "call")));
    }
    if (tally.leftOut > tally.rateLimited) {
      sentences.add(
          "%s of %s failed, were given up or were read slowly, and are left out."
              .formatted(Formats.count(tally.leftOut), Formats.count(all, "call")));
    }
    return sentences;
  }

  private String loadAndWork(LoadShare share) {
    boolean loaded = share.load() >= LEAST_SHOWN_SHARE;
    boolean doubtful = share.workOrLoad() >= LEAST_SHOWN_SHARE;
    List<String> parts = new ArrayList<>();
    if (loaded) {
      parts.add(
          (load.isUpperBound() ? "at least " : "")
              + percent(share.load())
              + " is load"
              + queueAndSlowdown(share));
    }
    if (share.work() >= LEAST_SHOWN_SHARE || !(loaded || doubtful)) {
      parts.add(percent(share.work()) + " is work");
    }
    if (doubtful) {
      parts.add(percent(share.workOrLoad()) + " is work or load");
    }
    return "By estimate, "
        + String.join(" and ", parts).replaceFirst(" is ", " of the typical call is ")
        + (loaded || doubtful ? "" : ", and none is load")
        + slowest
            .flatMap(Breakdown::load)
            .filter(tail -> tail.load() >= LEAST_SHOWN_SHARE)
            .map(tail -> "; in the slowest 5%, " + percent(tail.load()) + " is load")
            .orElse("")
        + ".";
  }

  private String queueAndSlowdown(LoadShare share) {
    return typical.mainPhase() == Phase.SERVER
        ? ""
        : " (%s %s, %s slowdown)"
            .formatted(
                percent(share.load() - share.slowdown()), queue(), percent(share.slowdown()));
  }

  private static String describe(ServerUse server) {
    return String.format(
        Locale.ROOT,
        "By its metrics, the server had %.1f calls running and %.1f waiting; the calls measured here were %s of those.",
        server.running(),
        server.waiting(),
        percent(server.ownShare()));
  }

  private List<String> doubt() {
    Sign sign = load.usualSigns().stream().findFirst().orElse(null);
    String floor =
        "save a floor while it is idle (probe --calibrate --save-floors), or declare one.";
    return List.of(
        sign == null
            ? "Nothing shows what this server takes when it is idle."
            : "The server %s busy: %s. Even its fastest calls may hold load."
                .formatted(sign.showsLoad() ? "is" : "may be", words(sign)),
        tally.server().isPresent()
            ? "To settle the rest, " + floor
            : "To settle it, name its metrics (llm-latency.server-metrics, serverMetrics(...) or probe --server-metrics), "
                + floor);
  }

  private static String words(Sign sign) {
    return switch (sign) {
      case BUSY_SERVER -> "its metrics show a queue or a crowd";
      case SHARED_SERVER -> "its metrics show several calls at once";
      case REPORTED_QUEUE -> "its own timings show a queue";
      case CALLS_IN_FLIGHT -> "calls take longer when more are in flight";
      case STALLS -> "streams stall";
      case SHARED_DELAYS -> "neighbouring calls are slow together";
      case SLOWER_THAN_FLOOR -> "many calls are far slower than it has been";
      case UNSTEADY_WAIT -> "the wait varies widely, whatever the prompt's size";
    };
  }

  private void addLimits(List<String> sentences) {
    boolean unsplit =
        typical.mainPhase() == Phase.SERVER
            || slowest.filter(tail -> tail.mainPhase() == Phase.SERVER).isPresent();
    if (unsplit && 2 * tally.answersAlike > tally.calls()) {
      sentences.add("Answers that all come whole and at one length do not show the phases.");
    } else if (2 * tally.queueOrPrefill > tally.calls()) {
      sentences.add(
          "Much of the wait is the same in the fastest calls, and does not grow with the prompt: it"
              + " may be fixed overhead, prefill, or a queue that never empties.");
    } else if (unsplit && typical.load().isEmpty()) {
      sentences.add(
          "Splitting the time at the server needs its own timings, or token counts and a floor.");
    } else if (typical.load().isEmpty()) {
      sentences.add("Telling load from work needs token counts and a floor.");
    }
    if (typical.mainPhase() == Phase.PREFILL && 2 * tally.flatPrefill > tally.calls()) {
      sentences.add(
          "Prefill was not seen to grow with the prompt: it is fixed overhead, or the prompts are"
              + " too alike to tell.");
    }
    if (load.isUpperBound() && typical.load().filter(LoadShare::isLowerBound).isPresent()) {
      sentences.addAll(doubt());
    }
  }

  private String describe(Breakdown breakdown, String shareOfPhase) {
    Phase main = breakdown.mainPhase();
    String estimated = 2 * tally.estimated > tally.calls() ? " (estimated)" : "";
    String name =
        switch (main) {
          case QUEUE -> queue() + estimated;
          case PREFILL -> "prefill" + estimated;
          case DECODE ->
              2 * tally.estimatedDecode > tally.calls() ? "decode (estimated)" : "decode";
          case CLIENT -> "waiting in the client";
          case SERVER -> "at the server";
          case TAIL -> "after the last token";
          case NETWORK -> "network";
        };
    return Formats.time(breakdown.duration())
        + shareOfPhase.formatted(percent(breakdown.share(main)), name);
  }

  private String queue() {
    return load.mayBeNetwork() ? "queue or network" : "queue";
  }
}
