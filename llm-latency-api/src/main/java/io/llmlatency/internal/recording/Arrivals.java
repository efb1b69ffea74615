package io.llmlatency.internal.recording;

import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * When the pieces of a reply arrived, in nanoseconds since the call's start. Only {@link
 * #consumerReady} may be called without the attempt's lock.
 *
 * <p>A client learns of a piece only when the caller reads it. If the caller was away and its next
 * read returns at once, the piece may have lain there for all that time: that is consumer delay.
 */
final class Arrivals {
  private static final long NONE = -1;
  private static final long INSTANT_READ_NANOS = 1_000_000;
  private static final long NOTICEABLE_NANOS = 50_000_000;

  private final AtomicLong readySince = new AtomicLong(NONE);
  private @Nullable GapCounter gaps;
  private long expectedSince = NONE;
  private long lastArrival = NONE;
  private boolean pulled;
  private boolean begun;
  private long longestSilence = NONE;
  private long delayBeforeFirstToken;
  private long delayAfterFirstToken;
  private long delaySinceLastToken;

  private long chunks;
  private long reasoningChunks;
  private long generationStart = NONE;
  private long firstToken = NONE;
  private long firstAnswer = NONE;
  private long tenthToken = NONE;
  private long lastToken = NONE;

  /** Starts the wait for the first piece. */
  void expect(long now) {
    expectedSince = now;
    lastArrival = now;
  }

  void consumerReady(long now) {
    if (readySince.get() == NONE) {
      readySince.lazySet(now);
    }
  }

  void arrived(long now) {
    long ready = readySince.get();
    if (lastArrival != NONE) {
      long away = ready == NONE ? 0 : Math.max(0, ready - lastArrival);
      long waited = now - lastArrival - away;
      boolean layUnread = waited < Math.min(away, Math.max(INSTANT_READ_NANOS, away / 20));
      longestSilence = Math.max(longestSilence, layUnread ? waited : away + waited);
      if (layUnread) {
        delaySinceLastToken += away;
      } else if (chunks == 0 && waited >= INSTANT_READ_NANOS) {
        delaySinceLastToken = 0; // The caller has caught up before anything that counts.
      }
    }
    begun = true;
    pulled |= ready != NONE;
    lastArrival = Math.max(lastArrival, now);
    readySince.lazySet(NONE);
  }

  /** Notes that the latest piece held a chunk of output. */
  void output(boolean answer) {
    if (chunks == 0) {
      firstToken = lastArrival;
    } else {
      if (gaps == null) {
        gaps = new GapCounter();
      }
      gaps.record(lastArrival - lastToken);
    }
    settleDelay();
    lastToken = lastArrival;
    if (++chunks == 10) {
      tenthToken = lastArrival;
    }
    if (!answer) {
      reasoningChunks++;
    } else if (firstAnswer == NONE) {
      firstAnswer = lastArrival;
    }
  }

  void generationStarted() {
    if (generationStart == NONE) {
      generationStart = lastArrival;
    }
  }

  void allWasReasoning() {
    reasoningChunks = chunks;
    firstAnswer = NONE;
  }

  /** Notes an end that was no arrival, such as a close or a timeout. */
  void interrupted(long now) {
    if (pulled) {
      consumerReady(now);
    }
    arrived(now);
  }

  long lastActivity() {
    return Math.max(0, lastArrival);
  }

  boolean hasOutput() {
    return chunks > 0;
  }

  /** Whether output may be lying unread, as the caller has not come back since the last piece. */
  boolean isUnattended(long now) {
    return readySince.get() == NONE && begun && now - lastArrival >= NOTICEABLE_NANOS;
  }

  /** Returns the wait for the first token, so far or in all, without the caller's own delay. */
  long waited(long now) {
    long until = chunks == 0 ? now : firstToken - delayBeforeFirstToken;
    return expectedSince == NONE ? 0 : Math.max(0, until - expectedSince);
  }

  /** Writes what was seen. A whole answer has no token times. */
  void describe(boolean streamed, Timeline.Builder timeline, Reply.Builder reply) {
    if (delaySinceLastToken >= NOTICEABLE_NANOS) {
      settleDelay();
    }
    timeline
        .longestSilence(moment(longestSilence))
        .consumerDelayBeforeFirstToken(Durations.ofNanos(delayBeforeFirstToken))
        .consumerDelayAfterFirstToken(Durations.ofNanos(delayAfterFirstToken));
    if (streamed) {
      timeline
          .generationStart(moment(generationStart))
          .firstToken(moment(firstToken))
          .firstAnswer(moment(firstAnswer))
          .tenthToken(moment(tenthToken))
          .lastToken(moment(lastToken));
      reply
          .outputChunks(chunks)
          .reasoningChunks(reasoningChunks)
          .gaps(gaps == null ? List.of() : gaps.toGaps());
    }
  }

  private void settleDelay() {
    if (chunks == 0) {
      delayBeforeFirstToken += delaySinceLastToken;
    } else {
      delayAfterFirstToken += delaySinceLastToken;
    }
    delaySinceLastToken = 0;
  }

  private static @Nullable Duration moment(long nanos) {
    return nanos == NONE ? null : Durations.ofNanos(nanos);
  }
}
