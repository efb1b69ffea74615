package io.llmlatency.spring;

import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.http.HttpRecorder;
import org.jspecify.annotations.Nullable;

/** How both adapters take a guard. */
final class Guards {
  private Guards() {}

  static HttpGuard of(QueueGuard guard, @Nullable String fallbackModel) {
    HttpGuard.Builder http = HttpGuard.builder(guard);
    return (fallbackModel == null ? http : http.fallbackModel(fallbackModel)).build();
  }

  static HttpGuard checked(HttpGuard guard, HttpRecorder recorder) {
    if (!guard.latency().http().id().equals(recorder.id())) {
      throw new IllegalArgumentException("guard must be built on the adapter's LlmLatency");
    }
    return guard;
  }
}
