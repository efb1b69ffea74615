package io.llmlatency.log;

import static io.llmlatency.log.Codec.BOOLEAN;
import static io.llmlatency.log.Codec.COUNT;
import static io.llmlatency.log.Codec.GAPS;
import static io.llmlatency.log.Codec.MEAN;
import static io.llmlatency.log.Codec.MILLIS;
import static io.llmlatency.log.Codec.ROUNDED;
import static io.llmlatency.log.Codec.SMALL_COUNT;
import static io.llmlatency.log.Codec.TEXT;
import static io.llmlatency.log.Codec.TIME;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Flag;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Split;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Endpoints;
import io.llmlatency.internal.text.Formats;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The one table by which a line of the log is written and read. */
final class LogFields {
  private static final Codec<Integer> VERSION =
      new Codec<>(LogFields::readVersion, SMALL_COUNT.writer());
  private static final Codec<Outcome> OUTCOME = Codec.oneOf(Outcome.class);
  private static final Map<String, GuardDecision> GUARD_DECISIONS =
      Codec.byName(GuardDecision.class);

  private static final Codec<ClientTimeouts> TIMEOUTS =
      new Fields<ClientTimeouts, ClientTimeouts.Builder>()
          .add("connect_ms", MILLIS, ClientTimeouts::connect, ClientTimeouts.Builder::connect)
          .add("idle_ms", MILLIS, ClientTimeouts::idle, ClientTimeouts.Builder::idle)
          .add("total_ms", MILLIS, ClientTimeouts::total, ClientTimeouts.Builder::total)
          .add("headers_ms", MILLIS, ClientTimeouts::headers, ClientTimeouts.Builder::headers)
          .add("deadline_ms", MILLIS, ClientTimeouts::deadline, ClientTimeouts.Builder::deadline)
          .add(
              "idle_deadline_ms",
              MILLIS,
              ClientTimeouts::idleDeadline,
              ClientTimeouts.Builder::idleDeadline)
          .add(
              "max_attempts",
              SMALL_COUNT,
              ClientTimeouts::maxAttempts,
              ClientTimeouts.Builder::maxAttempts)
          .asObject(ClientTimeouts::builder, ClientTimeouts.Builder::build);

  private static final Codec<ServerTimings> REPORTED =
      new Fields<ServerTimings, ServerTimings.Builder>()
          .add("queue_ms", MILLIS, ServerTimings::queue, ServerTimings.Builder::queue)
          .add(
              "router_queue_ms",
              MILLIS,
              ServerTimings::routerQueue,
              ServerTimings.Builder::routerQueue)
          .add("prefill_ms", MILLIS, ServerTimings::prefill, ServerTimings.Builder::prefill)
          .add("decode_ms", MILLIS, ServerTimings::decode, ServerTimings.Builder::decode)
          .add("load_ms", MILLIS, ServerTimings::load, ServerTimings.Builder::load)
          .add("total_ms", MILLIS, ServerTimings::total, ServerTimings.Builder::total)
          .add(
              "headers_ms",
              MILLIS,
              ServerTimings::untilHeaders,
              ServerTimings.Builder::untilHeaders)
          .asObject(ServerTimings::builder, ServerTimings.Builder::build);

  private static final Codec<ServerLoad> SERVER_LOAD =
      new Fields<ServerLoad, ServerLoad.Builder>()
          .add("running", MEAN, ServerLoad::running, ServerLoad.Builder::running)
          .add("waiting", MEAN, ServerLoad::waiting, ServerLoad.Builder::waiting)
          .add("prompt_tokens", ROUNDED, ServerLoad::promptTokens, ServerLoad.Builder::promptTokens)
          .add("output_tokens", ROUNDED, ServerLoad::outputTokens, ServerLoad.Builder::outputTokens)
          .unless(
              1L,
              "replicas",
              COUNT,
              ServerLoad::replicas,
              (load, count) -> load.replicas(Math.max(1, count)))
          .add(
              "ms_per_prompt_token",
              MEAN,
              ServerLoad::millisPerPromptToken,
              ServerLoad.Builder::millisPerPromptToken)
          .add(
              "ms_per_output_token",
              MEAN,
              ServerLoad::millisPerOutputToken,
              ServerLoad.Builder::millisPerOutputToken)
          .add("queue_ms", MEAN, ServerLoad::queueMillis, ServerLoad.Builder::queueMillis)
          .asObject(ServerLoad::builder, ServerLoad.Builder::build);

  private static final Fields<TurnRecord, LineDraft.Turn> TURN_FIELDS =
      new Fields<TurnRecord, LineDraft.Turn>()
          .always("name", TEXT, TurnRecord::name, (turn, it) -> turn.name = it)
          .always("started_at", TIME, TurnRecord::startedAt, (turn, it) -> turn.startedAt = it)
          .always("first_call_ms", MILLIS, TurnRecord::firstCall, (turn, it) -> turn.firstCall = it)
          .add(
              "first_answer_ms",
              MILLIS,
              TurnRecord::firstAnswer,
              (turn, it) -> turn.firstAnswer = it)
          .always("end_ms", MILLIS, TurnRecord::duration, (turn, it) -> turn.end = it)
          .always("outcome", OUTCOME, TurnRecord::outcome, (turn, it) -> turn.outcome = it)
          .always("calls", SMALL_COUNT, TurnRecord::calls, (turn, it) -> turn.calls = it)
          .always(
              "parts_ms",
              Codec.millisOf(TurnPart.class),
              TurnRecord::parts,
              (turn, it) -> turn.parts = it);

