package io.llmlatency.internal.recording;

import io.llmlatency.call.Opener;
import io.llmlatency.call.TokenReader;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Passes a stream's elements through, and times them.
 *
 * <p>The source's spliterator would buffer all of a {@code flatMap} before it gave up an element.
 * So elements are passed on from inside the source's pipeline, by a {@code takeWhile}, and one step
 * may pass several. Each is followed by a marker, which the returned stream lets through only if it
 * wants more. If it does not, the source stops just where a bare one would.
 */
public final class MeasuredSpliterator<T extends @Nullable Object> implements Spliterator<T> {
  private static final Object MARKER = new Object();

  private final Recorder recorder;
  private final Stream<? extends T> source;
  private final TokenReader<? super T> reader;
  private @Nullable Spliterator<? extends T> steps;
  private Consumer<T> downstream = element -> {};
  private boolean stepHasElement;
  private boolean wantsMore = true;
  private boolean inConsumer;

  private MeasuredSpliterator(
      Recorder recorder, Stream<? extends T> source, TokenReader<? super T> reader) {
    this.recorder = recorder;
    this.source = source;
    this.reader = reader;
  }

  /** Opens the source, and returns a stream of its elements. */
  @SuppressWarnings("unchecked") // The filter takes out all that is no T.
  public static <T extends @Nullable Object, E extends Exception> Stream<T> stream(
      Recorder recorder,
      Opener<? extends Stream<? extends T>, E> opener,
      TokenReader<? super T> reader)
      throws E {
    Stream<? extends T> source = recorder.open(opener);
    MeasuredSpliterator<T> measured = new MeasuredSpliterator<>(recorder, source, reader);
    return (Stream<T>)
        StreamSupport.stream(measured, /* parallel= */ false)
            .flatMap(element -> Stream.of(element, MARKER))
            .filter(measured::isElement)
            .onClose(recorder::close)
            .onClose(source::close);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    return pull(action, this::step);
  }

  @Override
  public void forEachRemaining(Consumer<? super T> action) {
    if (steps != null) {
      Spliterator.super.forEachRemaining(action);
      return;
    }
    pull(
        action,
        measured -> {
          source.spliterator().forEachRemaining(measured);
          return false;
        });
  }

  /** Advances the source until it has passed on an element, and returns false at its end. */
  private boolean step(Consumer<T> measured) {
    if (steps == null) {
      steps = source.sequential().takeWhile(this::passOn).filter(this::isFirstOfStep).spliterator();
    }
    downstream = measured;
    stepHasElement = false;
    return steps.tryAdvance(alreadyPassedOn -> {});
  }

  private boolean passOn(T element) {
    downstream.accept(element);
    return wantsMore;
  }

  /** One element has to reach the buffer to end the step. More would only pile up there. */
  private boolean isFirstOfStep(T element) {
    boolean first = !stepHasElement;
    stepHasElement = true;
    return first;
  }

  private boolean isElement(@Nullable Object item) {
    boolean marker = item == MARKER;
    wantsMore = marker;
    return !marker;
  }

  /** Runs {@code advance}, which says whether more may follow. */
  private boolean pull(Consumer<? super T> action, Predicate<Consumer<T>> advance) {
    recorder.consumerReady();
    WrappedCall before = recorder.enter();
    boolean more;
    try {
      more = advance.test(element -> deliver(element, action, before));
    } catch (Throwable failure) {
      if (inConsumer) {
        recorder.close();
      } else {
        recorder.fail(failure);
      }
      throw failure;
    } finally {
      recorder.leave(before);
    }
    if (!more && wantsMore) {
      recorder.end();
    }
    return more;
  }

  /**
   * What the consumer does, its own LLM calls and exceptions included, is not part of this call.
   */
  private void deliver(T element, Consumer<? super T> action, @Nullable WrappedCall outer) {
    recorder.element(element, reader);
    inConsumer = true;
    recorder.leave(outer);
    action.accept(element);
    recorder.enter();
    inConsumer = false;
    recorder.consumerReady();
  }

  @Override
  public @Nullable Spliterator<T> trySplit() {
    return null;
  }

  @Override
  public long estimateSize() {
    return Long.MAX_VALUE;
  }

  @Override
  public int characteristics() {
    return ORDERED;
  }
}
