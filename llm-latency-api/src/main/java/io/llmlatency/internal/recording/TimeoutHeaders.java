package io.llmlatency.internal.recording;

import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.http.OutgoingRequest;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The headers with which SDKs state their timeouts. A malformed value is ignored. */
final class TimeoutHeaders {
  private static final Duration LONGEST = Duration.ofDays(365);
  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}(\\.\\d{1,9})?");
  private static final Pattern GRPC = Pattern.compile("\\d{1,8}[HMSmun]");

  private TimeoutHeaders() {}

  /** Returns the adapter's timeouts, with those that it does not know taken from the headers. */
  static ClientTimeouts timeoutsOf(OutgoingRequest request) {
    ClientTimeouts known = request.timeouts();
    return ClientTimeouts.builder()
        .connect(normalized(known.connect().orElse(null)))
        .headers(normalized(known.headers().orElse(null)))
        .idle(
            normalized(known.idle().orElseGet(() -> seconds(request, "X-Stainless-Read-Timeout"))))
        .total(normalized(known.total().orElseGet(() -> seconds(request, "X-Stainless-Timeout"))))
        .deadline(normalized(known.deadline().orElseGet(() -> shortestDeadline(request))))
        .idleDeadline(normalized(known.idleDeadline().orElseGet(() -> liteLlm(request))))
        .maxAttempts(known.maxAttempts().orElseGet(() -> AttemptHeaders.maxAttempts(request)))
        .build();
  }

  /** A limit of years, such as {@code Long.MAX_VALUE} of some unit, is a way to say "none". */
  private static @Nullable Duration normalized(@Nullable Duration limit) {
    if (limit == null || limit.isNegative()) {
      return null;
    }
    return limit.compareTo(LONGEST) > 0 ? ClientTimeouts.OFF : Durations.ofNanos(limit.toNanos());
  }

  private static @Nullable Duration shortestDeadline(OutgoingRequest request) {
    return shorter(
        seconds(request, "X-Server-Timeout"),
        shorter(
            number(request.header("X-Envoy-Upstream-Rq-Timeout-Ms"), 1),
            grpc(request.header("grpc-timeout"))));
  }

  /**
   * LiteLLM applies its timeout to each read. Where streams have one of their own, the headers do
   * not show which of the two holds.
   */
  private static @Nullable Duration liteLlm(OutgoingRequest request) {
    return request.header("X-LiteLLM-Stream-Timeout") == null
        ? seconds(request, "X-LiteLLM-Timeout")
        : null;
  }

  private static @Nullable Duration shorter(@Nullable Duration a, @Nullable Duration b) {
    return a == null ? b : b == null ? a : Durations.min(a, b);
  }

  private static @Nullable Duration seconds(OutgoingRequest request, String header) {
    return number(request.header(header), 1_000);
  }

  private static @Nullable Duration grpc(@Nullable String value) {
    if (value == null || !GRPC.matcher(value).matches()) {
      return null;
    }
    int last = value.length() - 1;
    double unitMillis =
        switch (value.charAt(last)) {
          case 'H' -> 3_600_000;
          case 'M' -> 60_000;
          case 'S' -> 1_000;
          case 'm' -> 1;
          case 'u' -> 1e-3;
          default -> 1e-6;
        };
    return number(value.substring(0, last), unitMillis);
  }

  /** Zero is unknown, not off: an SDK that sends whole seconds writes it for 500 ms. */
  private static @Nullable Duration number(@Nullable String value, double unitMillis) {
    if (value == null || !NUMBER.matcher(value).matches()) {
      return null;
    }
    Duration limit = Durations.ofMillis(Double.parseDouble(value) * unitMillis);
    return limit.isZero() ? null : limit;
  }
}
