package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Gap;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.Endpoints;
import io.llmlatency.internal.Names;
import io.llmlatency.text.Formats;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the evidence in one line of the log. Derived and unknown fields are skipped. */
final class LineParser {
  private static final double LONGEST_MILLIS = Duration.ofDays(366).toMillis();
  private static final long LARGEST_COUNT = 10_000_000_000_000L;
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Instant EARLIEST = Instant.EPOCH.minusNanos(1);
  private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");
  private static final Map<String, Outcome> OUTCOMES = byName(Outcome.values());
  private static final Map<String, TurnPart> PARTS = byName(TurnPart.values());
  private static final Map<String, Flag> FLAGS = byName(Flag.values());
  private static final Map<String, GuardDecision> GUARD_DECISIONS = byName(GuardDecision.values());

  private final JsonParser json;
  private final CallRequest.Builder request = CallRequest.builder(Instant.EPOCH).streamed(false);
  private final Timeline.Builder timeline = Timeline.builder();
  private final Reply.Builder reply = Reply.builder();
  private final Usage.Builder usage = Usage.builder();
  private final Set<Flag> flags = EnumSet.noneOf(Flag.class);
  private final List<String> missing =
      new ArrayList<>(List.of("v", "started_at", "outcome", "end_ms"));
  private String field = "";
  private @Nullable Function<CallRequest, TurnRecord> turn;

  /** A line that is JSON, but not a call. */
  static final class InvalidCall extends IOException {
    InvalidCall(String reason) {
      super(reason);
    }
  }

  private LineParser(JsonParser json) {
    this.json = json;
  }

  /** Returns the line's call, or null if the line is blank. */
  static @Nullable Evidence parse(byte[] bytes, int from, int to) throws IOException {
    try (JsonParser json = CallLogFormat.JACKSON.createParser(bytes, from, to - from)) {
      return json.nextToken() == null ? null : new LineParser(json).readCall();
    }
  }

  private Evidence readCall() throws IOException {
    if (!json.isExpectedStartObjectToken()) {
      throw new InvalidCall("expected a JSON object on each line");
    }
    while (nextField()) {
      missing.remove(field);
      readRequestField();
    }
    if (json.nextToken() != null) {
      throw new InvalidCall("expected one call on the line");
    } else if (!missing.isEmpty()) {
      throw new InvalidCall("\"" + missing.get(0) + "\" is missing");
    }
    Timeline times = timeline.endedTurn(turn == null ? null : turn.apply(request.build())).build();
    if (times.firstToken().isPresent()) {
      request.streamed(true);
    }
    return new Evidence(request.build(), times, reply.usage(usage.build()).build(), flags);
  }

