package io.llmlatency.boot;

import io.llmlatency.LlmLatency;

/** A bean that adds to the auto-configured {@link LlmLatency}, after the properties are applied. */
@FunctionalInterface
public interface LlmLatencyCustomizer {

  /** Sets what no property does, such as a path alias. */
  void customize(LlmLatency.Builder builder);
}
