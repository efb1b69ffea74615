package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.internal.CallInFlight;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows an attempt to watchers. A wrapper's view moves on to each HTTP attempt that joins it. */
final class AttemptView implements CallInFlight {
  private final boolean http;
  private final @Nullable CallRequest wrapper;
  private volatile Attempt attempt;

  AttemptView(Attempt attempt, boolean http, @Nullable CallRequest wrapper) {
    this.attempt = attempt;
    this.http = http;
    this.wrapper = wrapper;
  }

  void follow(Attempt joined) {
    if (joined.call() == attempt.call()) {
      attempt = joined;
    }
  }

  @Override
  public CallRequest request() {
    return attempt.request();
  }

  @Override
  public boolean hasOutput() {
    return attempt.hasOutput();
  }

  @Override
  public boolean isWaiting() {
    return attempt.isWaiting();
  }

  @Override
  public Duration waited() {
    return attempt.waited();
  }

  @Override
  public boolean isHttp() {
    return http;
  }

  @Override
  public Optional<CallRequest> wrapper() {
    return Optional.ofNullable(wrapper);
  }

  @Override
  public void note(GuardDecision decision) {
    if (request().guardDecision().orElse(null) != GuardDecision.DIVERTED) {
      attempt.updateRequest(request -> request.guardDecision(decision));
    }
  }

  @Override
  public void whenEnded(Consumer<Optional<CallRecord>> action) {
    attempt.call().whenEnded(action);
  }
}
