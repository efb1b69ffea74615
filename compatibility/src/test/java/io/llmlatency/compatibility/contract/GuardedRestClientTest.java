package io.llmlatency.compatibility.contract;

import io.llmlatency.LlmLatency;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;

/** A guard that admits every call must keep the whole contract. */
class GuardedRestClientTest extends RestClientTest {
  @Override
  HttpGuard guard(LlmLatency latency) {
    return HttpGuard.builder(QueueGuard.builder(latency).maxWaiting(10_000).build()).build();
  }
}
