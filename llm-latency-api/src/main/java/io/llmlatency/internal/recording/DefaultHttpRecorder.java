package io.llmlatency.internal.recording;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.TurnPart;
import io.llmlatency.http.CallOrigin;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import io.llmlatency.http.OutgoingRequest;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.formats.WireFormats;
import io.llmlatency.wire.WireFormat;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Recognises LLM calls among HTTP requests, and starts or joins a call for each. */
public final class DefaultHttpRecorder implements HttpRecorder {
  private static final CallRequest UNWRAPPED = CallRequest.builder(Instant.EPOCH).build();
  private static final AtomicLong INSTANCES = new AtomicLong();

  private final Pipeline pipeline;
  private final WrappedCallRegistry wrappedCalls;
  private final Routes routes;
  private final PendingRetries retries;
  private final String id;
  private final String scenario;

  /**
   * @param formats the user's own, which are tried before the built-in ones
   */
  public DefaultHttpRecorder(
      Pipeline pipeline, List<WireFormat> formats, List<Exclusion> exclusions) {
    this.pipeline = pipeline;
    this.wrappedCalls = pipeline.wrappedCalls();
    this.routes = new Routes(formats, exclusions);
    this.retries = new PendingRetries();
    this.id = "io.llmlatency." + INSTANCES.incrementAndGet();
    this.scenario = CallRequest.DEFAULT_SCENARIO;
  }

  private DefaultHttpRecorder(DefaultHttpRecorder shared, String scenario) {
    this.pipeline = shared.pipeline;
    this.wrappedCalls = shared.wrappedCalls;
    this.routes = shared.routes;
    this.retries = shared.retries;
    this.id = shared.id;
    this.scenario = scenario;
  }

