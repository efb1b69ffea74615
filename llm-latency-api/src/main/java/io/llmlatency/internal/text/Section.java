package io.llmlatency.internal.text;

import io.llmlatency.call.Phase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A part of a report, in sentences and cells that are ready to be shown as text or on a page.
 *
 * @param title its heading
 * @param lines the sentences before the table
 * @param head the table's column names, or none if there is no table
 * @param rows the table's rows
 * @param notes the sentences after the table
 */
public record Section(
    String title, List<Line> lines, List<String> head, List<Row> rows, List<String> notes) {
  /** How many entries of a list a report shows. Its JSON holds them all. */
  public static final int MAX_ENTRIES = 20;

  /** How much something should stand out. */
  public enum Tone {
    PLAIN,
    STRONG,
    ADVICE,
    WARNING,
    BAD
  }

  /** A sentence. */
  public record Line(Tone tone, String text) {
    /** Returns a line that does not stand out. */
    public static Line plain(String text) {
      return new Line(Tone.PLAIN, text);
    }
  }

  /** A row, which its first cell names. The shares in its bar may add up to less than one. */
  public record Row(Tone tone, List<String> cells, Map<Phase, Double> bar) {
    /** Returns a row that names the rows below it. */
    public static Row heading(String name) {
      return new Row(Tone.STRONG, List.of(name), Map.of());
    }

    /** Whether this only names the rows below it. */
    public boolean isHeading() {
      return cells.size() == 1;
    }
  }

  /** Returns a section with no table. A note counts the lines beyond {@link #MAX_ENTRIES}. */
  public static Section ofLines(String title, List<Line> lines) {
    List<Line> shown = lines.stream().limit(MAX_ENTRIES).toList();
    return new Section(title, shown, List.of(), List.of(), List.of())
        .omitting(lines.size() - shown.size());
  }

  /** Returns this section with other sentences before the table. */
  public Section withLines(List<Line> lines) {
    return new Section(title, lines, head, rows, notes);
  }

  /** Returns this section with more notes, before its own. */
  public Section withNotes(List<String> first) {
    return new Section(
        title, lines, head, rows, Stream.concat(first.stream(), notes.stream()).toList());
  }

  /** Returns this section with a note that some entries are not shown, unless there are none. */
  public Section omitting(int entries) {
    return entries == 0
        ? this
        : withNotes(List.of("And " + Formats.count(entries) + " more, which the JSON lists."));
  }

  /** Returns a run of the character that stands for a phase in the bars of {@link #toText}. */
  public static String bar(Phase phase, int length, boolean coloured) {
    return new TerminalStyle(coloured).run(phase, length);
  }

  /** Returns the section for a terminal or a log, after an empty line. */
  public String toText(boolean coloured) {
    return new SectionPrinter(this, new TerminalStyle(coloured)).print();
  }
}
