package io.llmlatency.diagnosis;

import static io.llmlatency.text.Formats.percent;

import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Says in a few sentences where the time of some calls goes, and what they cannot show. */
record Findings(DiagnosisTally tally, Breakdown typical, Optional<Breakdown> slowest) {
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
    if (!tally.load.isReal()) {
      String doubt = tally.load.mayBeNetwork() ? "queue, network or noise" : "noise";
      return "By estimate, %s of the typical call is work%s."
          .formatted(
              percent(share.work()),
              share.load() < LEAST_SHOWN_SHARE
                  ? ", and none is load"
                  : "; the " + percent(share.load()) + " beyond the floor may be " + doubt);
    }
    String parts =
        typical.mainPhase() == Phase.SERVER || share.load() < LEAST_SHOWN_SHARE
            ? ""
            : " (%s %s, %s slowdown)"
                .formatted(
                    percent(share.load() - share.slowdown()), queue(), percent(share.slowdown()));
    return "By estimate, %s%s of the typical call is load%s and %s is work%s."
        .formatted(
            tally.callsBesideFloor() > 0 ? "at least " : "",
            percent(share.load()),
            parts,
            percent(share.work()),
            slowest
                .flatMap(Breakdown::load)
                .map(tail -> "; in the slowest 5%, " + percent(tail.load()) + " is load")
                .orElse(""));
  }

  private void addLimits(List<String> sentences) {
    boolean unsplit =
        typical.mainPhase() == Phase.SERVER
            || slowest.filter(tail -> tail.mainPhase() == Phase.SERVER).isPresent();
    if (unsplit && 2 * tally.answersAlike > tally.calls()) {
      sentences.add("Answers that all come whole and at one length do not show the phases.");
    } else if (unsplit) {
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
    long beside = tally.callsBesideFloor();
    if (beside > 0 && typical.load().isPresent()) {
      sentences.add(
          "The floor was learned beside about %s, so any load from those counts as work."
              .formatted(Formats.count(beside, "other call")));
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
    return tally.load.mayBeNetwork() ? "queue or network" : "queue";
  }
}