  /** Moves to the value of the object's next field that is not null. */
  private boolean nextField() throws IOException {
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      field = json.currentName();
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        return true;
      }
    }
    return false;
  }

  private void readRequestField() throws IOException {
    switch (field) {
      case "v" -> checkVersion();
      case "id" -> request.id(text());
      case "trace_id" -> request.traceId(text());
      case "turn_id" -> request.turnId(text());
      case "turn" -> turn = turn();
      case "started_at" -> request.startedAt(instant());
      case "endpoint" -> request.endpoint(Endpoints.withoutUrl(text()));
      case "provider" -> request.provider(text());
      case "operation" -> request.operation(text());
      case "model" -> request.model(text());
      case "scenario" -> request.scenario(text());
      case "streamed" -> request.streamed(bool());
      case "max_tokens" -> request.maxTokens(count());
      case "request_bytes" -> request.bytes(count());
      case "prompt_tokens" -> request.promptTokens(count());
      case "asks_for_reasoning" -> request.asksForReasoning(bool());
      case "attempt" -> request.attempt(intCount());
      case "in_flight_at_start" -> request.inFlightAtStart(intCount());
      case "guard" -> request.guardDecision(GUARD_DECISIONS.get(text()));
      case "client_timeouts" -> request.timeouts(timeouts());
      default -> readTimelineField();
    }
  }

  private void readTimelineField() throws IOException {
    switch (field) {
      case "client_ms" -> timeline.attemptStart(millis());
      case "dns_ms" -> timeline.dns(millis());
      case "connect_ms" -> timeline.connect(millis());
      case "tls_ms" -> timeline.tls(millis());
      case "rtt_ms" -> timeline.handshake(millis());
      case "sent_ms" -> timeline.sent(millis());
      case "headers_ms" -> timeline.headers(millis());
      case "generation_start_ms" -> timeline.generationStart(millis());
      case "first_token_ms" -> timeline.firstToken(millis());
      case "first_answer_ms" -> timeline.firstAnswer(millis());
      case "tenth_token_ms" -> timeline.tenthToken(millis());
      case "last_token_ms" -> timeline.lastToken(millis());
      case "end_ms" -> timeline.end(millis());
      case "recorded_ms" -> timeline.recorded(millis());
      case "longest_silence_ms" -> timeline.longestSilence(millis());
      case "timed_out_attempt_ms" -> timeline.timedOutAttempt(millis());
      case "unread_before_first_token_ms" -> timeline.consumerDelayBeforeFirstToken(millis());
      case "unread_after_first_token_ms" -> timeline.consumerDelayAfterFirstToken(millis());
      default -> readReplyField();
    }
  }

  private void readReplyField() throws IOException {
    switch (field) {
      case "outcome" -> reply.outcome(outcome());
      case "http_status" -> reply.httpStatus(intCount());
      case "error_type" -> reply.errorType(text());
      case "response_id" -> reply.id(text());
      case "response_model" -> reply.model(text());
      case "service_tier" -> reply.serviceTier(text());
      case "upstream" -> reply.upstream(text());
      case "finish_reason" -> reply.finishReason(text());
      case "input_tokens" -> usage.inputTokens(count());
      case "cached_tokens" -> usage.cachedTokens(count());
      case "cache_write_tokens" -> usage.cacheWriteTokens(count());
      case "output_tokens" -> usage.outputTokens(count());
      case "reasoning_tokens" -> usage.reasoningTokens(count());
      case "output_chunks" -> reply.outputChunks(count());
      case "reasoning_chunks" -> reply.reasoningChunks(count());
      case "first_output_tokens" -> reply.firstOutputTokens(count());
      case "gaps_ms" -> reply.gaps(gaps());
      case "reported" -> reply.reported(reported());
      case "server_load" -> reply.serverLoad(serverLoad());
      case "flags" -> readFlags();
      default -> json.skipChildren();
    }
  }

  /** Returns what makes the turn of its last call, whose fields may come later in the line. */
  private Function<CallRequest, TurnRecord> turn() throws IOException {
    require(json.isExpectedStartObjectToken(), "an object");
    TurnFields read = new TurnFields();
    while (nextField()) {
      switch (field) {
        case "name" -> read.name = text();
        case "started_at" -> read.startedAt = instant();
        case "first_call_ms" -> read.firstCall = millis();
        case "first_answer_ms" -> read.firstAnswer = millis();
        case "end_ms" -> read.end = millis();
        case "outcome" -> read.outcome = outcome();
        case "calls" -> read.calls = intCount();
        case "parts_ms" -> readParts(read.parts);
        default -> json.skipChildren();
      }
    }
    String name = read.name;
    Instant startedAt = read.startedAt;
    Duration end = read.end;
    if (name == null || startedAt == null || end == null) {
      throw new InvalidCall("\"turn\" must have a name, started_at and end_ms");
    }
    return last ->
        new TurnRecord(
            last.turnId().orElse(""),
            name,
            last.scenario(),
            last.traceId(),
            startedAt,
            end,
            read.firstCall,
            Optional.ofNullable(read.firstAnswer),
            read.outcome,
            read.calls,
            read.parts);
  }

  private static final class TurnFields {
    final Map<TurnPart, Duration> parts = new EnumMap<>(TurnPart.class);
    @Nullable String name;
    @Nullable Instant startedAt;
    @Nullable Duration end;
    @Nullable Duration firstAnswer;
    Duration firstCall = Duration.ZERO;
    Outcome outcome = Outcome.OK;
    int calls = 1;
  }

  private void readParts(Map<TurnPart, Duration> parts) throws IOException {
    require(json.isExpectedStartObjectToken(), "an object");
    while (nextField()) {
      TurnPart part = PARTS.get(field);
      Duration time = millis();
      if (part != null) {
        parts.put(part, time);
      }
    }
  }

  private ClientTimeouts timeouts() throws IOException {
    require(json.isExpectedStartObjectToken(), "an object");
    ClientTimeouts.Builder timeouts = ClientTimeouts.builder();
    while (nextField()) {
      switch (field) {
        case "connect_ms" -> timeouts.connect(millis());
        case "idle_ms" -> timeouts.idle(millis());
        case "total_ms" -> timeouts.total(millis());
        case "headers_ms" -> timeouts.headers(millis());
        case "deadline_ms" -> timeouts.deadline(millis());
        case "idle_deadline_ms" -> timeouts.idleDeadline(millis());
        case "max_attempts" -> timeouts.maxAttempts(intCount());
        default -> json.skipChildren();
      }
    }
    return timeouts.build();
  }

  private ServerTimings reported() throws IOException {
    require(json.isExpectedStartObjectToken(), "an object");
    ServerTimings.Builder reported = ServerTimings.builder();
    while (nextField()) {
      switch (field) {
        case "queue_ms" -> reported.queue(millis());
        case "prefill_ms" -> reported.prefill(millis());
        case "router_queue_ms" -> reported.routerQueue(millis());
        case "decode_ms" -> reported.decode(millis());
        case "load_ms" -> reported.load(millis());
        case "total_ms" -> reported.total(millis());
        case "headers_ms" -> reported.untilHeaders(millis());
        default -> json.skipChildren();
      }
    }
    return reported.build();
  }

  private ServerLoad serverLoad() throws IOException {
    require(json.isExpectedStartObjectToken(), "an object");
    ServerLoad.Builder load = ServerLoad.builder();
    while (nextField()) {
      switch (field) {
        case "running" -> load.running(mean());
        case "waiting" -> load.waiting(mean());
        case "prompt_tokens" -> load.promptTokens(Math.round(mean()));
        case "output_tokens" -> load.outputTokens(Math.round(mean()));
        case "replicas" -> load.replicas(Math.max(1, count()));
        case "ms_per_prompt_token" -> load.millisPerPromptToken(mean());
        case "ms_per_output_token" -> load.millisPerOutputToken(mean());
        case "queue_ms" -> load.queueMillis(mean());
        default -> json.skipChildren();
      }
    }
    return load.build();
  }

  private List<Gap> gaps() throws IOException {
    String expected = "a list of [milliseconds, count] pairs";
    require(json.isExpectedStartArrayToken(), expected);
    List<Gap> gaps = new ArrayList<>();
    while (json.nextToken() == JsonToken.START_ARRAY) {
      json.nextToken();
      Duration length = millis();
      json.nextToken();
      gaps.add(new Gap(length, count()));
      require(json.nextToken() == JsonToken.END_ARRAY, expected);
    }
    require(json.currentToken() == JsonToken.END_ARRAY, expected);
    return gaps;
  }

  private void readFlags() throws IOException {
    require(json.isExpectedStartArrayToken(), "a list");
    while (json.nextToken() != JsonToken.END_ARRAY) {
      Flag flag = FLAGS.get(text());
      if (flag != null) {
        flags.add(flag);
      }
    }
  }

  private void checkVersion() throws IOException {
    long version = count();
    if (version != CallLogFormat.VERSION) {
      throw new InvalidCall(
          "format version " + version + " is unknown; this release reads " + CallLogFormat.VERSION);
    }
  }

  private Outcome outcome() throws IOException {
    Outcome outcome = OUTCOMES.get(text());
    if (outcome == null) {
      throw invalid("one of " + new TreeSet<>(OUTCOMES.keySet()));
    }
    return outcome;
  }

  private Instant instant() throws IOException {
    try {
      Instant time = TIME.parse(text().replace(' ', 'T'), Instant::from);
      require(time.isAfter(EARLIEST) && time.isBefore(LATEST), "a time from 1970 to 2199");
      return time;
    } catch (DateTimeException e) {
      throw invalid("a time with its zone, such as 2026-12-31T06:40:23.120Z");
    }
  }

  private String text() throws IOException {
    require(
        json.currentToken() == JsonToken.VALUE_STRING || json.currentToken().isNumeric(), "text");
    return Names.capped(json.getText());
  }

  private boolean bool() throws IOException {
    require(json.currentToken().isBoolean(), "true or false");
    return json.getBooleanValue();
  }

  private long count() throws IOException {
    double value = json.currentToken().isNumeric() ? json.getDoubleValue() : -1;
    require(
        value >= 0 && value <= LARGEST_COUNT && value == Math.rint(value),
        "a whole number, not negative");
    return (long) value;
  }

  private double mean() throws IOException {
    double value = json.currentToken().isNumeric() ? json.getDoubleValue() : -1;
    require(value >= 0 && value <= LARGEST_COUNT, "a number, not negative");
    return value;
  }

  private int intCount() throws IOException {
    return (int) Math.min(count(), Integer.MAX_VALUE);
  }

  private Duration millis() throws IOException {
    double value = json.currentToken().isNumeric() ? json.getDoubleValue() : -1;
    require(value >= 0 && value <= LONGEST_MILLIS, "a number of milliseconds, from zero to a year");
    return Durations.ofMillis(value);
  }

  private void require(boolean holds, String expected) throws InvalidCall {
    if (!holds) {
      throw invalid(expected);
    }
  }

  private InvalidCall invalid(String expected) {
    return new InvalidCall("\"" + field + "\" must be " + expected);
  }

  private static <E extends Enum<E>> Map<String, E> byName(E[] constants) {
    return Arrays.stream(constants).collect(Collectors.toUnmodifiableMap(Formats::label, c -> c));
  }
}
