package io.llmlatency.cli;

import static java.util.Objects.requireNonNull;

import io.llmlatency.cli.io.Logs;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.report.Period;
import io.llmlatency.internal.text.Formats;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The part of a log that {@code report} covers. */
final class PeriodOptions {
  /** A date, a time of day or both, and a zone. It takes what the report and the log print. */
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?<date>\\d{4}-\\d\\d-\\d\\d)?[T ]?(?<time>\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?)?"
              + " ?(?<zone>Z|UTC|[+-]\\d\\d(:?\\d\\d)?)?");

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "Report on the calls from this time on, and say what changed from those before: 14:05, 2026-03-01T14:05+01:00, or 10min before the log's end.")
  private @Nullable String since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description = "Leave out the calls from this time on.")
  private @Nullable String until;

  Period period(Logs logs, Terminal terminal) {
    Instant to = until == null ? null : moment("--until", until, null, logs, terminal);
    boolean untilIsTimeOfDay = until != null && until.strip().matches("[Tt]?\\d\\d?:.*");
    Instant from =
        since == null
            ? null
            : moment("--since", since, untilIsTimeOfDay ? null : to, logs, terminal);
    if (untilIsTimeOfDay
        && !requireNonNull(to).isAfter(from == null ? logs.span().start() : from)) {
      to = to.plus(Duration.ofDays(1)); // It lies beyond the log's end.
    }
    if (from != null && to != null && !from.isBefore(to)) {
      throw new UserError(
          "--since must be before --until, but the period is " + new Period(from, to));
    }
    return new Period(from, to);
  }

  /**
   * Parses a date, a duration before the log's end, or a time of day, which means its last
   * occurrence up to {@code latest}, or else up to that end.
   */
  private Instant moment(
      String option, String text, @Nullable Instant latest, Logs logs, Terminal terminal) {
    Matcher parts = MOMENT.matcher(text.strip().toUpperCase(Locale.ROOT));
    try {
      if (!parts.matches() || (parts.group("date") == null && parts.group("time") == null)) {
        Duration back = Formats.parseTime(text.strip());
        return logs.span().end().minus(back);
      }
      String date = parts.group("date");
      String time = parts.group("time");
      String zone = parts.group("zone");
      ZoneOffset offset = zone == null || zone.equals("UTC") ? ZoneOffset.UTC : ZoneOffset.of(zone);
      LocalTime ofDay =
          time == null
              ? LocalTime.MIDNIGHT
              : LocalTime.parse(time.indexOf(':') == 1 ? "0" + time : time);
      ZoneOffset local = ZoneId.systemDefault().getRules().getOffset(Instant.now());
      if (zone == null && !local.equals(ZoneOffset.UTC)) {
        terminal.tell(option + " is in UTC, as the log is; for this machine's time, add " + local);
      }
      if (date != null) {
        return LocalDate.parse(date).atTime(ofDay).toInstant(offset);
      }
      OffsetDateTime last = (latest == null ? logs.span().end() : latest).atOffset(offset);
      OffsetDateTime sameDay = last.with(ofDay);
      return (sameDay.isAfter(last) ? sameDay.minusDays(1) : sameDay).toInstant();
    } catch (DateTimeException | IllegalArgumentException e) {
      throw new UserError(
          "%s: \"%s\" is neither a time, such as 14:05 or 2026-03-01T14:05+01:00, nor a duration, such as 90s, 10min or 2h"
              .formatted(option, Formats.name(text)));
    }
  }
}
