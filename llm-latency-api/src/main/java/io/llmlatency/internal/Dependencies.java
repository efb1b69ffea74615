package io.llmlatency.internal;

import com.fasterxml.jackson.core.Version;
import com.fasterxml.jackson.core.json.PackageVersion;

/** Refuses dependencies that an application's build has pinned to versions that are too old. */
public final class Dependencies {
  private static final int OLDEST_JACKSON_MINOR = 13;

  private Dependencies() {}

  /** Throws {@link IllegalStateException}, with the version that is needed. */
  public static void check() {
    Version jackson = PackageVersion.VERSION;
    if (jackson.getMinorVersion() < OLDEST_JACKSON_MINOR) {
      throw new IllegalStateException(
          "llm-latency needs jackson-core 2."
              + OLDEST_JACKSON_MINOR
              + " or later, but found "
              + jackson);
    }
    try {
      Class.forName("org.HdrHistogram.PackedHistogram", false, Dependencies.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("llm-latency needs HdrHistogram 2.1.12 or later", e);
    }
  }
}
