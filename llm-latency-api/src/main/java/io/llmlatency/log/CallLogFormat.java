package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Gap;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.text.Formats;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Writes a call as one line of the log. Absent values are left out. */
public final class CallLogFormat {
  static final int VERSION = 1;

  /** Python writes NaN for a missing number. Reading it lets the error name the field. */
  static final JsonFactory JACKSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private final JsonGenerator json;

  private CallLogFormat(JsonGenerator json) {
    this.json = json;
  }

  /** Returns the call's line in UTF-8, with its line break. */
  public static byte[] line(CallRecord call) {
    return line(call, call.timeline().endedTurn());
  }

  static byte[] line(CallRecord call, Optional<TurnRecord> turn) {
    ByteArrayOutputStream line = new ByteArrayOutputStream(1_024);
    try (JsonGenerator json = JACKSON.createGenerator(line)) {
      new CallLogFormat(json).write(call, turn);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    line.write('\n');
    return line.toByteArray();
  }

  private void write(CallRecord call, Optional<TurnRecord> turn) throws IOException {
    json.writeStartObject();
    json.writeNumberField("v", VERSION);
    writeRequest(call.request());
    writeTimeline(call.timeline());
    writeReply(call.reply());
    writeDerivedFields(call);
    if (turn.isPresent()) {
      writeTurn(turn.get());
    }
    json.writeEndObject();
  }

  private void writeTurn(TurnRecord turn) throws IOException {
    json.writeObjectFieldStart("turn");
    json.writeStringField("name", turn.name());
    json.writeStringField("started_at", turn.startedAt().toString());
    millis("first_call_ms", Optional.of(turn.firstCall()));
    millis("first_answer_ms", turn.firstAnswer());
    millis("end_ms", Optional.of(turn.duration()));
    json.writeStringField("outcome", Formats.label(turn.outcome()));
    json.writeNumberField("calls", turn.calls());
    json.writeObjectFieldStart("parts_ms");
    for (TurnPart part : turn.parts().keySet()) {
      millis(Formats.label(part), Optional.ofNullable(turn.parts().get(part)));
    }
    json.writeEndObject();
    json.writeEndObject();
  }

  private void writeRequest(CallRequest request) throws IOException {
    text("id", request.id());
    text("trace_id", request.traceId());
    text("turn_id", request.turnId());
    json.writeStringField("started_at", request.startedAt().toString());
    text("endpoint", request.endpoint());
    text("provider", request.provider());
    json.writeStringField("operation", request.operation());
    text("model", request.model());
    json.writeStringField("scenario", request.scenario());
    json.writeBooleanField("streamed", request.streamed());
    number("max_tokens", request.maxTokens());
    number("request_bytes", request.bytes());
    number("prompt_tokens", request.promptTokens());
    if (request.asksForReasoning()) {
      json.writeBooleanField("asks_for_reasoning", true);
    }
    json.writeNumberField("attempt", request.attempt());
    number("in_flight_at_start", request.inFlightAtStart());
    text("guard", request.guardDecision().map(Formats::label));
    writeTimeouts(request.timeouts());
  }

  private void writeTimeouts(ClientTimeouts timeouts) throws IOException {
    if (timeouts.equals(ClientTimeouts.UNKNOWN)) {
      return;
    }
    json.writeObjectFieldStart("client_timeouts");
    millis("connect_ms", timeouts.connect());
    millis("idle_ms", timeouts.idle());
    millis("total_ms", timeouts.total());
    millis("headers_ms", timeouts.headers());
    millis("deadline_ms", timeouts.deadline());
    millis("idle_deadline_ms", timeouts.idleDeadline());
    number("max_attempts", timeouts.maxAttempts());
    json.writeEndObject();
  }

  private void writeTimeline(Timeline timeline) throws IOException {
    millis("client_ms", timeline.attemptStart());
    millis("dns_ms", timeline.dns());
    millis("connect_ms", timeline.connect());
    millis("tls_ms", timeline.tls());
    millis("rtt_ms", timeline.handshake());
    millis("sent_ms", timeline.sent());
    millis("headers_ms", timeline.headers());
    millis("generation_start_ms", timeline.generationStart());
    millis("first_token_ms", timeline.firstToken());
    millis("first_answer_ms", timeline.firstAnswer());
    millis("tenth_token_ms", timeline.tenthToken());
    millis("last_token_ms", timeline.lastToken());
    millis("end_ms", Optional.of(timeline.end()));
    millis("recorded_ms", timeline.recorded());
    millis("longest_silence_ms", timeline.longestSilence());
    millis("timed_out_attempt_ms", timeline.timedOutAttempt());
    millis("unread_before_first_token_ms", unlessZero(timeline.consumerDelayBeforeFirstToken()));
    millis("unread_after_first_token_ms", unlessZero(timeline.consumerDelayAfterFirstToken()));
  }

  private void writeReply(Reply reply) throws IOException {
    json.writeStringField("outcome", Formats.label(reply.outcome()));
    number("http_status", reply.httpStatus());
    text("error_type", reply.errorType());
    text("response_id", reply.id());
    text("response_model", reply.model());
    text("service_tier", reply.serviceTier());
    text("upstream", reply.upstream());
    text("finish_reason", reply.finishReason());
    number("input_tokens", reply.usage().inputTokens());
    number("cached_tokens", reply.usage().cachedTokens());
    number("cache_write_tokens", reply.usage().cacheWriteTokens());
    number("output_tokens", reply.usage().outputTokens());
    number("reasoning_tokens", reply.usage().reasoningTokens());
    number("output_chunks", reply.outputChunks());
    number("reasoning_chunks", Optional.of(reply.reasoningChunks()).filter(chunks -> chunks > 0));
    number("first_output_tokens", reply.firstOutputTokens());
    writeGaps(reply.gaps());
    writeReported(reply.reported());
    if (reply.serverLoad().isPresent()) {
      writeServerLoad(reply.serverLoad().get());
    }
  }

  private void writeServerLoad(ServerLoad load) throws IOException {
    json.writeObjectFieldStart("server_load");
    mean("running", load.running());
    mean("waiting", load.waiting());
    number("prompt_tokens", load.promptTokens());
    number("output_tokens", load.outputTokens());
    number("replicas", Optional.of(load.replicas()).filter(count -> count > 1));
    mean("ms_per_prompt_token", load.millisPerPromptToken());
    mean("ms_per_output_token", load.millisPerOutputToken());
    mean("queue_ms", load.queueMillis());
    json.writeEndObject();
  }

  private void writeGaps(List<Gap> gaps) throws IOException {
    if (gaps.isEmpty()) {
      return;
    }
    json.writeArrayFieldStart("gaps_ms");
    for (Gap gap : gaps) {
      json.writeStartArray();
      millis(gap.length());
      json.writeNumber(gap.count());
      json.writeEndArray();
    }
    json.writeEndArray();
  }

  private void writeReported(ServerTimings reported) throws IOException {
    if (reported.equals(ServerTimings.NONE)) {
      return;
    }
    json.writeObjectFieldStart("reported");
    millis("queue_ms", reported.queue());
    millis("router_queue_ms", reported.routerQueue());
    millis("prefill_ms", reported.prefill());
    millis("decode_ms", reported.decode());
    millis("load_ms", reported.load());
    millis("total_ms", reported.total());
    millis("headers_ms", reported.untilHeaders());
    json.writeEndObject();
  }

  private void writeDerivedFields(CallRecord call) throws IOException {
    if (!call.flags().isEmpty()) {
      json.writeArrayFieldStart("flags");
      for (Flag flag : call.flags()) {
        json.writeString(Formats.label(flag));
      }
      json.writeEndArray();
    }
    millis("tpot_ms", call.timePerOutputToken());
    millis("slowdown_ms", call.slowdown());
    millis("unloaded_ms", call.unloadedTime());
    millis("work_or_load_ms", call.workOrLoad());
    millis("round_trip_ms", call.roundTrip());
    String source = call.timeline().handshake().isPresent() ? "handshake" : "server_timing";
    text("round_trip_source", call.roundTrip().map(time -> source));
    json.writeStringField("split", Formats.label(call.split()));
    text("unsplit_reason", call.unsplitReason().map(Formats::label));
    json.writeObjectFieldStart("phases_ms");
    for (Phase phase : call.phases().keySet()) {
      millis(Formats.label(phase), call.phase(phase));
    }
    json.writeEndObject();
  }

  private void text(String field, Optional<String> value) throws IOException {
    if (value.isPresent()) {
      json.writeStringField(field, value.get());
    }
  }

  private void number(String field, Optional<? extends Number> value) throws IOException {
    if (value.isPresent()) {
      json.writeNumberField(field, value.get().longValue());
    }
  }

  private void mean(String field, Optional<Double> value) throws IOException {
    if (value.isPresent()) {
      json.writeNumberField(field, value.get().doubleValue());
    }
  }

  private void millis(String field, Optional<Duration> value) throws IOException {
    if (value.isPresent()) {
      json.writeFieldName(field);
      millis(value.get());
    }
  }

  private void millis(Duration value) throws IOException {
    json.writeNumber(BigDecimal.valueOf(value.toNanos() / 1_000, 3));
  }

  private static Optional<Duration> unlessZero(Duration time) {
    return time.isZero() ? Optional.empty() : Optional.of(time);
  }
}
