package io.llmlatency.internal.recording;

import io.llmlatency.http.OutgoingRequest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The headers with which SDKs number their retries. */
final class AttemptHeaders {
  private static final Pattern STAINLESS_RETRIES = Pattern.compile("^(\\d{1,4})$");
  private static final Pattern AWS_ATTEMPT = Pattern.compile("\\battempt=(\\d{1,4})\\b");
  private static final Pattern AWS_MAX = Pattern.compile("\\bmax=(\\d{1,4})\\b");

  private AttemptHeaders() {}

  /** Returns the attempt's number, from 1. */
  static int number(OutgoingRequest request) {
    return Math.max(
        1 + find(STAINLESS_RETRIES, request.header("X-Stainless-Retry-Count")),
        find(AWS_ATTEMPT, request.header("amz-sdk-request")));
  }

  /** Returns how many attempts the SDK will make at most, if it says. */
  static @Nullable Integer maxAttempts(OutgoingRequest request) {
    int maxAttempts = find(AWS_MAX, request.header("amz-sdk-request"));
    return maxAttempts == 0 ? null : maxAttempts;
  }

  private static int find(Pattern number, @Nullable String header) {
    if (header == null || header.equals("0")) { // Nearly every request is a first attempt.
      return 0;
    }
    Matcher matcher = number.matcher(header);
    return matcher.find() ? Integer.parseInt(matcher.group(1)) : 0;
  }
}
