package io.llmlatency.internal.recording;

import io.llmlatency.call.Outcome;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * How an attempt ended.
 *
 * @param errorType a code or a class name, never a message: those may quote the prompt
 */
record Ending(Outcome outcome, @Nullable String errorType) {
  static final Ending OK = new Ending(Outcome.OK, null);
  static final Ending STREAM_ERROR = error("stream_error");
  static final Ending EMPTY = error("empty_response");
  static final Ending TRUNCATED = new Ending(Outcome.TRUNCATED, "truncated");
  static final Ending CANCELLED = new Ending(Outcome.CANCELLED, null);
  static final Ending ABANDONED = new Ending(Outcome.ABANDONED, null);

  private static final int MAX_CAUSES = 8;
  private static final Set<String> OKIO_TIMEOUTS = Set.of("timeout", "deadline reached");

  static Ending error(String type) {
    return new Ending(Outcome.ERROR, type);
  }

  static Ending of(Throwable failure) {
    Throwable cause = failure;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (isTimeout(cause)) {
        return new Ending(Outcome.TIMEOUT, cause.getClass().getName());
      } else if (isCancellation(cause)) {
        return CANCELLED;
      }
    }
    return error(failure.getClass().getName());
  }

  static boolean isFailureToConnect(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(
            cause ->
                cause instanceof ConnectException
                    || cause instanceof NoRouteToHostException
                    || cause instanceof UnknownHostException
                    || cause instanceof SSLHandshakeException
                    || cause.getClass().getName().endsWith("ConnectTimeoutException"));
  }

  /** Clients' timeout exceptions share no supertype, so they are recognised by name. */
  private static boolean isTimeout(Throwable failure) {
    return failure.getClass().getName().endsWith("TimeoutException")
        || (failure instanceof InterruptedIOException
            && OKIO_TIMEOUTS.contains(String.valueOf(failure.getMessage())));
  }

  private static boolean isCancellation(Throwable failure) {
    return failure instanceof CancellationException
        || failure instanceof InterruptedException
        || failure.getClass() == InterruptedIOException.class;
  }

  /** Whether the caller ended the attempt, as opposed to the server or the network. */
  boolean isByCaller() {
    return outcome == Outcome.CANCELLED || outcome == Outcome.ABANDONED;
  }
}
