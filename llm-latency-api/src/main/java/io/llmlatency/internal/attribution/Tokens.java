package io.llmlatency.internal.attribution;

import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.floor.Reasoning;
import java.util.Optional;

/** Sorts a call's output tokens into those that were streamed and those that were not. */
final class Tokens {
  private final Evidence evidence;
  private final Timeline timeline;
  private final Reply reply;
  private final long chunks;
  private final boolean reasonedMidAnswer;
  private final long hidden;
  private final Optional<Long> countedInStream;

  Tokens(Evidence evidence) {
    this.evidence = evidence;
    this.timeline = evidence.timeline();
    this.reply = evidence.reply();
    this.chunks = reply.outputChunks().orElse(0L);
    this.reasonedMidAnswer =
        timeline
            .generationStart()
            .flatMap(start -> timeline.firstAnswer().filter(answer -> start.compareTo(answer) > 0))
            .isPresent();
    this.hidden = countHidden();
    this.countedInStream =
        reply.usage().outputTokens().map(all -> Math.max(0, all - hidden)).filter(this::isFinal);
  }

  /** All that were generated, if the server gave a usable count. */
  Optional<Long> counted() {
    return countedInStream.map(streamed -> streamed + hidden);
  }

  /** The reasoning tokens that the server counted before the answer, but did not stream. */
  long hidden() {
    return hidden;
  }

  /** Those that came token for token: by the server's count, or else one for each chunk. */
  long streamed() {
    return countedInStream.orElseGet(this::streamedChunks);
  }

  /** Those of the streamed ones that came with the first. */
  long inFirstOutput() {
    return has(Flag.MULTIPLE_CHOICES) ? 1 : Math.max(1, reply.firstOutputTokens().orElse(1L));
  }

  /** The chunks other than a summary's. */
  long streamedChunks() {
    return beginWithSummary() ? Math.max(0, chunks - reply.reasoningChunks()) : chunks;
  }

  boolean beginWithSummary() {
    return has(Flag.SUMMARIZED_REASONING) && !reasonedMidAnswer;
  }

  /** Whether the model reasoned unseen before its answer, or probably did. */
  boolean mayHideReasoning(boolean modelReasonsUnseen) {
    if (timeline.firstToken().isEmpty() || reasonedMidAnswer) {
      return false;
    } else if (has(Flag.HIDDEN_REASONING) || beginWithSummary() || hidden > 0) {
      return true;
    }
    boolean everyTokenSeen = counted().filter(all -> chunks >= 0.9 * all).isPresent();
    return (evidence.request().asksForReasoning() || modelReasonsUnseen)
        && !streamsReasoning()
        && reply.usage().reasoningTokens().isEmpty()
        && !everyTokenSeen;
  }

  boolean countedNoReasoning() {
    return reply.usage().reasoningTokens().equals(Optional.of(0L));
  }

  /** What this call says about later ones that show neither reasoning nor a count of it. */
  Reasoning reasoning() {
    if (has(Flag.SUMMARIZED_REASONING)) {
      // A model that summarizes the reasoning it was asked for does none where no summary comes.
      return evidence.request().asksForReasoning() ? Reasoning.UNKNOWN : Reasoning.UNSEEN;
    } else if (streamsReasoning()) {
      return Reasoning.STREAMED;
    } else if (timeline.firstToken().isPresent() && hidden > 0) {
      return Reasoning.UNSEEN;
    }
    return countedNoReasoning() ? Reasoning.NONE : Reasoning.UNKNOWN;
  }

  private boolean streamsReasoning() {
    return reply.reasoningChunks() > 0
        || (timeline.firstAnswer().isPresent()
            && !timeline.firstAnswer().equals(timeline.firstToken()));
  }

  private long countHidden() {
    long reasoning = reply.usage().reasoningTokens().orElse(0L);
    if (beginWithSummary()) {
      return reasoning;
    }
    // More chunks than the answer has tokens: the reasoning came as text, with no opening tag.
    long answer = reply.usage().outputTokens().map(all -> all - reasoning).orElse(chunks);
    boolean streamedAsText = answer >= 0 && chunks - answer > reasoning / 2;
    return streamsReasoning() || streamedAsText || reasonedMidAnswer ? 0 : reasoning;
  }

  /** A count below the chunks may be from before the stream was cut, or be a gateway's filler. */
  private boolean isFinal(long streamed) {
    boolean readToItsEnd = reply.outcome() == Outcome.OK && !has(Flag.UNREADABLE);
    return streamed >= streamedChunks() || (readToItsEnd && streamed > 1);
  }

  private boolean has(Flag flag) {
    return evidence.flags().contains(flag);
  }
}
