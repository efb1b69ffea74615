package io.llmlatency.http;

import io.llmlatency.call.CallRequest;
import io.llmlatency.internal.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where an adapter reports the requests of its client. Thread-safe. Reporting never throws. */
public interface HttpRecorder {

  /**
   * Returns the headers that speak to this library, which an adapter strips from a request,
   * measured or not. One that the request's signature covers, as AWS's may, has to stay.
   *
   * @param headers looks up the request's headers, whatever their case
   */
  static List<String> headersToStrip(Function<String, @Nullable String> headers) {
    List<String> names = new ArrayList<>(0);
    for (String name : List.of(Names.SCENARIO_HEADER, Names.CALL_HEADER)) {
      if (headers.apply(name) != null && !isSigned(name, headers.apply("Authorization"))) {
        names.add(name);
      }
    }
    return names;
  }

  /**
   * Returns a recorder that gives this scenario to calls that name none, by a header or a wrapper.
   *
   * @throws IllegalArgumentException if the name is blank
   */
  HttpRecorder withScenario(String name);

  /**
   * Identifies the {@link io.llmlatency.LlmLatency} within the process. An adapter that meets a
   * request twice compares ids, so as to report it once.
   */
  String id();

  /** Reads the ticker that times calls, for what an adapter times outside of any exchange. */
  long nanoTime();

  /**
   * Captures the time and the caller's context, for a request that another thread will send. The
   * request counts as waiting in the client until it is dispatched, started or cancelled.
   */
  CallOrigin captureOrigin();

  /**
   * Whether a request may be an LLM call, an embedding or a reranking, going only by its method,
   * host and path.
   */
  boolean matches(OutgoingRequest request);

  /**
   * Returns what a request asks for, if a guard may act on it: it is not compressed, and goes where
   * an LLM is known to answer. If the body cannot be read, the result has no {@link
   * CallRequest#bytes}, and says only that the body is worth reading. Nothing is recorded.
   */
  Optional<CallRequest> describe(OutgoingRequest request);

  /**
   * Starts measuring one attempt, or returns nothing if the request is no LLM call. Where only its
   * body or its answer can tell, listeners hear of it once one does. An embedding or a reranking is
   * measured only within a turn.
   */
  Optional<HttpExchange> start(OutgoingRequest request, CallOrigin origin);

  /** As {@link #start(OutgoingRequest, CallOrigin)}, for a request that this thread makes now. */
  default Optional<HttpExchange> start(OutgoingRequest request) {
    return start(request, captureOrigin());
  }

  /**
   * Records an LLM call that was cancelled before its first attempt, in place of {@link #start}.
   * All its time is the client's, unless it was {@linkplain OutgoingRequest#connectingSinceOrigin
   * connecting}.
   */
  void cancelledBeforeStart(OutgoingRequest request, CallOrigin origin);

  private static boolean isSigned(String name, @Nullable String authorization) {
    return authorization != null && authorization.contains(name.toLowerCase(Locale.ROOT));
  }
}
