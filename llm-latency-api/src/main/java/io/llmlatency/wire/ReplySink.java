package io.llmlatency.wire;

import io.llmlatency.call.Flag;
import io.llmlatency.call.Output;
import io.llmlatency.call.TokenSink;
import io.llmlatency.call.Usage;
import org.jspecify.annotations.Nullable;

/**
 * Takes what one event of a response says. However often {@link #token} is called for an event, the
 * event is one chunk. A null changes nothing.
 */
public interface ReplySink extends TokenSink {

  /**
   * As {@link #token}, if the value {@linkplain Json#hasContent has content}. Prefer this: a text's
   * length shows when a first chunk holds many tokens, and an answer's text between leading {@code
   * <think>} tags counts as reasoning.
   */
  void output(Json value, Output kind);

  /** Notes the provider's id for the response. */
  void id(@Nullable String id);

  /** Notes the model that answers. */
  void model(@Nullable String name);

  /** Notes the service tier that answers. Tiers differ in speed. */
  void serviceTier(@Nullable String tier);

  /** Notes the provider or deployment that a router has chosen. */
  void upstream(@Nullable String name);

  /** As {@link #usage}, for a server whose input count leaves out what its cache read or wrote. */
  void usageWithCacheApart(Usage usage);

  /** As {@link #usage}, for a server whose output count leaves out reasoning. */
  void usageWithReasoningApart(Usage usage);

  /** Notes that the prompt is processed and the model is generating, perhaps without output. */
  void generationStarted();

  /** Notes that the model has reasoned. If none of that was streamed, it was hidden. */
  void reasoningEnded();

  /**
   * Notes that the answer is complete, and why. The call goes on, since usage may follow, unless
   * the reason means failure, as {@code abort} and {@code network_error} do.
   */
  void finishReason(@Nullable String reason);

  /** Notes something that limits the call's figures. */
  void flag(Flag flag);

  /** Ends the call after this event: as an error if no output, finish reason or usage has come. */
  void done();

  /** Ends the call as an error, after this event. */
  default void failed() {
    failed(null);
  }

  /** As {@link #failed()}, with the provider's code for the error. Never pass its message. */
  void failed(@Nullable String code);
}
