package io.llmlatency.benchmarks;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.stream.LongStream;

/** Reads how much memory is allocated, and how much is kept. */
public final class Heap {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** A full collection may leave dead objects in place. HotSpot removes them every fourth time. */
  private static final int COLLECTIONS = 4;

  private Heap() {}

  public static long allocatedByThisThread() {
    return THREADS.getCurrentThreadAllocatedBytes();
  }

  /** The bytes that are reachable, without what other threads allocate after a collection. */
  public static long retained() {
    return LongStream.generate(Heap::usedAfterCollection).limit(COLLECTIONS).min().orElseThrow();
  }

  private static long usedAfterCollection() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
