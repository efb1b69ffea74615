package io.llmlatency.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.internal.text.Formats;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes one row for each call, as RFC 4180 CSV. An absent value is an empty cell. Thread-safe. */
public final class CallCsv {
  /** A spreadsheet runs a cell that begins so, even in quotes, unless an apostrophe comes first. */
  private static final Pattern FORMULA = Pattern.compile("[\\s\\h]*[-=+@＝＋－＠]");

  private static final Map<String, Function<CallRecord, Optional<?>>> COLUMNS = columns();

  private final Path file;
  private @Nullable OutputFile out;
  private @Nullable UserError failure;

  public CallCsv(Path file) {
    this.file = file;
  }

  /** A failure to write must not stop a run that is being paid for, so it waits for the end. */
  public synchronized void add(CallRecord call) {
    try {
      if (failure == null) {
        write(
            opened(),
            COLUMNS.values().stream()
                .map(column -> column.apply(call).map(String::valueOf).orElse(""))
                .collect(joining(",")));
      }
    } catch (UserError e) {
      failure = e;
    }
  }

  /** Puts the rows in the file's place. */
  public synchronized void commit() {
    try (OutputFile rows = opened()) {
      if (failure != null) {
        throw failure;
      }
      rows.commit();
    }
  }

  private OutputFile opened() {
    if (out == null) {
      out = OutputFile.open(file);
      write(out, String.join(",", COLUMNS.keySet()));
    }
    return out;
  }

  private static void write(OutputFile out, String row) {
    out.write((row + "\r\n").getBytes(UTF_8));
  }

  private static Map<String, Function<CallRecord, Optional<?>>> columns() {
    Map<String, Function<CallRecord, Optional<?>>> columns = new LinkedHashMap<>();
    columns.put("started_at", call -> Optional.of(call.request().startedAt()));
    columns.put("id", call -> call.request().id().map(CallCsv::text));
    columns.put("scenario", call -> Optional.of(text(call.request().scenario())));
    columns.put("endpoint", call -> call.request().endpoint().map(CallCsv::text));
    columns.put("model", call -> call.request().model().map(CallCsv::text));
    columns.put("streamed", call -> Optional.of(call.request().streamed()));
    columns.put("outcome", call -> Optional.of(Formats.label(call.outcome())));
    columns.put("http_status", call -> call.reply().httpStatus());
    columns.put("input_tokens", call -> call.reply().usage().inputTokens());
    columns.put("cached_tokens", call -> call.reply().usage().cachedTokens());
    columns.put("output_tokens", call -> call.reply().usage().outputTokens());
    columns.put("reasoning_tokens", call -> call.reply().usage().reasoningTokens());
    columns.put("split", call -> Optional.of(Formats.label(call.split())));
    for (Figure figure : Figure.values()) {
      columns.put(Formats.label(figure) + "_ms", call -> figure.in(call).map(CallCsv::millis));
    }
    return columns;
  }

  private static String text(String name) {
    String printable = Formats.printable(name);
    String guard = FORMULA.matcher(printable).lookingAt() ? "'" : "";
    return '"' + guard + printable.replace("\"", "\"\"") + '"';
  }

  private static String millis(Duration time) {
    return BigDecimal.valueOf(time.toNanos() / 1_000, 3).toPlainString();
  }
}
