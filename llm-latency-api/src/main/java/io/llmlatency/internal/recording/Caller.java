package io.llmlatency.internal.recording;

import io.llmlatency.call.CallListener;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The context in which a call was made: the listeners as bound to it, and its turn. */
public record Caller(List<CallListener> listeners, @Nullable OpenTurn turn) {
  /** For a request that is not yet known to be a call. */
  static final Caller NOBODY = new Caller(List.of(), null);
}
