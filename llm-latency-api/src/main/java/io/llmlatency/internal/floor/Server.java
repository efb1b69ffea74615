package io.llmlatency.internal.floor;

import io.llmlatency.internal.formats.Providers;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What the models at one endpoint share.
 *
 * @param lock held while a call is attributed, so that its calls have one order
 * @param lastPlace the latest call's place in that order
 * @param isHosted whether it is a known hosted provider
 */
record Server(Lock lock, AtomicLong lastPlace, RecentCalls calls, boolean isHosted) {
  static Server at(@Nullable String endpoint) {
    boolean hosted = endpoint != null && Providers.of(endpoint.replaceFirst(":\\d+$", "")) != null;
    return new Server(new ReentrantLock(), new AtomicLong(), new RecentCalls(), hosted);
  }
}
