package io.llmlatency.internal.formats;

import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.SECONDS;

import io.llmlatency.call.ServerTimings;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.json.JsonReader;
import io.llmlatency.wire.Json;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The timings that servers and proxies put into response headers, whatever the API. */
public final class HeaderTimings {
  /** Each spans one hop's whole wait, from the request to the response headers. */
  private static final List<String> MILLIS_UNTIL_HEADERS =
      List.of(
          "openai-processing-ms",
          "x-envoy-upstream-service-time",
          "x-amzn-bedrock-invocation-latency");

  /** The metrics of {@code Server-Timing} that span the whole wait. Others may time one step. */
  private static final Pattern WHOLE_WAIT = metric("total|gfet4t7");

  private static final Pattern ENGINE_QUEUE = metric("server_queue");
  private static final Pattern ENGINE_FIRST_TOKEN = metric("server_ttft");
  private static final Pattern ENGINE_LAST_TOKEN = metric("server_e2e");
  private static final String FIREWORKS_FIRST_TOKEN = "fireworks-server-time-to-first-token";
  private static final int MAX_HEADER_LENGTH = 4_096;

  private HeaderTimings() {}

  /** Returns what the headers say. A stream's headers are sent before its answer is generated. */
  public static ServerTimings read(Function<String, @Nullable String> headers, boolean stream) {
    Duration router = number(headers.apply("x-llm-d-flow-queue-duration-ms")).duration(MILLIS);
    Duration wait = longestWait(headers);
    // llm-d holds a request before its Envoy starts the clock. That time is not the network's.
    ServerTimings.Builder timings =
        tensorRt(headers.apply("Server-Timing"))
            .routerQueue(router)
            .untilHeaders(wait == null || router == null ? wait : wait.plus(router));
    if (headers.apply("x-inference-time") != null) { // TGI, on a whole answer.
      timings
          .queue(number(headers.apply("x-queue-time")).duration(MILLIS))
          .total(number(headers.apply("x-total-time")).duration(MILLIS));
    }
    if (!stream && headers.apply(FIREWORKS_FIRST_TOKEN) != null) {
      return ChatTimings.fireworks(name -> number(headers.apply("fireworks-" + name)))
          .updatedBy(timings.build());
    }
    return timings.build();
  }

  /** TensorRT-LLM counts each time from the call's arrival in its engine, so it gives no total. */
  static ServerTimings.Builder tensorRt(@Nullable String serverTiming) {
    Duration queue = longest(ENGINE_QUEUE, serverTiming);
    Duration firstToken = longest(ENGINE_FIRST_TOKEN, serverTiming);
    return ServerTimings.builder()
        .queue(queue)
        .prefill(between(queue, firstToken))
        .decode(between(firstToken, longest(ENGINE_LAST_TOKEN, serverTiming)));
  }

  private static @Nullable Duration between(@Nullable Duration from, @Nullable Duration to) {
    return from == null || to == null || to.compareTo(from) < 0 ? null : to.minus(from);
  }

  /**
   * Returns the longest time that any hop reports: the outermost one's, which covers the others.
   */
  private static @Nullable Duration longestWait(Function<String, @Nullable String> headers) {
    Duration longest =
        number(headers.apply("fireworks-server-processing-time"))
            .or(number(headers.apply(FIREWORKS_FIRST_TOKEN)))
            .duration(SECONDS);
    for (String name : MILLIS_UNTIL_HEADERS) {
      longest = longer(longest, number(headers.apply(name)).duration(MILLIS));
    }
    return longer(longest, longest(WHOLE_WAIT, headers.apply("Server-Timing")));
  }

  private static Pattern metric(String names) {
    return Pattern.compile(
        "(?:^|,)\\s*+(?:" + names + ")\\s*+(?:;[^,]*?)??;\\s*+dur\\s*+=\\s*+\"?([\\d.]+)");
  }

  private static @Nullable Duration longest(Pattern names, @Nullable String serverTiming) {
    Duration longest = null;
    if (serverTiming != null && serverTiming.length() <= MAX_HEADER_LENGTH) {
      for (Matcher metric = names.matcher(serverTiming); metric.find(); ) {
        longest = longer(longest, number(metric.group(1)).duration(MILLIS));
      }
    }
    return longest;
  }

  private static @Nullable Duration longer(@Nullable Duration known, @Nullable Duration other) {
    return known == null ? other : other == null ? known : Durations.max(known, other);
  }

  /** Returns a header's value as a number, under the rules for numbers in a body. */
  static Json number(@Nullable String header) {
    return header == null ? JsonReader.absent() : JsonReader.parse(header);
  }
}
