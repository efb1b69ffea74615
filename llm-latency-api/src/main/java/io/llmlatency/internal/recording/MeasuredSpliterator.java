package io.llmlatency.internal.recording;

import io.llmlatency.call.Opener;
import io.llmlatency.call.TokenReader;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Passes a stream's elements through, and times them.
 *
 * <p>Pulling from a stream reads all of a {@code flatMap} before it gives up the first element. So
 * the source pushes its elements where it can. Under an operation that may stop early, such as
 * {@code limit}, each element is followed by a marker, which the stream lets through only if it
 * wants more.
 */
public final class MeasuredSpliterator<T extends @Nullable Object> implements Spliterator<T> {
  private static final Object MARKER = new Object();

  private final Recorder recorder;
  private final Stream<? extends T> source;
  private final TokenReader<? super T> reader;
  private @Nullable Spliterator<? extends T> elements;
  private boolean inConsumer;
  private boolean markerPassed;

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
    if (elements == null && ShortCircuitDetector.isCaller()) {
      return pull(action, this::pushWhileWanted);
    }
    return pull(action, measured -> elements().tryAdvance(measured));
  }

  @Override
  public void forEachRemaining(Consumer<? super T> action) {
    pull(
        action,
        measured -> {
          elements().forEachRemaining(measured);
          return false;
        });
  }

  /** Returns whether the consumer stopped before the source ran out. */
  private boolean pushWhileWanted(Consumer<T> measured) {
    elements = Spliterators.emptySpliterator();
    return source
        .sequential()
        .anyMatch(
            element -> {
              markerPassed = false;
              measured.accept(element);
              return !markerPassed;
            });
  }

  private boolean isElement(@Nullable Object item) {
    boolean marker = item == MARKER;
    markerPassed = marker;
    return !marker;
  }

  private Spliterator<? extends T> elements() {
    if (elements == null) {
      elements = source.spliterator();
    }
    return elements;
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
