package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.PromptSize;
import java.util.Map;
import java.util.TreeMap;

/** Names the scenario of a call that was given none, by the length of its prompt. */
public final class ScenarioRule {
  private final TreeMap<Long, String> byLeastTokens;

  public ScenarioRule(Map<Long, String> byLeastTokens) {
    this.byLeastTokens = new TreeMap<>(byLeastTokens);
  }

  Evidence apply(Evidence call) {
    if (byLeastTokens.isEmpty()
        || !call.request().scenario().equals(CallRequest.DEFAULT_SCENARIO)) {
      return call;
    }
    return PromptSize.of(call)
        .map(size -> byLeastTokens.floorEntry(size.tokens()))
        .map(rule -> call.request().toBuilder().scenario(rule.getValue()).build())
        .map(request -> new Evidence(request, call.timeline(), call.reply(), call.flags()))
        .orElse(call);
  }
}
