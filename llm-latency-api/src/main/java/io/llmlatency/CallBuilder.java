package io.llmlatency;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Opener;
import io.llmlatency.call.TokenIterator;
import io.llmlatency.call.TokenReader;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.Endpoints;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.recording.Caller;
import io.llmlatency.internal.recording.MeasuredIterator;
import io.llmlatency.internal.recording.MeasuredSpliterator;
import io.llmlatency.internal.recording.MeasuredSubscriber;
import io.llmlatency.internal.recording.Pipeline;
import io.llmlatency.internal.recording.Recorder;
import java.time.Instant;
import java.util.Iterator;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a call, and then wraps it. The clock starts before the request is made. Elements and
 * exceptions pass through unchanged, and the call ends exactly once. Not thread-safe.
 */
public final class CallBuilder {
  private final Pipeline pipeline;

  private final CallRequest.Builder request = CallRequest.builder(Instant.EPOCH);

  CallBuilder(Pipeline pipeline, String model) {
    this.pipeline = pipeline;

    request.model(name("model", model));
  }

  /** Names the kind of call, such as {@code chat}. Figures and objectives are kept by scenario. */
  public CallBuilder scenario(String name) {
    request.scenario(name("scenario", name));
    return this;
  }

  /** Names this one call in the call log and on its span. */
  public CallBuilder id(String id) {
    request.id(name("id", id));
    return this;
  }

  /**
   * Names the server, where no HTTP adapter will see it. Of a URL, only the host and port are kept.
   *
   * @throws IllegalArgumentException if this is neither {@code host:port} nor a URL
   */
  public CallBuilder endpoint(String hostAndPort) {
    request.endpoint(Names.capped(Endpoints.hostAndPort(Checks.notBlank("endpoint", hostAndPort))));
    return this;
  }

  /** Names the provider, such as {@code openai}, where no HTTP adapter will see it. */
  public CallBuilder provider(String name) {
    request.provider(name("provider", name));
    return this;
  }

  /** Declares the prompt's size, for a source that reports no usage. */
  public CallBuilder promptTokens(long tokens) {
    request.promptTokens(Checks.positive("promptTokens", tokens));
    return this;
  }

  /** Declares the request's cap on output tokens. */
  public CallBuilder maxTokens(long tokens) {
    request.maxTokens(Checks.positive("maxTokens", tokens));
    return this;
  }

  /** Declares that the answer comes whole, so that there is no first token to wait for. */
  public CallBuilder notStreamed() {
    request.streamed(false);
    return this;
  }

  /** Returns the call as described so far, with no time of start. */
  public CallRequest request() {
    return request.build();
  }

  /** Starts the call, whose events the caller then reports. */
  public CallRecorder start() {
    return startRecorder();
  }

  /** Starts the call and opens an iterator whose elements are all tokens, unless null or empty. */
  public <T extends @Nullable Object, E extends Exception> TokenIterator<T> iterate(
      Opener<? extends Iterator<T>, E> source) throws E {
    return iterate(source, TokenReader.everyElement());
  }

  /** Starts the call and opens an iterator whose elements the reader interprets. */
  public <T extends @Nullable Object, E extends Exception> TokenIterator<T> iterate(
      Opener<? extends Iterator<T>, E> source, TokenReader<? super T> reader) throws E {
    return new MeasuredIterator<>(startRecorder(), source, reader);
  }

  /** As {@link #iterate(Opener)}, for a stream. Close it: closing ends the call and the source. */
  public <T extends @Nullable Object, E extends Exception> Stream<T> stream(
      Opener<? extends Stream<T>, E> source) throws E {
    return stream(source, TokenReader.everyElement());
  }

  /** As {@link #iterate(Opener, TokenReader)}, for a stream. */
  public <T extends @Nullable Object, E extends Exception> Stream<T> stream(
      Opener<? extends Stream<T>, E> source, TokenReader<? super T> reader) throws E {
    return MeasuredSpliterator.stream(startRecorder(), source, reader);
  }

  /**
   * Returns a publisher that starts a call, and opens the source, for each subscriber.
   * Back-pressure and cancellation pass through. Every call's parent span is the one that is
   * current here.
   */
  public <T> Flow.Publisher<T> publish(Opener<? extends Flow.Publisher<T>, ?> source) {
    return publish(source, TokenReader.everyElement());
  }

  /** As {@link #publish(Opener)}, for elements that the reader interprets. */
  public <T> Flow.Publisher<T> publish(
      Opener<? extends Flow.Publisher<T>, ?> source, TokenReader<? super T> reader) {
    Caller caller = pipeline.caller();
    CallRequest described = request.build();
    return subscriber -> {
      requireNonNull(subscriber, "subscriber");
      Recorder recorder = Recorder.start(pipeline, caller, described);
      MeasuredSubscriber.subscribe(recorder, source, reader, subscriber);
    };
  }

  private Recorder startRecorder() {
    return Recorder.start(pipeline, pipeline.caller(), request.build());
  }

  private static String name(String setting, String value) {
    return Names.capped(Checks.notBlank(setting, value));
  }
}
