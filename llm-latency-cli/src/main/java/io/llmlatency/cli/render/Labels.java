package io.llmlatency.cli.render;

import io.llmlatency.call.Figure;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.cli.io.Formats;
import io.llmlatency.cli.report.Figures;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The words for figures. */
final class Labels {
  private static final DateTimeFormatter MOMENT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Labels() {}

  /** Names a figure, and says if it is an estimate in these calls. */
  static String of(Figure figure, Figures calls) {
    return switch (figure) {
      case QUEUE, PREFILL -> Names.of(figure) + estimate(calls);
      case CLIENT, NETWORK, SERVER, DECODE, TAIL -> Names.of(figure);
      case TTFT -> "first token (TTFT)";
      case FIRST_ANSWER -> "first answer token";
      case TENTH_TOKEN -> "tenth token";
      case TPOT -> "per token (TPOT)";
      case DURATION -> "whole call";
    };
  }

  static String estimate(Figures calls) {
    if (!calls.estimated()) {
      return "";
    }
    return calls.splits().containsKey(Split.REPORTED) ? " (partly estimated)" : " (estimated)";
  }

  /** Returns the queue's share of the time, with a mark if it is an estimate. */
  static String queueShare(Figures calls) {
    Double share = calls.shares().get(Phase.QUEUE);
    return share != null && calls.estimated()
        ? "≈" + Math.round(share * 100) + "%"
        : Formats.percent(share);
  }

  static String moment(Instant time) {
    return MOMENT.format(time);
  }

  static String span(Duration time) {
    if (time.toMinutes() < 2) {
      return Formats.millis(Durations.toMillis(time));
    } else if (time.toHours() < 2) {
      return time.toMinutes() + " min";
    }
    return time.toDays() < 2
        ? time.toHours() + " h " + time.toMinutesPart() + " min"
        : time.toDays() + " days";
  }

  static String capitalised(String text) {
    return text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1);
  }
}
