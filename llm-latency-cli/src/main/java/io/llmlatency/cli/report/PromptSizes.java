package io.llmlatency.cli.report;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.PromptSize;
import io.llmlatency.internal.text.Formats;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Compares the prompt sizes that a probe asked for with the server's counts: tokenizers differ. */
final class PromptSizes {

  /** Leaves room for a chat template. */
  private static final double TOLERANCE = 0.2;

  private static final MathContext TWO_DIGITS = new MathContext(2);

  private final Map<Integer, LongSummaryStatistics> counted = new TreeMap<>();

  void add(int asked, CallRecord call) {
    PromptSize size = PromptSize.of(call.evidence()).filter(PromptSize::counted).orElse(null);
    if (size != null && (counted.size() < StepTallies.MAX_STEPS || counted.containsKey(asked))) {
      counted.computeIfAbsent(asked, unused -> new LongSummaryStatistics()).accept(size.tokens());
    }
  }

  /** Returns the size that was asked for if it is about right, and otherwise the server's. */
  long actual(int asked) {
    LongSummaryStatistics counts = counted.get(asked);
    if (counts == null || Math.abs(counts.getAverage() - asked) <= TOLERANCE * asked) {
      return asked;
    }
    return BigDecimal.valueOf(counts.getAverage()).round(TWO_DIGITS).longValue();
  }

  Optional<String> note() {
    String sizes =
        counted.keySet().stream()
            .filter(asked -> actual(asked) != asked)
            .map(
                asked ->
                    "about %s tokens in prompts that were meant to have %s"
                        .formatted(Formats.count(actual(asked)), Formats.count(asked)))
            .collect(Collectors.joining(", and "));
    return sizes.isEmpty() ? Optional.empty() : Optional.of("The server counted " + sizes + ".");
  }
}