  @Override
  public HttpRecorder withScenario(String name) {
    return new DefaultHttpRecorder(this, Names.capped(Checks.notBlank("scenario", name)));
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public long nanoTime() {
    return pipeline.nanoTime();
  }

  @Override
  public CallOrigin captureOrigin() {
    return new RequestOrigin(pipeline);
  }

  @Override
  public boolean matches(OutgoingRequest http) {
    try {
      return routes.readerFor(http) != null || routes.retrievalAt(http) != null;
    } catch (Throwable fault) {
      pipeline.faults().report(http, fault);
      return false;
    }
  }

  @Override
  public Optional<CallRequest> describe(OutgoingRequest http) {
    try {
      RequestReader reader = routes.readerFor(http);
      if (reader != null
          && (reader.known() || WireFormats.isStandard(reader.path()))
          && !isCompressed(http)) {
        CallRequest wrapped = requestOf(wrappedCalls.current());
        RequestOrigin.AttemptStart now =
            new RequestOrigin.AttemptStart(1, pipeline.now(), Duration.ZERO);
        RequestBodyCopy body = peek(http);
        return Optional.ofNullable(reader.read(body, known(http, wrapped, now), wrapped.model()))
            .filter(reading -> reading.certain() || body == null)
            .map(RequestReader.Reading::request);
      }
    } catch (Throwable fault) {
      pipeline.faults().report(http, fault);
    }
    return Optional.empty();
  }

  @Override
  public Optional<HttpExchange> start(OutgoingRequest http, CallOrigin origin) {
    HttpExchange call = startIfLlmCall(http, (RequestOrigin) origin);
    return Optional.ofNullable(
        call != null ? call : startIfRetrieval(http, (RequestOrigin) origin));
  }

  private @Nullable HttpExchange startIfRetrieval(OutgoingRequest http, RequestOrigin origin) {
    try {
      TurnPart part = routes.retrievalAt(http);
      OpenTurn turn = part == null ? null : origin.caller(http.header(Names.CALL_HEADER)).turn();
      return part == null || turn == null
          ? null
          : new RetrievalExchange(turn, part, origin.createdAt());
    } catch (Throwable fault) {
      pipeline.faults().report(http, fault);
      return null;
    }
  }

  @Override
  public void cancelledBeforeStart(OutgoingRequest http, CallOrigin origin) {
    origin.dispatched();
    Exchange exchange =
        isRecordedByWrapper(http, (RequestOrigin) origin)
            ? null
            : startIfLlmCall(http, (RequestOrigin) origin);
    if (exchange != null && http.connectingSinceOrigin()) {
      exchange.closed();
    } else if (exchange != null) {
      exchange.cancelUnsent();
    }
  }

  /**
   * A wrapper that ended before its request started has recorded the call, and removed its handle.
   */
  private boolean isRecordedByWrapper(OutgoingRequest http, RequestOrigin origin) {
    String handle = http.header(Names.CALL_HEADER);
    if (handle != null && !handle.isEmpty() && !handle.startsWith(OpenTurn.HANDLE_PREFIX)) {
      return wrappedCalls.byHandle(handle) == null;
    }
    WrappedCall wrapper = origin.wrappedCall();
    return wrapper != null && wrapper.own().hasEnded();
  }

  private @Nullable Exchange startIfLlmCall(OutgoingRequest http, RequestOrigin origin) {
    try {
      RequestReader reader = routes.readerFor(http);
      return reader == null ? null : start(http, reader, origin);
    } catch (Throwable fault) {
      pipeline.faults().report(http, fault);
      return null;
    } finally {
      origin.leaveDispatcher();
    }
  }

  private @Nullable Exchange start(OutgoingRequest http, RequestReader reader, RequestOrigin origin)
      throws IOException {
    String handle = http.header(Names.CALL_HEADER);
    Caller caller = origin.caller(handle);
    WrappedCall named = wrappedCalls.byHandle(handle);
    WrappedCall wrappedCall = named != null ? named : origin.wrappedCall();
    RequestOrigin.AttemptStart start = origin.nextAttempt();
    CallRequest wrapped = requestOf(wrappedCall);
    RequestBodyCopy body = peek(http);
    RequestReader.Reading reading = reader.read(body, known(http, wrapped, start), wrapped.model());
    if (reading == null) {
      return null;
    }

    boolean certain = reading.certain() || named != null;
    boolean announced = certain || wrappedCall != null;
    Attempt attempt =
        wrappedCall != null
            ? wrappedCall.join(start.time(), reading.request())
            : startUnwrapped(
                reading.request(),
                start.time(),
                origin,
                announced ? caller : Caller.NOBODY,
                PendingRetries.Request.of(http, reader, body));
    attempt.httpStarted(start.dispatcherWait());
    if (http.connectingSinceOrigin()) {
      Duration began = Duration.ofNanos(start.time().nanos() - attempt.call().start().nanos());
      attempt.updateTimeline(timeline -> timeline.attemptStart(began));
    }
    attempt.call().noteTraceparent(http.header("traceparent"));
    Candidate candidate =
        certain ? null : new Candidate(pipeline, attempt, announced ? null : caller);
    if (!reader.known()) {
      attempt.reviewWith(
          seen -> {
            if (Candidate.isModelsAnswer(attempt, seen.reply())) {
              routes.modelAnswered(reader);
            }
            return candidate == null ? seen : candidate.review(seen);
          });
    }
    Map<String, String> headers = attempt.call().requestHeaders(name -> http.header(name) != null);
    if ("1".equals(http.header("X-TRTLLM-return-metrics"))) {
      attempt.expectTrailer();
    }
    boolean readsBodyLate = body == null && !isCompressed(http);
    Exchange exchange =
        new Exchange(attempt, reader, candidate, readsBodyLate, headers, pipeline.faults());
    if (announced) {
      attempt.trackIn(pipeline.inFlight(), exchange);
      pipeline.notifyWatchers(
          new AttemptView(attempt, /* http= */ true, wrappedCall == null ? null : wrapped));
    }
    return exchange;
  }

  /**
   * With no wrapper to say when retries are over, each attempt is recorded as it ends. A retry is
   * dated from the start of the first attempt, so that the last record covers the caller's whole
   * wait.
   */
  private Attempt startUnwrapped(
      CallRequest described,
      Timestamp attemptStart,
      RequestOrigin origin,
      Caller caller,
      PendingRetries.@Nullable Request retriable) {
    Timestamp earlier = origin.takeFailedCallStart();
    if (earlier == null && retriable != null && described.attempt() > 1) {
      earlier = retries.startOfCall(retriable, described.attempt(), pipeline.nanoTime());
    }
    Timestamp start = earlier == null ? attemptStart : earlier;
    CallRequest request =
        earlier == null ? described : described.toBuilder().startedAt(start.wall()).build();
    LiveCall call = pipeline.start(caller, start, request);
    Consumer<@Nullable Evidence> onEnd =
        evidence -> {
          if (evidence != null && evidence.reply().outcome().isFailure()) {
            origin.failed(start);
            if (retriable != null) {
              retries.failed(retriable, request.attempt(), start, pipeline.nanoTime());
            }
          }
          call.end(evidence);
        };
    Attempt attempt = new Attempt(call, request, onEnd);
    if (earlier != null) {
      attempt.flag(Flag.BACK_OFF);
      attempt.flag(Flag.ATTEMPTS_RECORDED);
    }
    return attempt;
  }

  private static CallRequest requestOf(@Nullable WrappedCall wrapper) {
    return wrapper != null ? wrapper.request() : UNWRAPPED;
  }

  /** Returns the body, if it can be read before it is sent. */
  private static @Nullable RequestBodyCopy peek(OutgoingRequest http) throws IOException {
    RequestBodyCopy body = new RequestBodyCopy();
    return !isCompressed(http) && http.peekBody(body) ? body : null;
  }

  private static boolean isCompressed(OutgoingRequest http) {
    String encoding = http.header("Content-Encoding");
    return encoding != null && !encoding.equalsIgnoreCase("identity");
  }

  /** Returns what is known of a request without its body. */
  private CallRequest.Builder known(
      OutgoingRequest http, CallRequest wrapped, RequestOrigin.AttemptStart start) {
    return wrapped.toBuilder()
        .startedAt(start.time().wall())
        .scenario(scenario(http, wrapped))
        .timeouts(TimeoutHeaders.timeoutsOf(http))
        .tracedByClient(http.tracedByClient())
        .attempt(Math.max(start.number(), AttemptHeaders.number(http)));
  }

  private String scenario(OutgoingRequest http, CallRequest wrapped) {
    String header = http.header(Names.SCENARIO_HEADER);
    if (header != null && !header.isBlank()) {
      return Names.capped(header.strip());
    }
    return wrapped.scenario().equals(CallRequest.DEFAULT_SCENARIO) ? scenario : wrapped.scenario();
  }
}
