package io.llmlatency.internal.polling;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a server may publish, and the series under which each known server does. */
enum Quantity {
  RUNNING(
      "vllm:num_requests_running",
      "sglang:num_running_reqs",
      "llamacpp:requests_processing",
      "tgi_batch_current_size",
      "trtllm_num_requests_running",
      "num_requests_running"),
  WAITING(
      "vllm:num_requests_waiting",
      "sglang:num_queue_reqs",
      "llamacpp:requests_deferred",
      "tgi_queue_size",
      "trtllm_num_requests_waiting",
      "num_requests_waiting"),
  /** How many engines publish {@link #RUNNING}. */
  REPLICAS,
  PROMPT_TOKENS("vllm:prompt_tokens_total", "llamacpp:prompt_tokens_total"),
  PREFILL_SECONDS("vllm:request_prefill_time_seconds_sum", "llamacpp:prompt_seconds_total"),
  /** Counted as they are made. */
  OUTPUT_TOKENS("vllm:generation_tokens_total"),
  /** Counted when their call ends, and so of use only beside the time that they took. */
  FINISHED_TOKENS("llamacpp:tokens_predicted_total"),
  FINISHED_SECONDS("llamacpp:tokens_predicted_seconds_total"),
  QUEUE_SECONDS(
      "vllm:request_queue_time_seconds_sum",
      "sglang:queue_time_seconds_sum",
      "tgi_request_queue_duration_sum",
      "trtllm_request_queue_time_seconds_sum"),
  QUEUED_CALLS(
      "vllm:request_queue_time_seconds_count",
      "sglang:queue_time_seconds_count",
      "tgi_request_queue_duration_count",
      "trtllm_request_queue_time_seconds_count");

  private static final Map<String, Quantity> BY_SERIES = new HashMap<>();

  static {
    for (Quantity quantity : values()) {
      quantity.series.forEach(name -> BY_SERIES.put(name, quantity));
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> series;

  Quantity(String... series) {
    this.series = List.of(series);
  }

  /** Some exporters write an underscore for the colon. */
  static @Nullable Quantity of(String series) {
    return BY_SERIES.getOrDefault(
        series,
        BY_SERIES.get(
            series
                .replace("vllm_", "vllm:")
                .replace("sglang_", "sglang:")
                .replace("llamacpp_", "llamacpp:")));
  }

  boolean isCounter() {
    return compareTo(REPLICAS) > 0;
  }
}
