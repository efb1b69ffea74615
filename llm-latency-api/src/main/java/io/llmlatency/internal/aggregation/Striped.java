package io.llmlatency.internal.aggregation;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Mutable state kept in several copies, so that a writer seldom waits. As in {@code LongAdder}, a
 * thread moves to another copy only when it finds its own busy: without contention there is one.
 */
public final class Striped<T> {
  private static final int STRIPES =
      Math.max(2, Math.min(8, Runtime.getRuntime().availableProcessors()));

  /** The stripe that each thread tries first. Races and collisions cost only another try. */
  private static final int[] PREFERRED = new int[1_024];

  private final AtomicReferenceArray<Stripe<T>> stripes = new AtomicReferenceArray<>(STRIPES);
  private final Supplier<T> factory;

  private record Stripe<T>(ReentrantLock lock, T state) {}

  public Striped(Supplier<T> factory) {
    this.factory = factory;
  }

  /** Runs an action on one of the copies, under its lock. */
  public void update(Consumer<T> action) {
    use(lockAny(), action);
  }

  /** Runs an action on every copy in turn. */
  public void forEach(Consumer<T> action) {
    for (int i = 0; i < STRIPES; i++) {
      Stripe<T> stripe = stripes.get(i);
      if (stripe != null) {
        stripe.lock().lock();
        use(stripe, action);
      }
    }
  }

  /** Reads every copy in turn. */
  public <R> Stream<R> map(Function<T, R> read) {
    Stream.Builder<R> values = Stream.builder();
    forEach(state -> values.add(read.apply(state)));
    return values.build();
  }

  private Stripe<T> lockAny() {
    int thread = (int) (Thread.currentThread().getId() % PREFERRED.length);
    int preferred = PREFERRED[thread];
    for (int tries = 0; tries < STRIPES; tries++) {
      int index = (preferred + tries) % STRIPES;
      Stripe<T> stripe = stripe(index);
      if (stripe.lock().tryLock()) {
        if (index != preferred) {
          PREFERRED[thread] = index;
        }
        return stripe;
      }
    }
    Stripe<T> stripe = stripe(preferred);
    stripe.lock().lock();
    return stripe;
  }

  private Stripe<T> stripe(int index) {
    if (stripes.get(index) == null) {
      stripes.compareAndSet(index, null, new Stripe<>(new ReentrantLock(), factory.get()));
    }
    return stripes.get(index);
  }

  private static <T> void use(Stripe<T> locked, Consumer<T> action) {
    try {
      action.accept(locked.state());
    } finally {
      locked.lock().unlock();
    }
  }
}
