package io.llmlatency.stats;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.internal.PromptSize;
import java.util.Comparator;
import java.util.List;

/** A property by which calls can be grouped. */
public enum Dimension {
  /** The call's scenario. */
  SCENARIO,
  /** The server, as {@code host:port}. */
  ENDPOINT,
  /** The requested model. */
  MODEL,
  /**
   * The prompt's size in tokens, by the server's count, or else the declared one, or else a token
   * for every four bytes of the request: {@code <500}, {@code 500-2k}, {@code 2k-8k}, {@code
   * 8k-32k}, {@code 32k-128k} or {@code 128k+}.
   */
  PROMPT_BAND,
  /**
   * {@code cold} if the server had to load the model, {@code cache-hit} if at least half of the
   * prompt came from its cache, and otherwise {@code warm}.
   */
  WARMTH;

  private static final long[] BAND_ENDS = {500, 2_000, 8_000, 32_000, 128_000};
  private static final List<String> BANDS =
      List.of("<500", "500-2k", "2k-8k", "8k-32k", "32k-128k", "128k+");

  String of(CallRecord call) {
    return switch (this) {
      case SCENARIO -> call.request().scenario();
      case ENDPOINT -> call.request().endpoint().orElse(Group.UNKNOWN);
      case MODEL -> call.request().model().orElse(Group.UNKNOWN);
      case PROMPT_BAND ->
          PromptSize.of(call.evidence()).map(size -> band(size.tokens())).orElse(Group.UNKNOWN);
      case WARMTH -> warmth(call);
    };
  }

  /** Orders values as a table shows them: names by the alphabet, bands by length. */
  Comparator<String> order() {
    return Comparator.<String, Boolean>comparing(Group.OVERFLOW::equals)
        .thenComparing(Group.UNKNOWN::equals)
        .thenComparing(value -> this == PROMPT_BAND ? BANDS.indexOf(value) : 0)
        .thenComparing(Comparator.naturalOrder());
  }

  private static String band(long tokens) {
    int band = 0;
    while (band < BAND_ENDS.length && tokens >= BAND_ENDS[band]) {
      band++;
    }
    return BANDS.get(band);
  }

  private static String warmth(CallRecord call) {
    if (call.flags().contains(Flag.COLD_START)) {
      return "cold";
    }
    return PromptSize.of(call.evidence())
            .filter(size -> size.cachedTokens() > 0 && size.cachedTokens() >= size.uncachedTokens())
            .isPresent()
        ? "cache-hit"
        : "warm";
  }
}
