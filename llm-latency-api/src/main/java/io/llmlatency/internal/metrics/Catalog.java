package io.llmlatency.internal.metrics;

import static io.llmlatency.internal.metrics.Labels.ERROR_TYPE;
import static io.llmlatency.internal.metrics.Labels.FLOOR_BASIS;
import static io.llmlatency.internal.metrics.Labels.GUARD_DECISION;
import static io.llmlatency.internal.metrics.Labels.GUARD_REASON;
import static io.llmlatency.internal.metrics.Labels.MODALITY;
import static io.llmlatency.internal.metrics.Labels.OBJECTIVE;
import static io.llmlatency.internal.metrics.Labels.OPERATION;
import static io.llmlatency.internal.metrics.Labels.OUTCOME;
import static io.llmlatency.internal.metrics.Labels.PHASE;
import static io.llmlatency.internal.metrics.Labels.PROVIDER;
import static io.llmlatency.internal.metrics.Labels.REQUEST_MODEL;
import static io.llmlatency.internal.metrics.Labels.RESPONSE_MODEL;
import static io.llmlatency.internal.metrics.Labels.SCENARIO;
import static io.llmlatency.internal.metrics.Labels.SERVER_ADDRESS;
import static io.llmlatency.internal.metrics.Labels.SERVER_PORT;
import static io.llmlatency.internal.metrics.Labels.SERVICE_TIER;
import static io.llmlatency.internal.metrics.Labels.SPLIT;
import static io.llmlatency.internal.metrics.Labels.TIMEOUT_HOP;
import static io.llmlatency.internal.metrics.Labels.TIMEOUT_KIND;
import static io.llmlatency.internal.metrics.Labels.TURN_NAME;
import static io.llmlatency.internal.metrics.Labels.TURN_PART;
import static io.llmlatency.internal.metrics.Labels.UPSTREAM;

import io.llmlatency.internal.metrics.Metric.Kind;
import java.util.List;
import java.util.stream.Stream;

/** Every metric. Names follow OpenTelemetry's GenAI conventions, where those have one. */
final class Catalog {
  private static final String STANDARD = "gen_ai.client.inference.";
  private static final String OWN = "llm.latency.";

  static final Metric CALLS =
      counter(
          OWN + "calls",
          "Calls, by outcome and by how their wait was split.",
          ofCall(OUTCOME, SPLIT));
  static final Metric DURATION =
      time(STANDARD + "duration", "Duration of a call.", Buckets.DURATION, OUTCOME, ERROR_TYPE);
  static final Metric PHASES =
      time(OWN + "phase.duration", "Time in one phase of a call.", Buckets.PHASE, PHASE, SPLIT);
  static final Metric SLOWDOWN =
      time(OWN + "slowdown", "Estimated prefill and decode time beyond the floor.", Buckets.PHASE);
  static final Metric WORK =
      time(OWN + "work", "Estimated time that an idle server is known to take too.", Buckets.PHASE);
  static final Metric WORK_OR_LOAD =
      time(
          OWN + "work_or_load",
          "Time at the server that is not shown to be work or to be load.",
          Buckets.PHASE);
  static final Metric FIRST_TOKEN =
      time(STANDARD + "time_to_first_chunk", "Time to the first token.", Buckets.FIRST_TOKEN);
  static final Metric TIME_PER_TOKEN =
      time(OWN + "time_per_output_token", "A call's mean time per token.", Buckets.TOKEN_GAP);
  static final Metric GAPS =
      time(
          STANDARD + "time_per_output_chunk", "Each gap between output chunks.", Buckets.TOKEN_GAP);
  static final Metric INPUT_PER_CALL =
      tokensPerCall("input_tokens", "Input tokens of a call.", Buckets.INPUT_TOKENS);
  static final Metric OUTPUT_PER_CALL =
      tokensPerCall("output_tokens", "Output tokens of a call.", Buckets.OUTPUT_TOKENS);
  static final Metric INPUT =
      usage("input_tokens", "Input tokens, cached ones included.", MODALITY);
  static final Metric CACHE_READ =
      usage("cache_read.input_tokens", "Input tokens read from a cache.", MODALITY);
  static final Metric CACHE_WRITE =
      usage("cache_write.input_tokens", "Input tokens written to a cache.", MODALITY);
  static final Metric OUTPUT =
      usage("output_tokens", "Output tokens, reasoning included.", MODALITY);
  static final Metric REASONING =
      usage("reasoning.output_tokens", "Output tokens that were reasoning.");

