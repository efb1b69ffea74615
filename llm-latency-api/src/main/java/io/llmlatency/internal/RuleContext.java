package io.llmlatency.internal;

import io.llmlatency.call.ListenerContext;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A rule's clock and the runner of its callbacks. They are those of its {@code LlmLatency} once it
 * is attached to one; a rule may also be fed calls directly. Thread-safe.
 */
public final class RuleContext implements InstantSource {
  private final @Nullable InstantSource ownClock;
  private final Faults faultsWhileDetached = new Faults();
  private volatile @Nullable ListenerContext attached;

  /** Creates a context. A clock that is given here takes precedence. */
  public RuleContext(@Nullable InstantSource ownClock) {
    this.ownClock = ownClock;
  }

  public void attach(ListenerContext context) {
    attached = context;
  }

  @Override
  public Instant instant() {
    if (ownClock != null) {
      return ownClock.instant();
    }
    ListenerContext context = attached;
    return context == null ? Instant.now() : context.clock().instant();
  }

  /** See {@link ListenerContext#runCallbacks}. */
  public <T> void runCallbacks(List<T> callbacks, Consumer<T> action) {
    ListenerContext context = attached;
    if (context == null) {
      faultsWhileDetached.forEach(callbacks, action);
    } else {
      context.runCallbacks(callbacks, action);
    }
  }
}
