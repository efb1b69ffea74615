package io.llmlatency.internal.recording;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a wrapper made a call that no adapter saw, after requests that named other models.
 *
 * <p>Names alone cannot tell: an Azure deployment or a gateway's alias is another name for the same
 * model. Nor can time alone, since the caller may work on an answer before it ends the wrapper. So
 * the requests count as the wrapper's call unless it reports a failure, output or token counts that
 * the last one cannot account for. Thread-safe.
 */
final class UnseenCallDetector {
  /** Longer than parsing an answer takes, and shorter than any further call would. */
  private static final Duration SHORTEST_CALL = Duration.ofMillis(50);

  private static final Pattern VENDOR_OR_VERSION =
      Pattern.compile("^.*/|[-@:](latest|\\d{4}-?\\d\\d-?\\d\\d)$");

  private final String model;
  private boolean ruledOut;
  private @Nullable Evidence lastRequest;
  private Duration lastRequestEnd = Duration.ZERO;
  private long allInputTokens;
  private long allOutputTokens;

  UnseenCallDetector(String model) {
    this.model = model;
  }

  /** Notes that the wrapper's call is known to be recorded in another way. */
  synchronized void ruleOut() {
    ruledOut = true;
  }

  /** Notes a request under the wrapper, which ended this long after the wrapper started. */
  synchronized void requestEnded(Evidence request, Duration end) {
    ruledOut =
        ruledOut
            || request.request().model().filter(this::isWrappersModel).isPresent()
            || request.reply().model().filter(this::isWrappersModel).isPresent();
    lastRequest = request;
    lastRequestEnd = end;
    allInputTokens += request.reply().usage().inputTokens().orElse(0L);
    allOutputTokens += request.reply().usage().outputTokens().orElse(0L);
  }

  /** Returns the evidence of the unseen call, with the requests before it as its client phase. */
  synchronized @Nullable Evidence find(Evidence wrapper, boolean sawOutput) {
    if (ruledOut || lastRequest == null || accountsFor(lastRequest, wrapper, sawOutput)) {
      return null;
    }
    Duration start = Durations.min(lastRequestEnd, wrapper.timeline().end());
    Timeline.Builder timeline = wrapper.timeline().toBuilder().attemptStart(start);
    if (wrapper.reply().outcome().isFailure()) {
      timeline.sent(start); // Or the wait would count as a failure to connect.
    }
    return new Evidence(wrapper.request(), timeline.build(), wrapper.reply(), wrapper.flags());
  }

  private boolean accountsFor(Evidence request, Evidence wrapper, boolean sawOutput) {
    Outcome outcome = wrapper.reply().outcome();
    Duration firstToken = wrapper.timeline().firstToken().orElse(null);
    Usage counts = wrapper.reply().usage();
    if (repeatsCounts(counts, request.reply().usage())) {
      return true;
    } else if (firstToken == null && outcome == Outcome.OK) {
      boolean hasResult = sawOutput || counts.outputTokens().isPresent();
      return !hasResult || followsAtOnce(wrapper.timeline().end());
    } else if (firstToken == null) {
      return !outcome.isFailure() || request.reply().outcome() != Outcome.OK;
    } else if (!Durations.atLeast(firstToken, lastRequestEnd)) {
      return true;
    }
    boolean couldGiveTokens =
        request.request().streamed()
            ? request.timeline().firstToken().isPresent()
            : request.reply().outcome() == Outcome.OK
                && wrapper.reply().outputChunks().orElse(0L) <= 1;
    return couldGiveTokens && followsAtOnce(firstToken);
  }

  /** A wrapper of a tool loop may report the last request's counts, or the sum of all. */
  private boolean repeatsCounts(Usage wrapper, Usage last) {
    return hasCounts(wrapper, last.inputTokens().orElse(0L), last.outputTokens().orElse(0L))
        || hasCounts(wrapper, allInputTokens, allOutputTokens);
  }

  private static boolean hasCounts(Usage usage, long input, long output) {
    return output > 0
        && usage.outputTokens().orElse(0L) == output
        && usage.inputTokens().orElse(input) == input;
  }

  private boolean followsAtOnce(Duration result) {
    return !Durations.atLeast(result.minus(lastRequestEnd), SHORTEST_CALL);
  }

  private boolean isWrappersModel(String name) {
    return name.equals(model) || baseName(name).equals(baseName(model));
  }

  /** Turns {@code openai/GPT-4o-2024-08-06} into {@code gpt-4o}. */
  private static String baseName(String name) {
    return VENDOR_OR_VERSION.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
  }
}
