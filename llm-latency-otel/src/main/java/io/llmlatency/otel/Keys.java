package io.llmlatency.otel;

import static io.opentelemetry.api.common.AttributeKey.booleanKey;
import static io.opentelemetry.api.common.AttributeKey.doubleKey;
import static io.opentelemetry.api.common.AttributeKey.longKey;
import static io.opentelemetry.api.common.AttributeKey.stringArrayKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;

import io.llmlatency.internal.metrics.Labels;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import java.util.List;
import java.util.Map;

/** The attributes of spans. Times are in seconds. */
final class Keys {
  static final AttributeKey<Boolean> STREAM = booleanKey("gen_ai.request.stream");
  static final AttributeKey<Long> MAX_TOKENS = longKey("gen_ai.request.max_tokens");
  static final AttributeKey<String> RESPONSE_ID = stringKey("gen_ai.response.id");
  static final AttributeKey<String> RESPONSE_MODEL = stringKey(Labels.RESPONSE_MODEL);
  static final AttributeKey<List<String>> FINISH_REASONS =
      stringArrayKey("gen_ai.response.finish_reasons");
  static final AttributeKey<Double> FIRST_CHUNK = doubleKey("gen_ai.response.time_to_first_chunk");
  static final AttributeKey<Long> INPUT_TOKENS = longKey("gen_ai.usage.input_tokens");
  static final AttributeKey<Long> OUTPUT_TOKENS = longKey("gen_ai.usage.output_tokens");
  static final AttributeKey<Long> CACHED_TOKENS = longKey("gen_ai.usage.cache_read.input_tokens");
  static final AttributeKey<Long> CACHE_WRITE_TOKENS =
      longKey("gen_ai.usage.cache_write.input_tokens");
  static final AttributeKey<Long> REASONING_TOKENS =
      longKey("gen_ai.usage.reasoning.output_tokens");
  static final AttributeKey<Long> HTTP_STATUS = longKey("http.response.status_code");
  static final AttributeKey<String> ERROR_TYPE = stringKey(Labels.ERROR_TYPE);

  static final AttributeKey<String> ID = stringKey("llm.latency.id");
  static final AttributeKey<String> OUTCOME = stringKey(Labels.OUTCOME);
  static final AttributeKey<String> SPLIT = stringKey(Labels.SPLIT);
  static final AttributeKey<String> UNSPLIT_REASON = stringKey("llm.latency.unsplit_reason");
  static final AttributeKey<List<String>> FLAGS = stringArrayKey("llm.latency.flags");
  static final AttributeKey<Long> ATTEMPT = longKey("llm.latency.attempt");
  static final AttributeKey<Double> TPOT = doubleKey("llm.latency.time_per_output_token");
  static final AttributeKey<Double> WORK_OR_LOAD = doubleKey("llm.latency.work_or_load");
  static final AttributeKey<Double> SLOWDOWN = doubleKey("llm.latency.slowdown");
  static final AttributeKey<String> GUARD_DECISION = stringKey(Labels.GUARD_DECISION);
  static final AttributeKey<Double> DNS = doubleKey("llm.latency.network.dns");
  static final AttributeKey<Double> CONNECT = doubleKey("llm.latency.network.connect");
  static final AttributeKey<Double> TLS = doubleKey("llm.latency.network.tls");
  static final AttributeKey<Double> ROUND_TRIP = doubleKey("llm.latency.network.round_trip");
  static final AttributeKey<String> ROUND_TRIP_SOURCE =
      stringKey("llm.latency.network.round_trip_source");
  static final AttributeKey<Boolean> PARTIAL = booleanKey("llm.latency.network.partial");

  private Keys() {}

  /** Converts labels, each of which is a string or a long. */
  static Attributes attributes(Map<String, Object> labels) {
    AttributesBuilder attributes = Attributes.builder();
    labels.forEach(
        (name, value) -> {
          if (value instanceof Long number) {
            attributes.put(name, number.longValue());
          } else {
            attributes.put(name, value.toString());
          }
        });
    return attributes.build();
  }
}
