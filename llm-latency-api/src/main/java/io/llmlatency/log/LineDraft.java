package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonParser;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.call.Usage;
import io.llmlatency.log.ValueReader.InvalidCall;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The evidence in one line of the log, while it is read. */
final class LineDraft {
  final CallRequest.Builder request = CallRequest.builder(Instant.EPOCH).streamed(false);
  final Timeline.Builder timeline = Timeline.builder();
  final Reply.Builder reply = Reply.builder();
  final Usage.Builder usage = Usage.builder();
  Set<Flag> flags = Set.of();
  @Nullable Integer version;
  @Nullable Instant startedAt;
  @Nullable Outcome outcome;
  @Nullable Duration end;
  @Nullable TurnRecord turn;

  /** A turn, without the names that it shares with its last call. */
  static final class Turn {
    @Nullable String name;
    @Nullable Instant startedAt;
    @Nullable Duration end;
    @Nullable Duration firstAnswer;
    Duration firstCall = Duration.ZERO;
    Outcome outcome = Outcome.OK;
    int calls = 1;
    Map<TurnPart, Duration> parts = Map.of();

    TurnRecord build() throws InvalidCall {
      if (name == null || startedAt == null || end == null) {
        throw new InvalidCall("\"turn\" must have a name, started_at and end_ms");
      }
      return new TurnRecord(
          "",
          name,
          "",
          Optional.empty(),
          startedAt,
          end,
          firstCall,
          Optional.ofNullable(firstAnswer),
          outcome,
          calls,
          parts);
    }
  }

  private LineDraft() {}

  /** Returns the line's call, or null if the line is blank. */
  static @Nullable Evidence parse(byte[] bytes, int from, int to) throws IOException {
    try (JsonParser json = CallLogFormat.JACKSON.createParser(bytes, from, to - from)) {
      if (json.nextToken() == null) {
        return null;
      } else if (!json.isExpectedStartObjectToken()) {
        throw new InvalidCall("expected a JSON object on each line");
      }
      LineDraft line = new LineDraft();
      LogFields.LINE.read(new ValueReader(json), line);
      if (json.nextToken() != null) {
        throw new InvalidCall("expected one call on the line");
      }
      return line.build();
    }
  }

  private Evidence build() throws InvalidCall {
    required(version, "v");
    request.startedAt(required(startedAt, "started_at"));
    reply.outcome(required(outcome, "outcome"));
    timeline.end(required(end, "end_ms"));
    Timeline times = timeline.endedTurn(turn == null ? null : of(request.build(), turn)).build();
    if (times.firstToken().isPresent()) {
      request.streamed(true);
    }
    return new Evidence(request.build(), times, reply.usage(usage.build()).build(), flags);
  }

  private static TurnRecord of(CallRequest last, TurnRecord turn) {
    return new TurnRecord(
        last.turnId().orElse(""),
        turn.name(),
        last.scenario(),
        last.traceSampled() ? last.traceId() : Optional.empty(),
        turn.startedAt(),
        turn.duration(),
        turn.firstCall(),
        turn.firstAnswer(),
        turn.outcome(),
        turn.calls(),
        turn.parts());
  }

  private static <T> T required(@Nullable T value, String field) throws InvalidCall {
    if (value == null) {
      throw new InvalidCall("\"" + field + "\" is missing");
    }
    return value;
  }
}
