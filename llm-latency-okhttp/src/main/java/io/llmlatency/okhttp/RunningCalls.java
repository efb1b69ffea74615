package io.llmlatency.okhttp;

import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.Response;

/**
 * The calls in progress, which the event listener and the measuring interceptor share. As a
 * client's first interceptor, it sees the dispatcher let a call go, and forgets the call after its
 * last attempt.
 */
final class RunningCalls implements Interceptor {
  private final HttpRecorder recorder;
  private final Map<Call, RunningCall> running = new ConcurrentHashMap<>();

  RunningCalls(HttpRecorder recorder) {
    this.recorder = recorder;
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    running.computeIfAbsent(chain.call(), call -> new RunningCall(call, recorder)).dispatched();
    try {
      return chain.proceed(chain.request());
    } finally {
      remove(chain.call());
    }
  }

  HttpRecorder recorder() {
    return recorder;
  }

  /** Notes, on the caller's thread, a call whose events reach a {@link ConnectionListener}. */
  RunningCall add(Call call) {
    RunningCall added = new RunningCall(call, recorder);
    added.listenerAdded();
    running.put(call, added);
    return added;
  }

  /** Returns what is known of a call, which is nothing if the measuring interceptor is alone. */
  RunningCall get(Call call) {
    RunningCall known = running.isEmpty() ? null : running.get(call);
    return known != null ? known : new RunningCall(call, recorder);
  }

  void remove(Call call) {
    running.remove(call);
  }
}
