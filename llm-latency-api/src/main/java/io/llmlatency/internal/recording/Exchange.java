package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Flag;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.Faults;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An adapter's handle on one HTTP attempt. Nothing else refers to it, so the attempt counts as
 * abandoned once this is garbage collected. The methods that end the attempt use a reachability
 * fence, so that this cannot happen while they run.
 */
@SuppressWarnings("ReachabilityFenceUsage") // Nothing before a fence throws.
final class Exchange implements HttpExchange {
  private final Attempt attempt;
  private final LiveCall call;
  private final RequestReader requestReader;
  private final @Nullable Candidate candidate;
  private final boolean readsBodyLate;
  private final Map<String, String> requestHeaders;
  private final Faults faults;
  private volatile Duration stepStart = Duration.ZERO;
  private volatile @Nullable RequestBodyCopy requestBody;
  private @Nullable ResponseReader response;

  Exchange(
      Attempt attempt,
      RequestReader requestReader,
      @Nullable Candidate candidate,
      boolean readsBodyLate,
      Map<String, String> requestHeaders,
      Faults faults) {
    this.attempt = attempt;
    this.call = attempt.call();
    this.requestReader = requestReader;
    this.candidate = candidate;
    this.readsBodyLate = readsBodyLate;
    this.requestHeaders = requestHeaders;
    this.faults = faults;
  }

  void cancelUnsent() {
    attempt.awaitRequest();
    attempt.endNow(Ending.CANCELLED);
    Reference.reachabilityFence(this);
  }

  @Override
  public Map<String, String> requestHeaders() {
    return requestHeaders;
  }

  @Override
  public CallScope makeCurrent() {
    return call.makeCurrent();
  }

  @Override
  public void stepStarted() {
    attempt.transmitting();
    stepStart = call.elapsed();
  }

  @Override
  public void stepEnded(Step step) {
    Duration took = Durations.excess(call.elapsed(), stepStart);
    attempt.updateTimeline(
        switch (step) {
          case DNS -> timeline -> timeline.dns(took);
          case CONNECT -> timeline -> timeline.connect(took);
          case TLS -> timeline -> timeline.tls(took);
        });
  }

  @Override
  public void handshake(Duration time) {
    attempt.updateTimeline(timeline -> timeline.handshake(Durations.ofNanos(time.toNanos())));
  }

  @Override
  public void requestStarted() {
    attempt.transmitting();
  }

  @Override
  public Optional<BodySink> requestBodySink() {
    RequestBodyCopy copy = readsBodyLate ? new RequestBodyCopy() : null;
    requestBody = copy;
    return Optional.ofNullable(copy);
  }

  @Override
  public void requestSent(long bytes) {
    attempt.requestSent();
    readRequestBody();
    attempt.requestSize(bytes < 0 ? null : bytes);
  }

  @Override
  public void requestBodyUnsent() {
    readRequestBody();
    attempt.requestSize(null);
  }

  @Override
  public void refused() {
    attempt.refused();
  }

  @Override
  public void responseStarted(int status, Function<String, @Nullable String> headers) {
    readBodyIfNotJson();
    attempt.headersArrived(status);
    try {
      if (status < 300 && !attempt.hasEnded()) {
        response = new ResponseReader(requestReader.format(), headers, attempt, faults);
      }
    } catch (Throwable fault) {
      faults.report(this, fault);
      attempt.flag(Flag.UNREADABLE);
    }
  }

  @Override
  public void totalTimeoutStopped() {
    ClientTimeouts stated = attempt.request().timeouts();
    ClientTimeouts actual =
        stated.toBuilder().headers(stated.total().orElse(null)).total(ClientTimeouts.OFF).build();
    attempt.updateRequest(request -> request.timeouts(actual));
  }

  @Override
  public void awaitingBody() {
    attempt.consumerReady();
  }

  @Override
  public void bodyReceived(byte[] bytes, int offset, int length) {
    attempt.arrived();
    if (response != null) {
      response.feed(bytes, offset, offset + length);
    }
    Reference.reachabilityFence(this);
  }

  @Override
  public void bodyEnded() {
    attempt.arrived();
    if (response != null) {
      response.finish();
    } else {
      attempt.endAtLastActivity(Ending.OK);
    }
    Reference.reachabilityFence(this);
  }

  @Override
  public void failed(Throwable failure) {
    readBodyIfNotJson();
    if (Ending.isFailureToConnect(failure)) {
      attempt.neverSent();
    }
    attempt.endNow(Ending.of(failure));
    Reference.reachabilityFence(this);
  }

  @Override
  public void closed() {
    readBodyIfNotJson();
    // OpenAI's and Anthropic's SDKs close a dropped stream from a Cleaner, long after its last use.
    if (CleanerThreads.isCurrent()) {
      attempt.endAtLastActivity(Ending.ABANDONED);
    } else {
      attempt.endNow(Ending.CANCELLED);
    }
    Reference.reachabilityFence(this);
  }

  @Override
  public void abandonWith(Object owner) {
    attempt.alsoOwnedBy(owner);
  }

  /** An upload that is cut short may already have shown that it is no LLM call. */
  private void readBodyIfNotJson() {
    RequestBodyCopy copy = requestBody;
    if (copy != null && copy.isNotJson()) {
      readRequestBody();
    }
  }

  private void readRequestBody() {
    RequestBodyCopy copy = requestBody;
    if (copy == null) {
      return;
    }
    requestBody = null;
    try {
      CallRequest known = attempt.request();
      RequestReader.Reading reading = requestReader.read(copy, known.toBuilder(), known.model());
      if (reading == null) {
        attempt.discard();
        return;
      }
      attempt.replaceRequest(reading.request());
      if (candidate != null && reading.certain() && !attempt.hasEnded()) {
        candidate.confirm(this);
      }
    } catch (Throwable fault) {
      faults.report(requestReader.format(), fault);
    }
  }
}
