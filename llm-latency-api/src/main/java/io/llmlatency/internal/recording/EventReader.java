package io.llmlatency.internal.recording;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.call.Flag;
import io.llmlatency.call.Output;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.formats.Providers;
import io.llmlatency.internal.json.ChunkTemplate;
import io.llmlatency.internal.json.JsonReader;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the events of one response through its format, into an attempt. One thread at a time. */
final class EventReader extends Chunk implements ReplySink {
  private static final byte[] DONE = "[DONE]".getBytes(UTF_8);

  private static final int LONGEST_CODE = 64;

  /** Besides these, any finish reason that ends in {@code _error} means that the server gave up. */
  private static final Set<String> FAILURES =
      Set.of("error", "abort", "aborted", "failed", "timeout", "insufficient_system_resource");

  /** A stream may open with an event or two that say nothing. */
  private static final int MOST_EMPTY_OPENERS = 2;

  private final WireFormat format;
  private final ChunkTemplate template = new ChunkTemplate();
  private final ThinkTags thinkTags = new ThinkTags();
  private @Nullable Output templateOutput;

  /** The first output of the event that is being read. An answer outranks reasoning. */
  private Json eventOutput = JsonReader.absent();

  private boolean eventHasAnswer;
  private boolean tagMayFollow;
  private @Nullable Ending ending;
  private @Nullable String id;
  private @Nullable String model;
  private @Nullable String tier;
  private boolean streamedReasoning;
  private boolean understood;
  private long parsedEvents;

  /** The latest of each count that has to be added to another. */
  private Usage parts = Usage.NONE;

  EventReader(WireFormat format, Attempt attempt) {
    super(attempt);
    this.format = format;
  }

  /** Reads one event, and returns false if it is malformed. Text that is no JSON is a ping. */
  boolean read(byte[] bytes, int from, int to) {
    if (templateOutput != null && template.matches(bytes, from, to)) {
      attempt.output(templateOutput, template.outputBytes());
      return true;
    }
    if (Arrays.equals(bytes, from, to, DONE, 0, DONE.length)) {
      if (attempt.expectsTrailer()) {
        attempt.answerComplete();
      } else {
        done();
      }
      return true;
    }
    if (bytes[from] != '{') {
      return true;
    }
    return JsonReader.read(bytes, from, to, event -> readInFull(event, bytes, from, to));
  }

  private boolean readInFull(Json event, byte[] bytes, int from, int to) {
    if (!event.isPresent()) {
      return false;
    }
    parsedEvents++;
    eventHasAnswer = false;
    tagMayFollow = false;
    format.readEvent(event, this);
    Output held = commit(ChunkTemplate.textBytes(eventOutput));
    templateOutput = tagMayFollow ? null : held;
    if (templateOutput != null) {
      template.learn(event, eventOutput, bytes, from, to);
    }
    eventOutput = JsonReader.absent();
    return true;
  }

  /** How the events so far end the call, if they do. */
  @Nullable Ending ending() {
    return ending;
  }

  boolean parsedAny() {
    return parsedEvents > 0;
  }

  /** Whether the events are in some other format than their path suggests. */
  boolean madeNoSense() {
    return !understood && parsedEvents > MOST_EMPTY_OPENERS;
  }

  @Override
  public void token(Output kind) {
    understood = true;
    streamedReasoning |= kind != Output.ANSWER;
    super.token(kind == Output.REASONING && isSummarized() ? Output.REASONING_SUMMARY : kind);
  }

  private boolean isSummarized() {
    return Providers.summarizesReasoning(
        model != null ? model : attempt.request().model().orElse(""));
  }

  @Override
  public void output(Json value, Output kind) {
    if (!value.hasContent()) {
      return;
    }
    if (!eventOutput.isPresent() || (kind == Output.ANSWER && !eventHasAnswer)) {
      eventOutput = value;
      eventHasAnswer = kind == Output.ANSWER;
    }
    if (kind == Output.ANSWER && isBetweenThinkTags(value)) {
      understood = true;
      streamedReasoning = true;
      super.token(Output.REASONING);
    } else {
      token(kind);
    }
  }

