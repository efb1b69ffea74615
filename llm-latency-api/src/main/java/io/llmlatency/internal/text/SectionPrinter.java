package io.llmlatency.internal.text;

import io.llmlatency.call.Phase;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Lays out one section as text. */
final class SectionPrinter {
  private static final String INDENT = "  ";
  private static final int BAR_WIDTH = 20;

  private final StringBuilder text = new StringBuilder();
  private final Section section;
  private final TerminalStyle style;

  SectionPrinter(Section section, TerminalStyle style) {
    this.section = section;
    this.style = style;
  }

  String print() {
    text.append('\n')
        .append(style.toned(Section.Tone.STRONG, Formats.printable(section.title())))
        .append('\n');
    for (Section.Line line : section.lines()) {
      String arrow = line.tone() == Section.Tone.ADVICE ? "→ " : "";
      line(style.toned(line.tone(), arrow + Formats.printable(line.text())));
    }
    if (!section.head().isEmpty()) {
      table();
    }
    section.notes().forEach(note -> line(style.faint(Formats.printable(note))));
    return text.toString();
  }

  private void table() {
    int[] widths = section.head().stream().mapToInt(String::length).toArray();
    for (Section.Row row : section.rows()) {
      for (int i = 0; !row.isHeading() && i < widths.length; i++) {
        widths[i] = Math.max(widths[i], Formats.name(row.cells().get(i)).length());
      }
    }
    line(style.faint(aligned(section.head(), widths)));
    for (Section.Row row : section.rows()) {
      String cells =
          row.isHeading() ? Formats.printable(row.cells().get(0)) : aligned(row.cells(), widths);
      line(style.toned(row.tone(), cells) + "  " + style.bar(row.bar(), BAR_WIDTH));
    }
    if (section.rows().stream().anyMatch(row -> row.bar().size() > 1)) {
      line(key());
    }
  }

  /** Names the phases that are long enough to show in some bar. */
  private String key() {
    return Arrays.stream(Phase.values())
        .filter(
            phase ->
                section.rows().stream()
                    .anyMatch(row -> row.bar().getOrDefault(phase, 0.0) * BAR_WIDTH >= 0.25))
        .map(phase -> style.run(phase, 2) + " " + style.faint(Formats.label(phase)))
        .collect(Collectors.joining("  "));
  }

  private static String aligned(List<String> cells, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      String cell = Formats.name(cells.get(i));
      String padding = " ".repeat(widths[i] - cell.length());
      line.append(i == 0 ? cell + padding : "  " + padding + cell);
    }
    return line.toString();
  }

  private void line(String line) {
    text.append((INDENT + line).stripTrailing()).append('\n');
  }
}
