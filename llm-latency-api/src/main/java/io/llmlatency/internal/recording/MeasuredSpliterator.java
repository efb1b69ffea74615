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
 * Passes a stream's elements through, and times them. It is not built on the stream's iterator,
 * which would read all of a {@code flatMap} before it gave up the first element.
 */
public final class MeasuredSpliterator<T extends @Nullable Object> implements Spliterator<T> {
  private final Recorder recorder;
  private final Spliterator<? extends T> source;
  private final TokenReader<? super T> reader;
  private boolean inConsumer;

  private MeasuredSpliterator(
      Recorder recorder, Spliterator<? extends T> source, TokenReader<? super T> reader) {
    this.recorder = recorder;
    this.source = source;
    this.reader = reader;
  }

  /** Opens the source, and returns a stream of its elements. */
  public static <T extends @Nullable Object, E extends Exception> Stream<T> stream(
      Recorder recorder,
      Opener<? extends Stream<? extends T>, E> opener,
      TokenReader<? super T> reader)
      throws E {
    Stream<? extends T> source = recorder.open(opener);
    Spliterator<T> measured = new MeasuredSpliterator<>(recorder, source.spliterator(), reader);
    return StreamSupport.stream(measured, /* parallel= */ false)
        .onClose(recorder::close)
        .onClose(source::close);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    return pull(action, source::tryAdvance);
  }

  @Override
  public void forEachRemaining(Consumer<? super T> action) {
    pull(
        action,
        measured -> {
          source.forEachRemaining(measured);
          return false;
        });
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
    if (!more) {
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
