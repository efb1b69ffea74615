package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import io.llmlatency.http.OutgoingRequest;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.formats.Providers;
import io.llmlatency.wire.WireFormat;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Recognises LLM calls among HTTP requests, and starts or joins a call for each. */
public final class DefaultHttpRecorder implements HttpRecorder {
  private static final Duration NOTICEABLE_DISPATCHER_WAIT = Duration.ofMillis(10);
  private static final CallRequest UNWRAPPED = CallRequest.builder(Instant.EPOCH).build();

  private final Pipeline pipeline;
  private final WrappedCallRegistry wrappedCalls;
  private final List<WireFormat> formats;

  public DefaultHttpRecorder(
      Pipeline pipeline, WrappedCallRegistry wrappedCalls, List<WireFormat> formats) {
    this.pipeline = pipeline;
    this.wrappedCalls = wrappedCalls;
    this.formats = List.copyOf(formats);
  }

  Pipeline pipeline() {
    return pipeline;
  }

  @Override
  public long nanoTime() {
    return pipeline.nanoTime();
  }

  @Override
  public CallOrigin captureOrigin() {
    return new RequestOrigin(pipeline, wrappedCalls.current());
  }

  @Override
  public Optional<CallRequest> describe(OutgoingRequest http) {
    try {
      RequestReader reader = readerFor(http);
      if (reader != null) {
        RequestOrigin.AttemptStart now =
            new RequestOrigin.AttemptStart(1, pipeline.now(), Duration.ZERO);
        return Optional.ofNullable(read(http, reader, wrappedCalls.current(), now));
      }
    } catch (Throwable fault) {
      pipeline.faults().report(http, fault);
    }
    return Optional.empty();
  }

  @Override
  public Optional<HttpExchange> start(OutgoingRequest request, CallOrigin origin) {
    try {
      RequestReader reader = readerFor(request);
      if (reader != null) {
        return Optional.ofNullable(start(request, reader, (RequestOrigin) origin));
      }
    } catch (Throwable fault) {
      pipeline.faults().report(request, fault);
    }
    return Optional.empty();
  }

  private @Nullable RequestReader readerFor(OutgoingRequest http) {
    if (http.method().equals("POST")) {
      String path = http.path();
      for (WireFormat format : formats) {
        if (format.matches(path)) {
          return new RequestReader(format, path, Providers.of(http.host()));
        }
      }
    }
    return null;
  }

  private @Nullable Exchange start(OutgoingRequest http, RequestReader reader, RequestOrigin origin)
      throws IOException {
    WrappedCall named = wrappedCalls.byHandle(http.header(Names.CALL_HEADER));
    WrappedCall wrappedCall = named != null ? named : origin.wrappedCall();
    RequestOrigin.AttemptStart start = origin.nextAttempt();
    CallRequest request = read(http, reader, wrappedCall, start);
    if (request == null) {
      return null;
    }

    Attempt attempt;
    if (wrappedCall != null) {
      attempt = wrappedCall.join(start.time(), request);
    } else {
      LiveCall call = pipeline.start(origin.listeners(), start.time(), request);
      attempt = new Attempt(call, request, call::end);
    }
    attempt.httpStarted();
    if (Durations.atLeast(start.dispatcherWait(), NOTICEABLE_DISPATCHER_WAIT)) {
      attempt.flag(Flag.DISPATCHER_WAIT);
    }
    Map<String, String> headers = attempt.call().requestHeaders(name -> http.header(name) != null);
    Exchange exchange = new Exchange(attempt, reader, headers, pipeline.faults());
    exchange.trackIn(pipeline.inFlight());
    if (pipeline.isWatched()) {
      pipeline.show(
          AttemptView.ofHttp(attempt, wrappedCall == null ? null : wrappedCall.request()));
    }
    return exchange;
  }

  /** Returns null if the body shows that this is no LLM call. */
  private static @Nullable CallRequest read(
      OutgoingRequest http,
      RequestReader reader,
      @Nullable WrappedCall wrappedCall,
      RequestOrigin.AttemptStart start)
      throws IOException {
    CallRequest wrapped = wrappedCall != null ? wrappedCall.request() : UNWRAPPED;
    String host = http.host().contains(":") ? "[" + http.host() + "]" : http.host();
    CallRequest.Builder known =
        wrapped.toBuilder()
            .startedAt(start.time().wall())
            .endpoint(host + ":" + http.port())
            .scenario(scenario(http, wrapped))
            .timeouts(TimeoutHeaders.complete(http))
            .tracedByClient(http.tracedByClient())
            .attempt(Math.max(start.number(), AttemptHeaders.number(http)));
    return reader.read(http.peekBody(), known, wrapped.model());
  }

  private static String scenario(OutgoingRequest http, CallRequest wrapped) {
    String header = http.header(Names.SCENARIO_HEADER);
    if (header != null && !header.isBlank()) {
      return Names.capped(header.strip());
    }
    String adapters = http.defaultScenario();
    boolean named = !wrapped.scenario().equals(CallRequest.DEFAULT_SCENARIO);
    return named || adapters == null ? wrapped.scenario() : Names.capped(adapters);
  }
}