  private static final Codec<TurnRecord> TURN =
      new Codec<>(
          values -> {
            LineDraft.Turn turn = new LineDraft.Turn();
            TURN_FIELDS.read(values, turn);
            return turn.build();
          },
          TURN_FIELDS::write);

  private static final Fields<CallRequest, CallRequest.Builder> REQUEST =
      new Fields<CallRequest, CallRequest.Builder>()
          .add("id", TEXT, CallRequest::id, CallRequest.Builder::id)
          .add("trace_id", TEXT, CallRequest::traceId, CallRequest.Builder::traceId)
          .unless(
              true,
              "trace_sampled",
              BOOLEAN,
              CallRequest::traceSampled,
              CallRequest.Builder::traceSampled)
          .add("turn_id", TEXT, CallRequest::turnId, CallRequest.Builder::turnId)
          .add(
              "endpoint",
              TEXT,
              CallRequest::endpoint,
              (request, it) -> request.endpoint(Endpoints.withoutUrl(it)))
          .add("provider", TEXT, CallRequest::provider, CallRequest.Builder::provider)
          .always("operation", TEXT, CallRequest::operation, CallRequest.Builder::operation)
          .add("model", TEXT, CallRequest::model, CallRequest.Builder::model)
          .always("scenario", TEXT, CallRequest::scenario, CallRequest.Builder::scenario)
          .always("streamed", BOOLEAN, CallRequest::streamed, CallRequest.Builder::streamed)
          .add("max_tokens", COUNT, CallRequest::maxTokens, CallRequest.Builder::maxTokens)
          .add("request_bytes", COUNT, CallRequest::bytes, CallRequest.Builder::bytes)
          .add("prompt_tokens", COUNT, CallRequest::promptTokens, CallRequest.Builder::promptTokens)
          .unless(
              false,
              "asks_for_reasoning",
              BOOLEAN,
              CallRequest::asksForReasoning,
              CallRequest.Builder::asksForReasoning)
          .always("attempt", SMALL_COUNT, CallRequest::attempt, CallRequest.Builder::attempt)
          .add(
              "in_flight_at_start",
              SMALL_COUNT,
              CallRequest::inFlightAtStart,
              CallRequest.Builder::inFlightAtStart)
          .unless(
              ClientTimeouts.UNKNOWN,
              "client_timeouts",
              TIMEOUTS,
              CallRequest::timeouts,
              CallRequest.Builder::timeouts)
          .add(
              "guard",
              TEXT,
              request -> request.guardDecision().map(Formats::label),
              (request, it) -> request.guardDecision(GUARD_DECISIONS.get(it)));

  private static final Fields<Timeline, Timeline.Builder> TIMELINE =
      new Fields<Timeline, Timeline.Builder>()
          .add("client_ms", MILLIS, Timeline::attemptStart, Timeline.Builder::attemptStart)
          .add("dns_ms", MILLIS, Timeline::dns, Timeline.Builder::dns)
          .add("connect_ms", MILLIS, Timeline::connect, Timeline.Builder::connect)
          .add("tls_ms", MILLIS, Timeline::tls, Timeline.Builder::tls)
          .add("rtt_ms", MILLIS, Timeline::handshake, Timeline.Builder::handshake)
          .add("sent_ms", MILLIS, Timeline::sent, Timeline.Builder::sent)
          .add("headers_ms", MILLIS, Timeline::headers, Timeline.Builder::headers)
          .add(
              "generation_start_ms",
              MILLIS,
              Timeline::generationStart,
              Timeline.Builder::generationStart)
          .add("first_token_ms", MILLIS, Timeline::firstToken, Timeline.Builder::firstToken)
          .add("first_answer_ms", MILLIS, Timeline::firstAnswer, Timeline.Builder::firstAnswer)
          .add("tenth_token_ms", MILLIS, Timeline::tenthToken, Timeline.Builder::tenthToken)
          .add("last_token_ms", MILLIS, Timeline::lastToken, Timeline.Builder::lastToken)
          .add("recorded_ms", MILLIS, Timeline::recorded, Timeline.Builder::recorded)
          .add(
              "longest_silence_ms",
              MILLIS,
              Timeline::longestSilence,
              Timeline.Builder::longestSilence)
          .add(
              "timed_out_attempt_ms",
              MILLIS,
              Timeline::timedOutAttempt,
              Timeline.Builder::timedOutAttempt)
          .unless(
              Duration.ZERO,
              "unread_before_first_token_ms",
              MILLIS,
              Timeline::consumerDelayBeforeFirstToken,
              Timeline.Builder::consumerDelayBeforeFirstToken)
          .unless(
              Duration.ZERO,
              "unread_after_first_token_ms",
              MILLIS,
              Timeline::consumerDelayAfterFirstToken,
              Timeline.Builder::consumerDelayAfterFirstToken);

