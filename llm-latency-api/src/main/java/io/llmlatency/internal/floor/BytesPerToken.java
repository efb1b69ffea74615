package io.llmlatency.internal.floor;

/** How many bytes of a request make a token, by the calls that have both counts. Thread-safe. */
final class BytesPerToken {
  /** Beyond these a request is not text: it holds an image, or names a file. */
  private static final double LEAST = 1;

  private static final double MOST = 10;
  private static final int LARGEST_ENVELOPE = 4_096;
  private static final double DECAY = 0.99;

  // Sums, so that long prompts count for more than short ones, which are mostly envelope.
  private double bytes;
  private double tokens = 1;

  BytesPerToken(double initial) {
    this.bytes = initial;
  }

  /** Whether a request is no larger than its tokens and their envelope explain. */
  static boolean isText(long requestBytes, long promptTokens) {
    return requestBytes <= MOST * promptTokens + LARGEST_ENVELOPE;
  }

  synchronized void add(long requestBytes, long promptTokens) {
    if (requestBytes >= LEAST * promptTokens && requestBytes <= MOST * promptTokens) {
      bytes = DECAY * bytes + requestBytes;
      tokens = DECAY * tokens + promptTokens;
    }
  }

  synchronized double get() {
    return bytes / tokens;
  }
}
