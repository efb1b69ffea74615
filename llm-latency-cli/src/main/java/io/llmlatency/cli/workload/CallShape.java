package io.llmlatency.cli.workload;

/**
 * All that a generated request takes from the call that it stands for.
 *
 * @param promptTokens the prompt's size
 * @param sharedTokens how much of it begins like other prompts, and so can come from a cache
 * @param answerTokens the cap on the answer
 * @param streamed whether the answer is streamed
 */
public record CallShape(int promptTokens, int sharedTokens, int answerTokens, boolean streamed) {
  /** The most tokens in a generated prompt or answer. */
  public static final int MAX_TOKENS = 4_000_000;

  /** The part of a prompt that no other has: the task, and enough words to begin differently. */
  public static final int MIN_OWN_TOKENS = 16;

  /** Brings the sizes within what can be generated. */
  public CallShape {
    promptTokens = Math.max(MIN_OWN_TOKENS, Math.min(promptTokens, MAX_TOKENS));
    sharedTokens = Math.min(sharedTokens, promptTokens - MIN_OWN_TOKENS);
    answerTokens = Math.max(1, Math.min(answerTokens, MAX_TOKENS));
  }
}
