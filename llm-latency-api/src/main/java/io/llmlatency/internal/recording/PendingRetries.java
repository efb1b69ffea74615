package io.llmlatency.internal.recording;

import io.llmlatency.http.OutgoingRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Failed attempts that an SDK may retry, for SDKs that number their retries but give them no common
 * id. A retry matches the failure with the same body, the previous attempt number and, for a
 * blocking call, the same thread. An asynchronous retry that fits several failures matches none.
 * Thread-safe.
 */
final class PendingRetries {
  /** SDKs wait no longer than a minute, even when a server asks them to. */
  private static final long LONGEST_BACK_OFF_NANOS = Duration.ofMinutes(2).toNanos();

  private static final int MAX_PENDING = 4_096;
  private static final long NO_THREAD = -1;

  private final Map<Key, Pending> oldestFirst = new LinkedHashMap<>();

  /** What all attempts of one SDK call have in common. */
  record Request(Server server, String path, long bodyChecksum, long thread) {

    /**
     * Returns null unless the body is known and this process numbers the retries. A gateway
     * forwards the numbers of many users on each of its threads, and their bodies may be equal.
     */
    static @Nullable Request of(
        OutgoingRequest http, RequestReader target, @Nullable RequestBodyCopy body) {
      if (body == null || http.mayBeForwarded()) {
        return null;
      }
      long thread = http.blocksCaller() ? Thread.currentThread().getId() : NO_THREAD;
      return new Request(target.server(), target.path(), body.checksum(), thread);
    }
  }

  private record Key(Request request, int attempt) {}

  /** The failures with one key. The start is null once two of them have been pending together. */
  private record Pending(@Nullable Timestamp callStart, int failures, long failedAt) {}

  synchronized void failed(Request request, int attempt, Timestamp callStart, long now) {
    Key key = new Key(request, attempt);
    Pending earlier = take(key, now);
    // A thread makes one call at a time, so its earlier failure was never retried.
    if (earlier == null || request.thread() != NO_THREAD) {
      oldestFirst.put(key, new Pending(callStart, 1, now));
    } else {
      oldestFirst.put(key, new Pending(null, earlier.failures() + 1, now));
    }
    if (oldestFirst.size() > MAX_PENDING) {
      oldestFirst.remove(oldestFirst.keySet().iterator().next());
    }
  }

  /** Returns when the call that this attempt continues began, if that is certain. */
  synchronized @Nullable Timestamp startOfCall(Request request, int attempt, long now) {
    Key key = new Key(request, attempt - 1);
    Pending pending = take(key, now);
    if (pending == null) {
      return null;
    } else if (pending.failures() > 1) {
      oldestFirst.put(key, new Pending(null, pending.failures() - 1, pending.failedAt()));
    }
    return pending.callStart();
  }

  private @Nullable Pending take(Key key, long now) {
    Pending pending = oldestFirst.remove(key);
    return pending == null || now - pending.failedAt() > LONGEST_BACK_OFF_NANOS ? null : pending;
  }
}
