package io.llmlatency.boot;

import io.llmlatency.call.Turn;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

/** Shows the current turn to Micrometer's context propagation. */
final class TurnAccessor implements ThreadLocalAccessor<Turn> {
  @Override
  public Object key() {
    return Turn.class;
  }

  @Override
  public @Nullable Turn getValue() {
    return Turn.current().orElse(null);
  }

  /** The scope is not needed: the caller restores the earlier value itself. */
  @Override
  public void setValue(Turn turn) {
    turn.makeCurrent();
  }

  @Override
  public void setValue() {
    Turn.clearCurrent();
  }
}
