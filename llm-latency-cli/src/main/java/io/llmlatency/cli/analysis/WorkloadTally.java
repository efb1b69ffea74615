package io.llmlatency.cli.analysis;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.PromptSize;
import io.llmlatency.call.Reply;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.cli.report.Workload;
import io.llmlatency.stats.Group;
import io.llmlatency.stats.Summary;
import io.llmlatency.text.Formats;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Gathers what was asked of the servers. Thread-safe. */
final class WorkloadTally implements CallListener {
  private static final int MAX_NAMES = 20;

  private final Set<String> endpoints = new LinkedHashSet<>();
  private final Set<String> models = new LinkedHashSet<>();
  private final Map<String, Long> errors = new TreeMap<>();
  private final Map<Flag, Long> flags = new EnumMap<>(Flag.class);
  private final Map<GuardDecision, Long> decisions = new EnumMap<>(GuardDecision.class);
  private final Map<UnsplitReason, Long> unsplit = new EnumMap<>(UnsplitReason.class);
  private final Counts promptTokens = new Counts();
  private final Counts outputTokens = new Counts();
  private final Counts maxTokens = new Counts();
  private final Counts inFlight = new Counts();
  private boolean sizedByBytes;

  private long streamed;

  @Override
  public synchronized void onCall(CallRecord call) {
    CallRequest request = call.request();

    streamed += request.streamed() ? 1 : 0;

    request.endpoint().filter(unused -> endpoints.size() < MAX_NAMES).ifPresent(endpoints::add);
    request.model().filter(unused -> models.size() < MAX_NAMES).ifPresent(models::add);
    request.maxTokens().ifPresent(maxTokens::add);
    request.inFlightAtStart().ifPresent(others -> inFlight.add(others + 1L));
    request.guardDecision().ifPresent(decision -> decisions.merge(decision, 1L, Long::sum));
    call.flags().forEach(flag -> flags.merge(flag, 1L, Long::sum));
    if (call.outcome() == Outcome.OK) {
      addSizes(call);
      call.unsplitReason().ifPresent(reason -> unsplit.merge(reason, 1L, Long::sum));
    } else if (call.outcome().isFailure()) {
      String type = errorType(call);
      errors.merge(
          errors.size() < MAX_NAMES || errors.containsKey(type) ? type : Group.OVERFLOW,
          1L,
          Long::sum);
    }
  }

  /** Returns the workload, given the summary of the same calls. */
  synchronized Workload snapshot(Summary total) {
    long calls = total.calls();
    return new Workload(
        calls == 0 ? null : total.from(),
        calls == 0 ? null : total.to(),
        List.copyOf(endpoints),
        List.copyOf(models),
        (double) streamed / Math.max(1, calls),
        promptTokens.range(),
        sizedByBytes,
        outputTokens.range(),
        maxTokens.range(),
        inFlight.range(),
        new TreeMap<>(errors),
        new EnumMap<>(flags),
        new EnumMap<>(unsplit),
        new EnumMap<>(decisions));
  }

  private void addSizes(CallRecord call) {
    Optional<PromptSize> prompt = PromptSize.of(call.evidence());
    prompt.ifPresent(size -> promptTokens.add(size.tokens()));
    sizedByBytes |= prompt.isPresent() && !prompt.get().counted();
    call.reply().usage().outputTokens().ifPresent(outputTokens::add);
  }

  private static String errorType(CallRecord call) {
    Reply reply = call.reply();
    if (call.outcome() != Outcome.ERROR) {
      return Formats.label(call.outcome());
    }
    return reply
        .httpStatus()
        .filter(status -> status >= 300)
        .map(status -> "HTTP " + status)
        .or(() -> reply.errorType().map(type -> type.substring(type.lastIndexOf('.') + 1)))
        .orElse(Formats.label(Outcome.ERROR));
  }

  private static final class Counts {
    private final Histogram histogram = new Histogram(3);
    private long min = Long.MAX_VALUE;
    private long max = -1;

    void add(long count) {
      histogram.recordValue(count);
      min = Math.min(min, count);
      max = Math.max(max, count);
    }

    Workload.@Nullable Range range() {
      return max < 0
          ? null
          : new Workload.Range(min, Math.min(max, histogram.getValueAtPercentile(50)), max);
    }
  }
}
