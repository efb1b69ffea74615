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
  private static final Pattern WHOLE_WAIT =
      Pattern.compile(
          "(?:^|,)\\s*+(?:total|gfet4t7)\\s*+(?:;[^,]*?)??;\\s*+dur\\s*+=\\s*+\"?([\\d.]+)");

  private static final String FIREWORKS_FIRST_TOKEN = "fireworks-server-time-to-first-token";
  private static final int MAX_HEADER_LENGTH = 4_096;

  private HeaderTimings() {}

  /** Returns what the headers say. A stream's headers are sent before its answer is generated. */
  public static ServerTimings read(Function<String, @Nullable String> headers, boolean stream) {
    ServerTimings.Builder timings = ServerTimings.builder().untilHeaders(longestWait(headers));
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

  /**
   * Returns the longest time that any hop reports: the outermost one's, which covers the others.
   */
  private static @Nullable Duration longestWait(Function<String, @Nullable String> headers) {
    Duration longest =
        number(headers.apply("fireworks-server-processing-time"))
            .or(number(headers.apply(FIREWORKS_FIRST_TOKEN)))
            .duration(SECONDS);
    for (String name : MILLIS_UNTIL_HEADERS) {
      longest = longer(longest, headers.apply(name));
    }
    String serverTiming = headers.apply("Server-Timing");
    if (serverTiming != null && serverTiming.length() <= MAX_HEADER_LENGTH) {
      for (Matcher metric = WHOLE_WAIT.matcher(serverTiming); metric.find(); ) {
        longest = longer(longest, metric.group(1));
      }
    }
    return longest;
  }

  private static @Nullable Duration longer(@Nullable Duration known, @Nullable String millis) {
    Duration other = number(millis).duration(MILLIS);
    return known == null ? other : other == null ? known : Durations.max(known, other);
  }

  /** Returns a header's value as a number, under the rules for numbers in a body. */
  static Json number(@Nullable String header) {
    return header == null ? JsonReader.absent() : JsonReader.parse(header);
  }
}
