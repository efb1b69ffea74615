/**
 * Records LLM calls and splits their time into phases. Start at the package {@link io.llmlatency}.
 */
module io.llmlatency {
  requires com.fasterxml.jackson.core;
  requires HdrHistogram;
  requires java.net.http;
  requires static auto.value.annotations;
  requires static org.jspecify;

  exports io.llmlatency;
  exports io.llmlatency.alert;
  exports io.llmlatency.call;
  exports io.llmlatency.diagnosis;
  exports io.llmlatency.floor;
  exports io.llmlatency.guard;
  exports io.llmlatency.http;
  exports io.llmlatency.log;
  exports io.llmlatency.objective;
  exports io.llmlatency.report;
  exports io.llmlatency.stats;
  exports io.llmlatency.timeout;
  exports io.llmlatency.trace;
  exports io.llmlatency.wire;
  exports io.llmlatency.internal.metrics to
      io.llmlatency.otel,
      io.llmlatency.micrometer;
  exports io.llmlatency.internal.text to
      io.llmlatency.otel,
      io.llmlatency.micrometer,
      io.llmlatency.boot;
}