  private static final Fields<Usage, Usage.Builder> USAGE =
      new Fields<Usage, Usage.Builder>()
          .add("input_tokens", COUNT, Usage::inputTokens, Usage.Builder::inputTokens)
          .add("cached_tokens", COUNT, Usage::cachedTokens, Usage.Builder::cachedTokens)
          .add(
              "cache_write_tokens", COUNT, Usage::cacheWriteTokens, Usage.Builder::cacheWriteTokens)
          .add("output_tokens", COUNT, Usage::outputTokens, Usage.Builder::outputTokens)
          .add("reasoning_tokens", COUNT, Usage::reasoningTokens, Usage.Builder::reasoningTokens);

  private static final Fields<Reply, Reply.Builder> REPLY =
      new Fields<Reply, Reply.Builder>()
          .add("http_status", SMALL_COUNT, Reply::httpStatus, Reply.Builder::httpStatus)
          .add("error_type", TEXT, Reply::errorType, Reply.Builder::errorType)
          .add("response_id", TEXT, Reply::id, Reply.Builder::id)
          .add("response_model", TEXT, Reply::model, Reply.Builder::model)
          .add("service_tier", TEXT, Reply::serviceTier, Reply.Builder::serviceTier)
          .add("upstream", TEXT, Reply::upstream, Reply.Builder::upstream)
          .add("finish_reason", TEXT, Reply::finishReason, Reply.Builder::finishReason)
          .add("output_chunks", COUNT, Reply::outputChunks, Reply.Builder::outputChunks)
          .unless(
              0L, "reasoning_chunks", COUNT, Reply::reasoningChunks, Reply.Builder::reasoningChunks)
          .add(
              "first_output_tokens",
              COUNT,
              Reply::firstOutputTokens,
              Reply.Builder::firstOutputTokens)
          .unless(List.of(), "gaps_ms", GAPS, Reply::gaps, Reply.Builder::gaps)
          .unless(
              ServerTimings.NONE, "reported", REPORTED, Reply::reported, Reply.Builder::reported)
          .add("server_load", SERVER_LOAD, Reply::serverLoad, Reply.Builder::serverLoad);

  private static final Fields<CallRecord, LineDraft> CALL =
      new Fields<CallRecord, LineDraft>()
          .always("v", VERSION, call -> CallLogFormat.VERSION, (line, it) -> line.version = it)
          .always(
              "started_at",
              TIME,
              call -> call.request().startedAt(),
              (line, it) -> line.startedAt = it)
          .include(REQUEST, CallRecord::request, line -> line.request)
          .include(TIMELINE, CallRecord::timeline, line -> line.timeline)
          .always("end_ms", MILLIS, call -> call.timeline().end(), (line, it) -> line.end = it)
          .always("outcome", OUTCOME, CallRecord::outcome, (line, it) -> line.outcome = it)
          .include(USAGE, call -> call.reply().usage(), line -> line.usage)
          .include(REPLY, CallRecord::reply, line -> line.reply)
          .unless(
              Set.of(),
              "flags",
              Codec.anyOf(Flag.class),
              CallRecord::flags,
              (line, it) -> line.flags = it)
          .derived("tpot_ms", MILLIS, CallRecord::timePerOutputToken)
          .derived("slowdown_ms", MILLIS, CallRecord::slowdown)
          .derived("unloaded_ms", MILLIS, CallRecord::unloadedTime)
          .derived("work_or_load_ms", MILLIS, CallRecord::workOrLoad)
          .derived("round_trip_ms", MILLIS, CallRecord::roundTrip)
          .derived("round_trip_source", TEXT, LogFields::roundTripSource)
          .derived("split", Codec.oneOf(Split.class), call -> Optional.of(call.split()))
          .derived("unsplit_reason", Codec.oneOf(UnsplitReason.class), CallRecord::unsplitReason)
          .derived("phases_ms", Codec.millisOf(Phase.class), call -> Optional.of(call.phases()));

  static final Fields<Line, LineDraft> LINE =
      new Fields<Line, LineDraft>()
          .include(CALL, Line::call, line -> line)
          .add("turn", TURN, Line::turn, (line, it) -> line.turn = it);

  /** A call, and the turn that ended with it. */
  record Line(CallRecord call, Optional<TurnRecord> turn) {}

  private LogFields() {}

  private static int readVersion(ValueReader values) throws IOException {
    long version = values.count();
    if (version != CallLogFormat.VERSION) {
      throw new ValueReader.InvalidCall(
          "format version " + version + " is unknown; this release reads " + CallLogFormat.VERSION);
    }
    return CallLogFormat.VERSION;
  }

  private static Optional<String> roundTripSource(CallRecord call) {
    return call.roundTrip()
        .map(time -> call.timeline().handshake().isPresent() ? "handshake" : "server_timing");
  }
}