  static final Metric TURN_DURATION =
      turn("duration", "Duration of a user's whole request.", Buckets.DURATION, TURN_NAME, OUTCOME);
  static final Metric TURN_FIRST_ANSWER =
      turn("time_to_first_answer", "Time to a turn's first answer.", Buckets.DURATION, TURN_NAME);
  static final Metric TURN_PARTS =
      turn("part.duration", "Time in one part of a turn.", Buckets.PHASE, TURN_NAME, TURN_PART);

  static final Metric GUARD_DECISIONS =
      counter(
          OWN + "guard.decisions",
          "Calls that a queue guard let through, diverted or refused.",
          List.of(GUARD_DECISION, GUARD_REASON, REQUEST_MODEL, SERVER_ADDRESS, SERVER_PORT));
  static final Metric OBJECTIVE_CALLS =
      counter(
          OWN + "objective.calls", "Calls that an objective judged.", List.of(OBJECTIVE, SCENARIO));
  static final Metric OBJECTIVE_GOOD =
      counter(
          OWN + "objective.good",
          "Calls within an objective's limit.",
          List.of(OBJECTIVE, SCENARIO));
  static final Metric OBJECTIVE_TARGET =
      gauge(
          "objective.target",
          "",
          "The share of calls that must be within an objective's limit.",
          List.of(OBJECTIVE, SCENARIO));
  static final Metric ALERT_ACTIVE =
      gauge(
          "alert.active",
          "",
          "Whether a phase is slower than its baseline.",
          List.of(PHASE, SCENARIO, REQUEST_MODEL, SERVER_ADDRESS, SERVER_PORT));
  static final Metric TIMEOUT_HEADROOM =
      gauge(
          "timeout.headroom",
          "s",
          "A timeout, less the P99 of what calls need of it.",
          List.of(SCENARIO, TIMEOUT_HOP, TIMEOUT_KIND));

  static final Metric FLOOR_OVERHEAD = floor("overhead", "What every call takes by the floor.");
  static final Metric FLOOR_INPUT =
      floor("time_per_input_token", "What an uncached prompt token adds by the floor.");
  static final Metric FLOOR_OUTPUT =
      floor("time_per_output_token", "What an output token takes by the floor.");
  static final Metric SERVER_RUNNING = load("running", "Calls that the server was answering.");
  static final Metric SERVER_WAITING = load("waiting", "Calls in the server's queue.");

  private Catalog() {}

  private static Metric turn(String name, String about, List<Double> buckets, String... labels) {
    return new Metric(OWN + "turn." + name, Kind.HISTOGRAM, "s", about, List.of(labels), buckets);
  }

  private static Metric floor(String name, String about) {
    return gauge(
        "floor." + name,
        "s",
        about,
        List.of(
            REQUEST_MODEL,
            SERVER_ADDRESS,
            SERVER_PORT,
            SCENARIO,
            SERVICE_TIER,
            UPSTREAM,
            FLOOR_BASIS));
  }

  private static Metric load(String name, String about) {
    return gauge(
        "server." + name, "{call}", about, List.of(REQUEST_MODEL, SERVER_ADDRESS, SERVER_PORT));
  }

  private static Metric time(String name, String about, List<Double> buckets, String... labels) {
    return new Metric(name, Kind.HISTOGRAM, "s", about, ofCall(labels), buckets);
  }

  private static Metric tokensPerCall(String name, String about, List<Double> buckets) {
    return new Metric(
        STANDARD + "operation." + name,
        Kind.HISTOGRAM,
        "{token}",
        about,
        ofCall(ERROR_TYPE),
        buckets);
  }

  private static Metric usage(String name, String about, String... labels) {
    return new Metric(
        STANDARD + "usage." + name, Kind.COUNTER, "{token}", about, ofCall(labels), List.of());
  }

  private static Metric counter(String name, String about, List<String> labels) {
    return new Metric(name, Kind.COUNTER, "{call}", about, labels, List.of());
  }

  private static Metric gauge(String name, String unit, String about, List<String> labels) {
    return new Metric(OWN + name, Kind.GAUGE, unit, about, labels, List.of());
  }

  /** Returns the labels that every metric of a call has, and these. */
  private static List<String> ofCall(String... more) {
    return Stream.concat(
            Stream.of(
                OPERATION,
                PROVIDER,
                REQUEST_MODEL,
                RESPONSE_MODEL,
                SERVER_ADDRESS,
                SERVER_PORT,
                SCENARIO),
            Stream.of(more))
        .toList();
  }
}
