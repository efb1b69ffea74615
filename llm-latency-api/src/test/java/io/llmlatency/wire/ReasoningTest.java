package io.llmlatency.wire;

import static io.llmlatency.wire.Sample.ANTHROPIC;
import static io.llmlatency.wire.Sample.BEDROCK_CONVERSE;
import static io.llmlatency.wire.Sample.CHAT;
import static io.llmlatency.wire.Sample.GEMINI;
import static io.llmlatency.wire.Sample.OLLAMA;
import static io.llmlatency.wire.Sample.RESPONSES;
import static io.llmlatency.wire.TimedStream.phases;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.testing.Rig;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reasoning that is not streamed is taken out of the wait, and the rest is split as ever. */
class ReasoningTest {
  private static final String ITEM_ADDED =
      "{'type':'response.output_item.added','item':{'type':'reasoning'}}";
  private static final String ITEM_DONE = ITEM_ADDED.replace("added", "done");
  private static final String THINKING =
      "{'type':'content_block_start','content_block':{'type':'thinking','thinking':''}}";
  private static final String SIGNATURE =
      "{'type':'content_block_delta','delta':{'type':'signature_delta','signature':'c2ln'}}";

  private final TimedStream responses = new TimedStream(RESPONSES);
  private final TimedStream anthropic = new TimedStream(ANTHROPIC).at(5, ANTHROPIC.events.get(0));

  @Test
  void aMarkerOutranksThePace() {
    responses.at(400, ITEM_ADDED).at(1_600, ITEM_DONE).words(1_600, 21);
    CallRecord call = responses.and(completed(121, 100)).end();

    assertThat(phases(call)).isEqualTo("queue 300, prefill 100, decode 1400");
    assertThat(call.flags()).contains(Flag.HIDDEN_REASONING);
    assertThat(call.timePerOutputToken()).contains(ofMillis(10));
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 1_850})
  void aMarkerThatTheTokensContradictYieldsToThem(int markerMillis) {
    responses.at(markerMillis, ITEM_ADDED).at(2_000, ITEM_DONE).words(2_000, 21);

    assertThat(phases(responses.and(completed(121, 100)).end()))
        .isEqualTo("queue 900, prefill 100, decode 1200");
  }

  @Test
  void anEmptyReasoningItemHidesNothing() {
    CallRecord call =
        responses.at(400, ITEM_ADDED, ITEM_DONE).words(400, 21).and(completed(21, 0)).end();

    assertThat(phases(call)).isEqualTo("queue 300, prefill 100, decode 200");
    assertThat(call.flags()).doesNotContain(Flag.HIDDEN_REASONING);
  }

  @Test
  void reasoningAfterTheAnswerBeganIsNoPartOfTheWait() {
    responses.words(400, 10).at(495, ITEM_ADDED).at(1_495, ITEM_DONE).words(1_500, 11);
    CallRecord call = responses.and(completed(121, 100)).end();

    assertThat(phases(call)).isEqualTo("queue 300, prefill 100, decode 1200");
    assertThat(call.timePerOutputToken()).contains(ofMillis(10));
  }

  @Test
  void omittedThinkingNeedsNoCountOfItsOwn() {
    CallRecord call =
        anthropic.at(400, THINKING).at(1_400, SIGNATURE).words(1_400, 21).and(stop(121)).end();

    assertThat(phases(call)).isEqualTo("queue 300, prefill 100, decode 1200");
    assertThat(call.timePerOutputToken()).contains(ofMillis(10));
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 2_000})
  void withNeitherACountNorASoundMarkerTheWaitStaysUnsplit(int markerMillis) {
    anthropic.at(markerMillis, THINKING).at(2_000, SIGNATURE).words(2_000, 21);
    CallRecord call = anthropic.and(stop(121)).end();

    assertThat(call.unsplitReason()).contains(UnsplitReason.HIDDEN_REASONING);
    assertThat(call.timePerOutputToken()).isEmpty();
  }

  @Test
  void bedrockMarksOnlyTheStartOfItsMessage() {
    CallRecord call =
        new TimedStream(BEDROCK_CONVERSE)
            .at(400, "{'role':'assistant'}")
            .at(1_400, "{'delta':{'reasoningContent':{'signature':'c2ln'}}}")
            .words(1_400, 21)
            .and("{'stopReason':'end_turn'}", "{'usage':{'inputTokens':30,'outputTokens':121}}")
            .end();

    assertThat(phases(call)).isEqualTo("queue 300, prefill 100, decode 1200");
  }

  @Test
  void googlesCloneCountsReasoningOnlyInItsTotal() {
    CallRecord call =
        new TimedStream(CHAT)
            .words(1_400, 21)
            .and(
                "{'model':'gemini-x','choices':[{'finish_reason':'stop'}],"
                    + "'usage':{'prompt_tokens':30,'completion_tokens':21,'total_tokens':151}}")
            .end();

    assertThat(call.reply().usage().outputTokens()).contains(121L);
    assertThat(phases(call)).isEqualTo("queue 300, prefill 100, decode 1200");
  }

  @Test
  void aGeminiCallThatThoughtDoesNotCostTheNextItsPace() {
    Rig rig = new Rig();
    for (String thoughts : List.of(",'thoughtsTokenCount':50", "")) {
      new Playback(rig, GEMINI.path, Playback.STREAMED, Framing.SSE)
          .events(GEMINI.chunk("a", 0), GEMINI.chunk("bcdefghijk", 1))
          .events(
              "{'candidates':[{'finishReason':'STOP'}],"
                  + "'usageMetadata':{'candidatesTokenCount':11"
                  + thoughts
                  + "}}")
          .exchange
          .bodyEnded();
      rig.clock.at(0);
    }

    assertThat(rig.calls.get(1).flags()).doesNotContain(Flag.HIDDEN_REASONING);
    assertThat(rig.calls.get(1).timePerOutputToken()).contains(ofMillis(10));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          <think>|hm|hm|hm|</think>|Yes            ; 600
          \\n|<|think|>|hm|</|think|>|Yes          ; 900
          <think>hm|a < b|<</think>Yes|!           ; 300
          \\u003cthink\\u003e|\\u003c/think>\\n|Yes ; 300
          <think></think>|Yes                      ; 200
          <think>|hm|hm                            ;
          <|thing>|Yes                             ; 100
          Use|<think>|tags|</think>                ; 100
          """)
  void textBetweenLeadingThinkTagsIsReasoning(String pieces, Long answerMillis) {
    for (Sample sample : List.of(CHAT, OLLAMA, RESPONSES)) {
      Playback playback = sample.open();
      for (String piece : pieces.split("\\|", -1)) {
        playback.events(sample.chunk(piece, 0));
      }
      CallRecord call = playback.end();

      assertThat(call.timeline().firstToken()).contains(ofMillis(100));
      assertThat(call.timeline().firstAnswer().orElse(null))
          .isEqualTo(answerMillis == null ? null : ofMillis(answerMillis));
    }
  }

  private static String completed(int output, int reasoning) {
    return "{'type':'response.completed','response':{'status':'completed','usage':{'input_tokens':30,"
        + "'output_tokens':%d,'output_tokens_details':{'reasoning_tokens':%d}}}}"
            .formatted(output, reasoning);
  }

  private static String stop(int output) {
    return "{'type':'message_delta','delta':{'stop_reason':'end_turn'},'usage':{'output_tokens':"
        + output
        + "}}";
  }
}
