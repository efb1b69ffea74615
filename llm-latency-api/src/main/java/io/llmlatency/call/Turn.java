package io.llmlatency.call;

import io.llmlatency.internal.recording.OpenTurn;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * A user's whole request, while it goes on. A call that starts where the turn is current is a part
 * of it. A turn that makes no model call is not recorded. Thread-safe.
 *
 * <pre>{@code
 * try (Turn turn = latency.turn("answer-ticket")) {
 *   return CompletableFuture.supplyAsync(() -> ask(ticket), turn.wrap(executor)).join();
 * }
 * }</pre>
 */
public interface Turn extends AutoCloseable {

  /** Returns the turn that is current on this thread, unless it has ended. */
  static Optional<Turn> current() {
    return Optional.ofNullable(OpenTurn.current());
  }

  /** Leaves this thread without a turn, for code that carries context between threads. */
  static void clearCurrent() {
    OpenTurn.setCurrent(null);
  }

  /** Makes this turn current on this thread, until the scope is closed. */
  CallScope makeCurrent();

  /** Returns an executor whose tasks run with this turn current. */
  default Executor wrap(Executor executor) {
    return task ->
        executor.execute(
            () -> {
              try (CallScope unused = makeCurrent()) {
                task.run();
              }
            });
  }

  /**
   * Returns the {@code LlmLatency.CALL_HEADER} value that joins a request to this turn, for an SDK
   * that sends from a thread of its own.
   */
  String handle();

  /** Replaces the name, for a turn whose route is known only after its start. */
  void rename(String name);

  /** Ends the turn. A timeout or a cancellation is told by the exception or its causes. */
  void fail(Throwable failure);

  /**
   * Ends the turn with the outcome of its last call, unless it has ended. It is recorded once its
   * calls have ended too, without the time that they took after this.
   */
  @Override
  void close();
}
