package io.llmlatency.internal.text;

import io.llmlatency.call.Phase;
import java.util.Map;

/** Colours and bars. Each phase has its own glyph, so that bars can be read without colour. */
final class TerminalStyle {
  private final boolean coloured;

  TerminalStyle(boolean coloured) {
    this.coloured = coloured;
  }

  String toned(Section.Tone tone, String text) {
    return switch (tone) {
      case PLAIN -> text;
      case STRONG -> styled("1", text);
      case ADVICE -> styled("32", text);
      case WARNING -> styled("33", text);
      case BAD -> styled("31", text);
    };
  }

  String faint(String text) {
    return styled("2", text);
  }

  /** Returns a run of one phase's glyph. */
  String run(Phase phase, int length) {
    return switch (phase) {
      case CLIENT -> styled("35", "·".repeat(length));
      case NETWORK -> styled("36", "━".repeat(length));
      case QUEUE -> styled("31", "█".repeat(length));
      case PREFILL -> styled("33", "▒".repeat(length));
      case SERVER -> styled("37", "▚".repeat(length));
      case DECODE -> styled("34", "░".repeat(length));
      case TAIL -> styled("32", "─".repeat(length));
    };
  }

  /** Returns the phases end to end. Rounding their ends, not their lengths, keeps the width. */
  String bar(Map<Phase, Double> shares, int width) {
    StringBuilder bar = new StringBuilder();
    double end = 0;
    int drawn = 0;
    for (Map.Entry<Phase, Double> share : shares.entrySet()) {
      end += share.getValue();
      int length = (int) Math.round(end * width) - drawn;
      bar.append(run(share.getKey(), length));
      drawn += length;
    }
    return bar.toString();
  }

  private String styled(String code, String text) {
    return coloured && !text.isEmpty() ? "\u001b[" + code + "m" + text + "\u001b[0m" : text;
  }
}
