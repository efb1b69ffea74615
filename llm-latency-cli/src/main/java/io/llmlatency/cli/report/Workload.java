package io.llmlatency.cli.report;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.internal.PromptSize;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.stats.Group;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what was asked of the servers, without which the figures mean little. The fields that are
 * not private are its JSON. Not thread-safe.
 */
@JsonAutoDetect(fieldVisibility = Visibility.NON_PRIVATE)
final class Workload {
  private static final int MAX_NAMES = 20;
  private static final int NAMES_IN_A_TITLE = 3;

  @Nullable Instant from;
  @Nullable Instant to;
  final Set<String> endpoints = new LinkedHashSet<>();
  final Set<String> models = new LinkedHashSet<>();
  final Counts promptTokens = new Counts(" tokens");
  boolean promptsSizedByBytes;
  final Counts outputTokens = new Counts(" tokens");
  final Counts maxTokens = new Counts("");

  /** The calls that a process had running at an endpoint as each began, itself included. */
  final Counts inFlight = new Counts(" in flight");

  /** The failures, by HTTP status or exception. */
  final Map<String, Long> errors = new TreeMap<>();

  final Map<Flag, Long> flags = new EnumMap<>(Flag.class);
  final Map<UnsplitReason, Long> unsplitReasons = new EnumMap<>(UnsplitReason.class);
  final Map<GuardDecision, Long> guardDecisions = new EnumMap<>(GuardDecision.class);
  private long calls;
  private long streamed;

  void add(CallRecord call) {
    CallRequest request = call.request();
    Instant start = request.startedAt().truncatedTo(ChronoUnit.MILLIS);
    Instant end = start.plusMillis(call.duration().toMillis());
    from = from == null || start.isBefore(from) ? start : from;
    to = to == null || end.isAfter(to) ? end : to;
    calls++;
    streamed += request.streamed() ? 1 : 0;
    request.endpoint().filter(unused -> endpoints.size() < MAX_NAMES).ifPresent(endpoints::add);
    request.model().filter(unused -> models.size() < MAX_NAMES).ifPresent(models::add);
    request.maxTokens().ifPresent(maxTokens::add);
    request.inFlightAtStart().ifPresent(others -> inFlight.add(others + 1L));
    request.guardDecision().ifPresent(decision -> guardDecisions.merge(decision, 1L, Long::sum));
    call.flags().forEach(flag -> flags.merge(flag, 1L, Long::sum));
    if (call.outcome() == Outcome.OK) {
      Optional<PromptSize> prompt = PromptSize.of(call.evidence());
      prompt.ifPresent(size -> promptTokens.add(size.tokens()));
      promptsSizedByBytes |= prompt.isPresent() && !prompt.get().counted();
      call.reply().usage().outputTokens().ifPresent(outputTokens::add);
      call.unsplitReason().ifPresent(reason -> unsplitReasons.merge(reason, 1L, Long::sum));
    } else if (call.outcome().isFailure()) {
      String type = errorType(call.reply());
      boolean fits = errors.size() < MAX_NAMES || errors.containsKey(type);
      errors.merge(fits ? type : Group.OVERFLOW, 1L, Long::sum);
    }
  }

  @JsonProperty
  double streamedShare() {
    return (double) streamed / Math.max(1, calls);
  }

  /** Returns the models and endpoints, as in " to small, large at llm.test:443". */
  String subject() {
    return names(" to ", models) + names(" at ", endpoints);
  }

  private static String names(String before, Set<String> names) {
    String first = names.stream().limit(NAMES_IN_A_TITLE).map(Formats::name).collect(joining(", "));
    String rest = names.size() > NAMES_IN_A_TITLE ? " and others" : "";
    return names.isEmpty() ? "" : before + first + rest;
  }

  private static String errorType(Reply reply) {
    if (reply.outcome() != Outcome.ERROR) {
      return Formats.label(reply.outcome());
    }
    return reply
        .httpStatus()
        .filter(status -> status >= 300)
        .map(status -> "HTTP " + status)
        .or(() -> reply.errorType().map(type -> type.substring(type.lastIndexOf('.') + 1)))
        .orElse(Formats.label(Outcome.ERROR));
  }
}
