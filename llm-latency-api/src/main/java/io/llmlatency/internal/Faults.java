package io.llmlatency.internal;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Keeps a fault in measuring away from the user's call: it is counted, and logged once. */
public final class Faults {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");

  private final Set<Class<?>> logged = ConcurrentHashMap.newKeySet();
  private final LongAdder count = new LongAdder();

  /** Does something with each of the user's callbacks, whatever the others throw. */
  public <T> void forEach(List<T> callbacks, Consumer<T> action) {
    for (int i = 0; i < callbacks.size(); i++) {
      T callback = callbacks.get(i);
      try {
        action.accept(callback);
      } catch (Throwable fault) {
        reportWhole(callback, fault);
      }
    }
  }

  /** Closes something of the user's, whatever it throws. */
  public void close(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Throwable fault) {
      reportWhole(resource, fault);
    }
  }

  /**
   * Notes that something which may have seen a prompt or an answer threw. Messages are left out,
   * since a parser's quotes its input.
   */
  public void report(Object source, Throwable fault) {
    if (countAndIsFirst(source)) {
      Throwable withoutMessage = new Throwable(fault.getClass().getName());
      withoutMessage.setStackTrace(fault.getStackTrace());
      log(source, withoutMessage);
    }
  }

  /** Notes that a listener or a callback threw, which is shown no prompt and no answer. */
  public void reportWhole(Object source, Throwable fault) {
    if (countAndIsFirst(source)) {
      log(source, fault);
    }
  }

  /** How many faults there have been. */
  public long count() {
    return count.sum();
  }

  /** Only the first fault of each class of source is logged. */
  private boolean countAndIsFirst(Object source) {
    count.increment();
    return logged.add(source.getClass());
  }

  private static void log(Object source, Throwable fault) {
    try {
      LOG.log(
          System.Logger.Level.WARNING,
          source.getClass().getName() + " failed. Calls are unharmed, but figures may be missing.",
          fault);
    } catch (Throwable unprintable) {
      // Printing runs the exception's own code, and the application's appenders.
    }
  }
}
