package io.llmlatency.diagnosis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.attribution.OutputCap;
import io.llmlatency.internal.floor.ModelHistory;
import io.llmlatency.internal.floor.Reading;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A property that some calls have and others lack, and that may set the slow ones apart. */
record Trait(Kind kind, String value) {
  /** Of two kinds that set the same calls apart, the earlier says more. */
  enum Kind {
    UPSTREAM(
        "that the router sent to the upstream %s",
        "Have the router send these calls to another upstream."),
    TIER("in the service tier %s", "Use a faster tier for these calls, or buy more of one."),
    CAP(
        "whose answers run until max_tokens stops them",
        "Find out why these answers do not end, or lower max_tokens."),
    IDLE(
        "that come after five idle minutes or more",
        "Have the server keep the model loaded (keep_alive in Ollama), or the prompt cached, through such pauses."),
    CACHE_MISS(
        "that miss the prompt cache",
        "Keep the start of these prompts the same, so that they hit the cache too."),
    SIZE("with a request of more than %s", null),
    REASONING("in which the model reasons", null),
    SCENARIO("in the scenario %s", null),
    MODEL("to the model %s", null),
    ENDPOINT("to %s", null);

    private final String calls;

    /** What to do about it. Null if such calls may simply ask for more work. */
    final @Nullable String action;

    Kind(String calls, @Nullable String action) {
      this.calls = calls;
      this.action = action;
    }

    /** Whether this is about how a call was served, and not about what it asked for. */
    boolean isOfService() {
      return action != null && this != CAP;
    }
  }

  private static final List<Long> SIZES_IN_KB = List.of(4L, 16L, 100L, 1_000L);
  private static final List<Trait> SIZES =
      SIZES_IN_KB.stream().map(size -> new Trait(Kind.SIZE, Formats.count(size) + " kB")).toList();

  static List<Trait> of(CallRecord call, @Nullable Reading reading) {
    List<Trait> traits = new ArrayList<>();
    Usage usage = call.reply().usage();
    call.reply().upstream().ifPresent(name -> traits.add(new Trait(Kind.UPSTREAM, name)));
    call.reply().serviceTier().ifPresent(name -> traits.add(new Trait(Kind.TIER, name)));
    call.request().model().ifPresent(name -> traits.add(new Trait(Kind.MODEL, name)));
    call.request().endpoint().ifPresent(name -> traits.add(new Trait(Kind.ENDPOINT, name)));
    traits.add(new Trait(Kind.SCENARIO, call.request().scenario()));
    if (OutputCap.wasReached(call.evidence())) {
      traits.add(new Trait(Kind.CAP, ""));
    }
    if (reading != null && reading.sample().clues().kind().equals(ModelHistory.AFTER_IDLE)) {
      traits.add(new Trait(Kind.IDLE, ""));
    }
    if (usage
        .cachedTokens()
        .filter(read -> 2 * read < usage.inputTokens().orElse(0L))
        .isPresent()) {
      traits.add(new Trait(Kind.CACHE_MISS, ""));
    }
    if (usage.reasoningTokens().orElse(0L) + call.reply().reasoningChunks() > 0) {
      traits.add(new Trait(Kind.REASONING, ""));
    }
    long bytes = call.request().bytes().orElse(0L);
    for (int i = 0; i < SIZES.size() && bytes > 1_000 * SIZES_IN_KB.get(i); i++) {
      traits.add(SIZES.get(i));
    }
    return List.copyOf(traits);
  }

  /** Completes "the calls …". */
  String describe() {
    return kind.calls.replace("%s", Formats.name(value));
  }
}
