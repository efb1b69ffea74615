package io.llmlatency.cli.workload;

/** A request that can be sent to any target. */
public interface RequestTemplate {
  /** About how many tokens its prompt has. */
  int promptTokens();

  /** The cap on its answer, or 0 if it has none. */
  int maxTokens();

  /** Writes the request for one target. */
  ProbeRequest to(Target target);
}
