package io.llmlatency.benchmarks.endurance;

import java.util.Locale;

/** Runs one trial at its full size. {@code benchmarks/endurance} gives each a 128 MB heap. */
public final class Endurance {
  private Endurance() {}

  public static void main(String[] args) throws Exception {
    String result =
        switch (args.length == 1 ? args[0] : "") {
          case "calls" -> ManyCalls.run(1_000_000, 100_000);
          case "stream" -> LongStream.run(1L << 30);
          case "upload" -> LargeUpload.run(1L << 30);
          case "threads" -> ManyStreams.onPlatformThreads(2_000);
          case "virtual-threads" -> ManyStreams.onVirtualThreads(2_000);
          case "faults" -> BrokenSurroundings.run(20_000);
          case "closing" -> Closing.run(5_000);
          default ->
              throw new IllegalArgumentException(
                  "Name one of: calls, stream, upload, threads, virtual-threads, faults, closing");
        };
    System.out.println("ok  " + args[0] + ": " + result);
  }

  static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  /** Checks that the heap grew by no more than a collector's own slack, and says how it went. */
  static String checkFlat(long earlier, long later) {
    String course =
        String.format(Locale.ROOT, "heap %.1f MB, then %.1f MB", earlier / 1e6, later / 1e6);
    check(later - earlier < 3_000_000, "memory grew: " + course);
    return course;
  }
}
