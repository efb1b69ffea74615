package io.llmlatency.timeout;

import java.time.Duration;

/**
 * How a failed call is tried again.
 *
 * @param attempts the first included
 * @param backOff all the pauses between them, added up
 */
record RetryPolicy(int attempts, Duration backOff) {
  static final RetryPolicy NONE = new RetryPolicy(1, Duration.ZERO);
}
