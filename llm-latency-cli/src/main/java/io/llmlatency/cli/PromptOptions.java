package io.llmlatency.cli;

import io.llmlatency.cli.workload.CallShape;
import io.llmlatency.cli.workload.Generator;
import io.llmlatency.internal.PromptSize;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The sizes of the requests that a probe writes itself. */
final class PromptOptions {
  static final List<String> NAMES =
      List.of(
          "--prompt-tokens",
          "--max-tokens",
          "--prompt-spread",
          "--answer-spread",
          "--shared-prefix",
          "--no-stream");

  @Option(
      names = "--prompt-tokens",
      paramLabel = "N",
      split = ",",
      description =
          "The size of each prompt (default: " + PromptSize.PROBE_TOKENS + "). A list is a sweep.")
  private List<Integer> promptTokens = new ArrayList<>();

  @Option(
      names = "--max-tokens",
      paramLabel = "N",
      description = "The cap on each answer (default: 64).")
  private int maxTokens = 64;

  @Option(
      names = "--prompt-spread",
      paramLabel = "PERCENT",
      description = "Vary the prompts' sizes evenly, by this much to either side (default: 0).")
  private int promptSpread;

  @Option(
      names = "--answer-spread",
      paramLabel = "PERCENT",
      description = "Vary the caps on answers in the same way (default: 0).")
  private int answerSpread;

  @Option(
      names = "--shared-prefix",
      paramLabel = "TOKENS",
      description = "Start all prompts alike, to hit the prefix cache (default: 0).")
  private int sharedTokens;

  @Option(names = "--no-stream", description = "Ask for answers that are not streamed.")
  private boolean whole;

  /** Returns the typical call of each prompt size, the smallest first. */
  List<CallShape> shapes() {
    Ranges.check("--max-tokens", maxTokens, 1, CallShape.MAX_TOKENS);
    Ranges.check("--shared-prefix", sharedTokens, 0, CallShape.MAX_TOKENS);
    int shortest = sharedTokens + CallShape.MIN_OWN_TOKENS;
    return (promptTokens.isEmpty() ? Stream.of(PromptSize.PROBE_TOKENS) : promptTokens.stream())
        .distinct()
        .sorted()
        .map(size -> Ranges.check("--prompt-tokens", size, shortest, CallShape.MAX_TOKENS))
        .map(size -> new CallShape(size, sharedTokens, maxTokens, !whole))
        .toList();
  }

  Generator.Spread spread() {
    return new Generator.Spread(
        Ranges.check("--prompt-spread", promptSpread, 0, 100) / 100.0,
        Ranges.check("--answer-spread", answerSpread, 0, 100) / 100.0);
  }
}
