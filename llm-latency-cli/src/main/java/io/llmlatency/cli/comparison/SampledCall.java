package io.llmlatency.cli.comparison;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Split;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.PromptSize;
import java.time.Instant;

/** What a comparison keeps of a successful call. An absent number is NaN. */
@SuppressWarnings("EnumOrdinal") // A map of boxed times would take four times the memory.
final class SampledCall {
  private static final Figure[] FIGURES = Figure.values();

  final long startMicros;
  final boolean estimated;
  final boolean streamed;
  final boolean countsChunks;

  final double outputTokens;
  final double tokensPerRequestByte;
  private final double[] millis = new double[FIGURES.length];

  SampledCall(CallRecord call) {
    this.startMicros = startMicros(call);
    this.estimated = call.split() == Split.ESTIMATED;
    this.streamed = call.timeline().firstToken().isPresent();
    this.countsChunks = call.flags().contains(Flag.CHUNKS_AS_TOKENS);
    this.outputTokens =
        call.reply().usage().outputTokens().map(Long::doubleValue).orElse(Double.NaN);
    this.tokensPerRequestByte =
        PromptSize.of(call.evidence())
            .filter(PromptSize::counted)
            .flatMap(
                size ->
                    call.request().bytes().filter(n -> n > 0).map(n -> (double) size.tokens() / n))
            .orElse(Double.NaN);
    for (Figure figure : FIGURES) {
      millis[figure.ordinal()] = figure.in(call).map(Durations::toMillis).orElse(Double.NaN);
    }
  }

  static long startMicros(CallRecord call) {
    Instant start = call.request().startedAt();
    return start.getEpochSecond() * 1_000_000 + start.getNano() / 1_000;
  }

  double millis(Figure figure) {
    return millis[figure.ordinal()];
  }
}