  private boolean isBetweenThinkTags(Json value) {
    String text = thinkTags.arePast() || !attempt.request().streamed() ? null : value.text();
    if (text == null) {
      return false;
    }
    boolean wereOpen = thinkTags.areOpen();
    boolean reasoning = thinkTags.isReasoning(text);
    if (reasoning && !wereOpen) {
      attempt.allWasReasoning();
    }
    tagMayFollow = reasoning || !thinkTags.arePast();
    return reasoning;
  }

  @Override
  public void generationStarted() {
    attempt.generationStarted();
  }

  @Override
  public void reasoningEnded() {
    if (!streamedReasoning) {
      flag(Flag.HIDDEN_REASONING);
    }
  }

  @Override
  public void usageWithCacheApart(Usage usage) {
    parts = parts.updatedBy(usage);
    long cache = parts.cachedTokens().orElse(0L) + parts.cacheWriteTokens().orElse(0L);
    usage(
        usage.toBuilder()
            .inputTokens(parts.inputTokens().map(uncached -> uncached + cache).orElse(null))
            .build());
  }

  @Override
  public void usageWithReasoningApart(Usage usage) {
    parts = parts.updatedBy(usage);
    if (parts.outputTokens().isEmpty() && parts.reasoningTokens().isEmpty()) {
      usage(usage);
      return;
    }
    long reasoning = parts.reasoningTokens().orElse(0L); // Gemini leaves out a count of zero.
    long output = reasoning + parts.outputTokens().orElse(0L);
    usage(usage.toBuilder().outputTokens(output).reasoningTokens(reasoning).build());
  }

  @Override
  public void id(@Nullable String id) {
    if (id != null && !id.equals(this.id)) {
      understood = true;
      this.id = id;
      attempt.updateReply(reply -> reply.id(Names.capped(id)));
    }
  }

  @Override
  public void model(@Nullable String name) {
    if (name != null && !name.equals(model)) {
      understood = true;
      model = Names.capped(name);
      attempt.updateReply(reply -> reply.model(model));
    }
  }

  @Override
  public void serviceTier(@Nullable String tier) {
    // "auto" is only an echo of the request.
    if (tier != null && !tier.equals(this.tier) && isCode(tier) && !tier.equals("auto")) {
      this.tier = tier;
      attempt.updateReply(reply -> reply.serviceTier(tier));
    }
  }

  @Override
  public void upstream(@Nullable String name) {
    if (name != null) {
      attempt.updateReply(reply -> reply.upstream(Names.capped(name)));
    }
  }

  @Override
  public void finishReason(@Nullable String reason) {
    if (reason == null || reason.equals("null")) { // DashScope's word for none.
      return;
    }
    understood = true;
    attempt.answerComplete();
    if (isCode(reason)) {
      attempt.updateReply(reply -> reply.finishReason(reason));
      String word = reason.toLowerCase(Locale.ROOT);
      if (FAILURES.contains(word) || word.endsWith("_error")) {
        failed(word.equals("error") ? null : reason);
      }
    }
  }

  @Override
  public void flag(Flag flag) {
    attempt.flag(flag);
  }

  @Override
  public void done() {
    if (ending == null) {
      ending = Ending.OK;
    }
  }

  @Override
  public void failed(@Nullable String code) {
    if (ending == null || ending.equals(Ending.OK) || ending.equals(Ending.STREAM_ERROR)) {
      ending = attempt.call().errorCodes().ending(code);
    }
  }

  /** A finish reason is a code. Anything else might be the provider's error text. */
  private static boolean isCode(String reason) {
    return reason.length() <= LONGEST_CODE && Names.isWord(reason, "_.-");
  }
}
