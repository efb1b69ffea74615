package io.llmlatency.internal.recording;

import io.llmlatency.call.Output;
import io.llmlatency.call.Usage;
import org.jspecify.annotations.Nullable;

/**
 * Counts the tokens that came at once with a stream's first output, whether in one large chunk or
 * in a block of small ones. They were made while the client still waited. Not thread-safe.
 */
final class FirstOutput {
  /** A block may take several reads. It ends at a pause many times as long as it took to read. */
  private static final long LONGEST_BLOCK_NANOS = 20_000_000;

  private static final int PAUSE_RATIO = 10;

  /** One long word looks like two tokens. */
  private static final long SMALLEST_ESTIMATE = 3;

  /** Tokens average four or five bytes, so chunks that average no more than this hold one each. */
  private static final long ONE_TOKEN_BYTES = 6;

  private static final long LONG_TEXT_BYTES = 50;

  private long firstArrival;
  private long lastArrival;
  private boolean everyLengthKnown = true;

  private long chunks;
  private long bytes;
  private Usage runningUsage = Usage.NONE;
  private long reasoningChunks;
  private long reasoningBytes;

  private long firstChunks;
  private long firstBytes;
  private long firstCount;

  /**
   * Notes a chunk of output.
   *
   * @param length of its text, or 0 if that is unknown
   * @param soFar the server's latest counts
   */
  void add(long arrival, Output kind, int length, Usage soFar) {
    if (kind == Output.REASONING_SUMMARY) {
      return;
    }
    long block = lastArrival - firstArrival;
    if (chunks == 0) {
      firstArrival = arrival;
    } else if (block <= LONGEST_BLOCK_NANOS && arrival - lastArrival > PAUSE_RATIO * block) {
      firstChunks = chunks;
      firstBytes = bytes;
      firstCount = streamedTokens(runningUsage);
    }
    lastArrival = arrival;
    everyLengthKnown &= length > 0;
    chunks++;
    bytes += length;
    if (kind == Output.REASONING) {
      reasoningChunks++;
      reasoningBytes += length;
    }
    runningUsage = soFar;
  }

  void allWasReasoning() {
    reasoningChunks = chunks;
    reasoningBytes = bytes;
  }

  /** Returns the count, or null if there is no sign of more than one token. */
  @Nullable Long tokens(Usage usage) {
    boolean countRuns = firstCount > 0 && streamedTokens(runningUsage) > firstCount;
    if (countRuns) {
      return firstCount > 1 ? firstCount : null;
    }
    long streamed = streamedTokens(usage);
    long most = streamed - (chunks - firstChunks);
    long likely = isLongBeforeSingleTokens() ? most : Math.min(most, shareOf(streamed, usage));
    long estimate = Math.max(firstChunks, likely);
    return estimate >= SMALLEST_ESTIMATE ? estimate : null;
  }

  private boolean isLongBeforeSingleTokens() {
    return everyLengthKnown
        && firstBytes >= LONG_TEXT_BYTES
        && bytes - firstBytes <= ONE_TOKEN_BYTES * (chunks - firstChunks);
  }

  /** Reasoning comes first, and has a share of its own where the server counts it apart. */
  private long shareOf(long streamed, Usage usage) {
    double first = everyLengthKnown ? firstBytes : firstChunks;
    double all = everyLengthKnown ? bytes : chunks;
    long reasoningTokens = reasoningChunks > 0 ? usage.reasoningTokens().orElse(0L) : 0;
    double reasoning =
        reasoningTokens == 0 ? 0 : everyLengthKnown ? reasoningBytes : reasoningChunks;
    double ofReasoning = Math.min(first, reasoning) / Math.max(1, reasoning);
    double ofAnswer = Math.max(0, first - reasoning) / Math.max(1, all - reasoning);
    return Math.round(ofReasoning * reasoningTokens + ofAnswer * (streamed - reasoningTokens));
  }

  private long streamedTokens(Usage usage) {
    long hidden = reasoningChunks > 0 ? 0 : usage.reasoningTokens().orElse(0L);
    return usage.outputTokens().orElse(0L) - hidden;
  }
}
