package io.llmlatency.boot;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code llm-latency}.
 *
 * @param enabled Whether to measure LLM calls.
 * @param turns Whether each incoming HTTP request that calls a model is measured as a whole.
 * @param objectives Latency objectives, such as "ttft.p95<1.5s".
 * @param timeouts Timeouts on a call's way that the client cannot see, outermost first, such as
 *     "user=total:30s" or "nginx".
 * @param scenariosByPromptTokens Scenarios for calls that name none, each with the least number of
 *     prompt tokens that it takes.
 * @param exclude Hosts and paths whose requests are neither measured nor guarded, such as
 *     "mail.example.com" or "/courses".
 * @param callLog File to which each call is appended as a line of JSON.
 * @param floors File in which learned floors are kept from one run to the next, and which instances
 *     may share. With "classpath:" or "file:" before it, the file must exist and is only read.
 * @param declaredFloors What an idle server takes, for each model under any name.
 * @param serverMetrics Inference servers whose own metrics are read, each under any name.
 * @param guard The queue guard, which is off unless one of its properties is set.
 */
@ConfigurationProperties(prefix = LlmLatencyProperties.PREFIX, ignoreUnknownFields = false)
record LlmLatencyProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("true") boolean turns,
    @DefaultValue List<String> objectives,
    @DefaultValue List<String> timeouts,
    @DefaultValue Map<String, Long> scenariosByPromptTokens,
    @DefaultValue List<String> exclude,
    @Nullable String callLog,
    @Nullable String floors,
    @DefaultValue Map<String, DeclaredFloor> declaredFloors,
    @DefaultValue Map<String, Server> serverMetrics,
    @Nullable Guard guard) {
  static final String PREFIX = "llm-latency";

  /**
   * The properties under {@code llm-latency.declared-floors.NAME}.
   *
   * @param endpoint Where the calls go, as host:port.
   * @param model Model that the calls ask for.
   * @param overhead What every call takes before its first token, however short its prompt.
   * @param promptTokensPerSecond Rate at which a prompt is processed.
   * @param timePerOutputToken What each further token takes.
   */
  record DeclaredFloor(
      @Nullable String endpoint,
      @Nullable String model,
      @DefaultValue("0") Duration overhead,
      @Nullable Double promptTokensPerSecond,
      @Nullable Duration timePerOutputToken) {}

  /**
   * The properties under {@code llm-latency.server-metrics.NAME}.
   *
   * @param urls Page of metrics of each replica behind one endpoint.
   * @param url The same for a single server.
   * @param endpoint Where the calls go, as host:port, if not to the first URL's host and port.
   * @param headers Headers that are sent for these pages alone.
   */
  record Server(
      @DefaultValue List<String> urls,
      @Nullable String url,
      @Nullable String endpoint,
      @DefaultValue Map<String, String> headers) {}

  /**
   * The properties under {@code llm-latency.guard}.
   *
   * @param maxWaiting Most streamed calls to one endpoint that may await their first token.
   * @param maxQueueTime Longest wait in an endpoint's queue before new calls are kept away.
   * @param hold Least time before the primary model is tried again.
   * @param fallbackModel Model on the same server that gets the calls that are kept away, in an
   *     application that has only one LLM server.
   * @param fallbackModels For each model, the one on the same server that gets its calls while they
   *     are kept away. With no fallback at all, they fail at once.
   */
  record Guard(
      @Nullable Integer maxWaiting,
      @Nullable Duration maxQueueTime,
      @Nullable Duration hold,
      @Nullable String fallbackModel,
      @DefaultValue Map<String, String> fallbackModels) {}
}
