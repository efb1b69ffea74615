package io.llmlatency.timeout;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The endpoints that have ever sent a byte. Once the set is full, every endpoint counts.
 * Thread-safe.
 */
final class RespondingEndpoints {
  private static final int CAPACITY = 1_024;

  private final Set<String> endpoints = ConcurrentHashMap.newKeySet();

  void learnFrom(CallRecord call) {
    String endpoint = call.request().endpoint().orElse(null);
    boolean responded =
        call.outcome() == Outcome.OK
            || call.timeline().headers().isPresent()
            || call.timeline().firstToken().isPresent();
    if (responded && endpoint != null && !contains(endpoint)) {
      endpoints.add(endpoint);
    }
  }

  boolean contains(String endpoint) {
    return endpoints.contains(endpoint) || endpoints.size() >= CAPACITY;
  }
}
