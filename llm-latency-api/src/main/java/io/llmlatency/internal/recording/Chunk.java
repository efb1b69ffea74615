package io.llmlatency.internal.recording;

import io.llmlatency.call.Output;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.TokenSink;
import io.llmlatency.call.Usage;
import org.jspecify.annotations.Nullable;

/** Gathers what a reader says of one event or element, which counts as at most one chunk. */
class Chunk implements TokenSink {
  final Attempt attempt;
  private @Nullable Output output;

  Chunk(Attempt attempt) {
    this.attempt = attempt;
  }

  /** An answer outranks reasoning, and reasoning its summary. */
  @Override
  public void token(Output kind) {
    if (output == null || kind.compareTo(output) < 0) {
      output = kind;
    }
  }

  @Override
  public void usage(Usage usage) {
    attempt.usage(usage);
  }

  @Override
  public void timings(ServerTimings timings) {
    attempt.timings(timings);
  }

  /** Records a chunk whose length is unknown. */
  void commit() {
    commit(0);
  }

  /** Records the chunk, returns what it held, and is ready for the next. */
  @Nullable Output commit(int textBytes) {
    Output held = output;
    output = null;
    if (held != null) {
      attempt.output(held, textBytes);
    }
    return held;
  }
}
