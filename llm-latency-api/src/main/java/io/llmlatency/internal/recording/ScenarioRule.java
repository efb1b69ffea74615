package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.internal.PromptSize;
import java.util.Map;
import java.util.TreeMap;

/** Names the scenario of a call that was given none, by the length of its prompt. */
final class ScenarioRule {
  private final TreeMap<Long, String> byMinTokens;

  ScenarioRule(Map<Long, String> byMinTokens) {
    this.byMinTokens = new TreeMap<>(byMinTokens);
  }

  Evidence apply(Evidence call) {
    if (byMinTokens.isEmpty() || !call.request().scenario().equals(CallRequest.DEFAULT_SCENARIO)) {
      return call;
    }
    return PromptSize.of(call)
        .map(size -> byMinTokens.floorEntry(size.tokens()))
        .map(rule -> call.request().toBuilder().scenario(rule.getValue()).build())
        .map(request -> new Evidence(request, call.timeline(), call.reply(), call.flags()))
        .orElse(call);
  }
}
