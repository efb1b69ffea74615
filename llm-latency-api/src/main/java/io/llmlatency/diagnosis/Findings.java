package io.llmlatency.diagnosis;

import static io.llmlatency.internal.text.Formats.percent;

import io.llmlatency.call.LoadShare;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.PromptSize;
import io.llmlatency.internal.floor.Sign;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Says in a few sentences where the time of some calls goes, and what they cannot show. */
record Findings(DiagnosisTally tally, Load load, Breakdown typical, Optional<Breakdown> slowest) {
  /** Less rounds to nothing. */
  private static final double LEAST_SHOWN_SHARE = 0.005;

  List<String> sentences(List<String> causes) {
    List<String> sentences = new ArrayList<>();
    sentences.add("A typical call takes " + describe(typical, ", and its"));
    typical.load().ifPresent(share -> sentences.add(loadAndWork(share)));
    sentences.add(
        slowest
            .map(tail -> "The slowest 5% take " + describe(tail, " or more, and their"))
            .orElse("The slowest 5% need at least 20 calls to show."));
    sentences.addAll(causes);
    tally.server().map(Findings::describe).ifPresent(sentences::add);
    addLimits(sentences);
    tally.leftOut.describe(tally.calls()).ifPresent(sentences::add);
    return sentences;
  }

  static String howToSettle(DiagnosisTally tally, Load load, Breakdown typical) {
    if (typical.load().isEmpty()) {
      return "To tell work from load, have the server report its token counts.";
    }
    return tally.server().isPresent()
        ? "To tell work from load, measure the server while it is idle, with prompts as long as yours (probe --calibrate%s --save-floors FILE)."
            .formatted(
                load.longestPrompt() > PromptSize.PROBE_TOKENS
                    ? " --prompt-tokens " + load.longestPrompt()
                    : "")
        : "To tell work from load, give this library the address of the server's metrics (llm-latency.server-metrics, serverMetrics(...) or probe --server-metrics).";
  }

  private String loadAndWork(LoadShare share) {
    boolean loaded = share.load() >= LEAST_SHOWN_SHARE;
    boolean doubtful = share.workOrLoad() >= LEAST_SHOWN_SHARE;
    List<String> parts = new ArrayList<>();
    if (loaded) {
      parts.add(
          (load.mayBeMore() ? "at least " : "")
              + percent(share.load())
              + " load"
              + queueAndSlowdown(share));
    }
    if (share.work() >= LEAST_SHOWN_SHARE || !(loaded || doubtful)) {
      parts.add(percent(share.work()) + " work");
    }
    if (doubtful) {
      parts.add(percent(share.workOrLoad()) + " work or load");
    }
    return "By estimate, its time is "
        + String.join(" and ", parts)
        + (loaded || doubtful ? "" : ", with no load")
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
    return List.of(
        sign == null
            ? "Nothing shows what this server takes for such calls when it is idle."
            : "The server %s busy: %s. Even its fastest calls may hold load."
                .formatted(sign.showsLoad() ? "is" : "may be", words(sign)),
        howToSettle(tally, load, typical));
  }

  static String words(Sign sign) {
    return switch (sign) {
      case BUSY_SERVER -> "its metrics show a queue or a crowd";
      case SHARED_SERVER -> "its metrics show several calls at once";
      case REPORTED_QUEUE -> "its own timings show a queue";
      case CALLS_IN_FLIGHT -> "calls take longer when more are in flight";
      case STALLS -> "streams stall";
      case SHARED_DELAYS -> "calls that are close in time are slow together";
      case SLOWER_THAN_FLOOR -> "many calls are far slower than earlier ones";
      case UNSTEADY_WAIT -> "the wait varies widely, whatever the prompt's size";
    };
  }

  private void addLimits(List<String> sentences) {
    boolean unsplit =
        typical.mainPhase() == Phase.SERVER
            || slowest.filter(tail -> tail.mainPhase() == Phase.SERVER).isPresent();
    if (unsplit && 2 * tally.answersAlike > tally.calls()) {
      sentences.add(
          "The time at the server cannot be split into phases: no answer was streamed, and all are about equally long, so nothing shows the time per token.");
    } else if (2 * tally.queueOrPrefill > tally.calls()) {
      sentences.add(
          "Even the fastest calls wait long for their first token, whatever the prompt's size. That may be the server's fixed overhead, or a queue that never empties.");
    } else if (tally.mostAreCachedAnswers()) {
      sentences.add("Most answers come from a gateway's cache, and have no phases of a model.");
    } else if (unsplit && typical.load().isEmpty()) {
      sentences.add(
          "The time at the server cannot be split into phases without its own timings, or token counts from several calls.");
    } else if (typical.load().isEmpty()) {
      sentences.add("Load cannot be told from work without token counts from several calls.");
    }
    if (typical.mainPhase() == Phase.PREFILL && 2 * tally.flatPrefill > tally.calls()) {
      sentences.add(
          "Prefill was not seen to grow with the prompt: it is fixed overhead, or the prompts are too alike to tell.");
    }
    if (load.mayBeMore() && typical.load().filter(LoadShare::isLowerBound).isPresent()) {
      sentences.addAll(doubt());
    }
  }

  private String describe(Breakdown breakdown, String whose) {
    Phase main = breakdown.mainPhase();
    boolean estimated =
        switch (main) {
          case QUEUE, PREFILL -> 2 * tally.estimated > tally.calls();
          case DECODE -> 2 * tally.estimatedDecode > tally.calls();
          default -> false;
        };
    String name =
        switch (main) {
          case QUEUE -> queue();
          case CLIENT -> "the wait in the client";
          case SERVER -> "time at the server that could not be split";
          case TAIL -> "the time after the last token";
          default -> Formats.label(main);
        };
    return "%s%s largest phase is %s (%s%s)."
        .formatted(
            Formats.time(breakdown.duration()),
            whose,
            name,
            percent(breakdown.share(main)),
            estimated ? ", estimated" : "");
  }

  private String queue() {
    return load.mayBeNetwork() ? "queue or network" : "queue";
  }
}
