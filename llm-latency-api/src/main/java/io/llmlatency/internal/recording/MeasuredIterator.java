package io.llmlatency.internal.recording;

import io.llmlatency.call.Opener;
import io.llmlatency.call.TokenIterator;
import io.llmlatency.call.TokenReader;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Passes an iterator's elements and exceptions through, and times them. */
public final class MeasuredIterator<T extends @Nullable Object> implements TokenIterator<T> {
  private final Recorder recorder;
  private final Iterator<? extends T> source;
  private final TokenReader<? super T> reader;

  public <E extends Exception> MeasuredIterator(
      Recorder recorder,
      Opener<? extends Iterator<? extends T>, E> opener,
      TokenReader<? super T> reader)
      throws E {
    this.recorder = recorder;
    this.source = recorder.open(opener);
    this.reader = reader;
  }

  @Override
  public boolean hasNext() {
    recorder.consumerReady();
    WrappedCall before = recorder.enter();
    boolean more;
    try {
      more = source.hasNext();
    } catch (Throwable failure) {
      recorder.fail(failure);
      throw failure;
    } finally {
      recorder.leave(before);
    }
    if (!more) {
      recorder.end();
    }
    return more;
  }

  @Override
  public T next() {
    recorder.consumerReady();
    WrappedCall before = recorder.enter();
    try {
      T element = source.next();
      recorder.element(element, reader);
      return element;
    } catch (NoSuchElementException exhausted) {
      recorder.end();
      throw exhausted;
    } catch (Throwable failure) {
      recorder.fail(failure);
      throw failure;
    } finally {
      recorder.leave(before);
    }
  }

  @Override
  public void remove() {
    source.remove();
  }

  @Override
  public void close() {
    recorder.close();
    if (source instanceof AutoCloseable resource) {
      MeasuredIterator.<RuntimeException>closeThrowingAsIs(resource);
    }
  }

  @SuppressWarnings("unchecked") // The cast is erased, so that the source's own exception passes.
  private static <E extends Exception> void closeThrowingAsIs(AutoCloseable resource) throws E {
    try {
      resource.close();
    } catch (Exception e) {
      throw (E) e;
    }
  }
}
