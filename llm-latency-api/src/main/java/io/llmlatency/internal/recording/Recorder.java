package io.llmlatency.internal.recording;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Opener;
import io.llmlatency.call.Output;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.TokenReader;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Faults;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * The user's handle on a wrapped call. Nothing else refers to it, so the call counts as abandoned
 * once this is garbage collected. The methods that end the call use a reachability fence, so that
 * this cannot happen while they run.
 */
@SuppressWarnings("ReachabilityFenceUsage") // Nothing before a fence throws.
public final class Recorder implements CallRecorder {
  private final WrappedCallRegistry wrappedCalls;
  private final WrappedCall wrappedCall;
  private final Attempt attempt;
  private final Faults faults;
  private final Chunk chunk;

  private Recorder(Pipeline pipeline, WrappedCall wrappedCall) {
    this.wrappedCalls = pipeline.wrappedCalls();
    this.wrappedCall = wrappedCall;
    this.attempt = wrappedCall.own();
    this.faults = pipeline.faults();
    this.chunk = new Chunk(attempt);
  }

  /** Starts a call now. */
  public static Recorder start(Pipeline pipeline, Caller caller, CallRequest request) {
    WrappedCall wrappedCall = WrappedCall.start(pipeline, caller, request);
    Recorder recorder = new Recorder(pipeline, wrappedCall);
    wrappedCall.own().trackIn(pipeline.inFlight(), recorder);
    return recorder;
  }

  @Override
  public void token(Output kind) {
    attempt.arrived();
    attempt.output(kind, 0);
  }

  @Override
  public void usage(Usage usage) {
    attempt.usage(usage);
  }

  @Override
  public void timings(ServerTimings timings) {
    attempt.timings(timings);
  }

  @Override
  public void unreadable() {
    attempt.flag(Flag.UNREADABLE);
  }

  @Override
  public void end() {
    attempt.arrived();
    attempt.endAtLastActivity(Ending.OK);
    Reference.reachabilityFence(this);
  }

  @Override
  public void fail(Throwable failure) {
    attempt.endNow(Ending.of(failure));
    Reference.reachabilityFence(this);
  }

  @Override
  public void close() {
    attempt.endNow(Ending.CANCELLED);
    Reference.reachabilityFence(this);
  }

  @Override
  public String handle() {
    return wrappedCall.handle();
  }

  @Override
  public CallScope makeCurrent() {
    WrappedCall before = enter();
    CallScope tracing = attempt.call().makeCurrent();
    return () -> {
      tracing.close();
      leave(before);
    };
  }

  /** Runs the user's code that makes the request. */
  <S, E extends Exception> S open(Opener<S, E> opener) throws E {
    try (CallScope unused = makeCurrent()) {
      S source = requireNonNull(opener.open(), "the opener returned null");
      attempt.arrived();
      return source;
    } catch (Throwable failure) {
      fail(failure);
      throw failure;
    }
  }

  /** Lets HTTP requests on this thread join, as a lazy source makes them while it is read. */
  @Nullable WrappedCall enter() {
    return wrappedCalls.swap(wrappedCall);
  }

  /** The wrapper that is current on this thread. */
  @Nullable WrappedCall current() {
    return wrappedCalls.current();
  }

  /** Makes {@code outer} current in place of this call, and returns what {@link #leave} needs. */
  @Nullable WrappedCall suspend(@Nullable WrappedCall outer) {
    WrappedCall current = wrappedCalls.current();
    return current == wrappedCall ? wrappedCalls.swap(outer) : current;
  }

  void leave(@Nullable WrappedCall before) {
    wrappedCalls.swap(before);
  }

  void consumerReady() {
    attempt.consumerReady();
  }

  /** Notes the arrival of an element. Called by one thread at a time. */
  <T extends @Nullable Object> void element(T element, TokenReader<? super T> reader) {
    attempt.arrived();
    try {
      reader.read(element, chunk);
    } catch (Throwable fault) {
      faults.report(reader, fault);
      attempt.flag(Flag.UNREADABLE);
    }
    chunk.commit();
  }
}
