package io.llmlatency.wire;

import static io.llmlatency.wire.Playback.delta;
import static io.llmlatency.wire.Sample.ANTHROPIC;
import static io.llmlatency.wire.Sample.CHAT;
import static io.llmlatency.wire.Sample.GEMINI;
import static io.llmlatency.wire.TimedStream.millis;
import static io.llmlatency.wire.TimedStream.phases;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import io.llmlatency.call.UnsplitReason;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tokens that were made before the first chunk left are decode, and never queue. */
class HeldTokensTest {
  private final TimedStream chat = new TimedStream(CHAT);

  @Test
  void aRunningCountSaysHowManyTheFirstChunkHeld() {
    String chunk =
        "{'candidates':[{'content':{'parts':[{'text':'x'}]}}],"
            + "'usageMetadata':{'promptTokenCount':30,'candidatesTokenCount':%d}}";
    CallRecord call =
        new TimedStream(GEMINI)
            .at(400, chunk.formatted(31))
            .at(500, chunk.formatted(41), "{'candidates':[{'finishReason':'STOP'}]}")
            .end();

    assertThat(phases(call)).isEqualTo("prefill 100, decode 400");
    assertThat(call.timePerOutputToken()).contains(ofMillis(10));
    assertThat(call.flags()).contains(Flag.HELD_TOKENS);
  }

  @Test
  void withoutARunningCountTheTextsLengthSaysIt() {
    chat.at(400, CHAT.chunk(" word".repeat(31), 0));
    for (int i = 1; i <= 4; i++) {
      chat.at(400 + 50 * i, CHAT.chunk(" word".repeat(5), i));
    }
    CallRecord call = chat.and(usage("'completion_tokens':51")).end();

    assertThat(phases(call)).isEqualTo("prefill 100, decode 500");
    assertThat(call.timePerOutputToken()).contains(ofMillis(10));
  }

  @Test
  void beforeSingleTokensTheFirstChunkHeldAllTheOthers() {
    chat.at(690, CHAT.chunk(" a".repeat(60), 0)).words(700, 20);

    assertThat(phases(chat.and(usage("'completion_tokens':80")).end()))
        .isEqualTo("prefill 100, decode 790");
  }

  @Test
  void aShortFirstChunkBeforeLongOnesHoldsNothingBack() {
    chat.at(300, CHAT.chunk(" word", 0));
    for (int i = 1; i <= 4; i++) {
      chat.at(300 + 250 * i, CHAT.chunk(" word".repeat(25), i));
    }

    assertThat(phases(chat.and(usage("'completion_tokens':101")).end()))
        .isEqualTo("queue 200, prefill 100, decode 1000");
  }

  @Test
  void aCountThatDoesNotRunIsIgnored() {
    CallRecord call =
        new TimedStream(ANTHROPIC)
            .at(300, ANTHROPIC.events.get(0), ANTHROPIC.chunk(" word".repeat(21), 0))
            .words(310, 20)
            .and(
                "{'type':'message_delta','delta':{'stop_reason':'end_turn'},'usage':{'output_tokens':41}}")
            .end();

    assertThat(phases(call)).isEqualTo("prefill 100, decode 400");
  }

  @Test
  void aFiltersBlockMayTakeSeveralReads() {
    String[] half = Collections.nCopies(20, CHAT.chunk(" word", 0)).toArray(String[]::new);
    CallRecord call =
        chat.at(490, half).at(490.2, half).at(889.8, half).at(890, half).and("[DONE]").end();

    assertThat(phases(call)).isEqualTo("prefill 100, decode 790");
    assertThat(call.timePerOutputToken()).contains(ofMillis(10));
  }

  @Test
  void reasoningThatComesInOneChunkHasItsOwnCount() {
    CallRecord call =
        chat.at(590, delta("'reasoning_content':'brief'"))
            .words(600, 20)
            .and(usage("'completion_tokens':70,'reasoning_tokens':50"))
            .end();

    assertThat(phases(call)).isEqualTo("prefill 100, decode 690");
  }

  @Test
  void aStallSoonAfterTheFirstTokenIsNoBlock() {
    CallRecord call = chat.words(300, 5).words(2_000, 5).and(usage("'completion_tokens':10")).end();

    assertThat(millis(call, Phase.QUEUE)).isEqualTo(200);
  }

  @Test
  void tooFewLaterTokensLeaveTheWaitUnsplit() {
    CallRecord call =
        chat.at(2_090, CHAT.chunk(" word".repeat(200), 0))
            .words(2_120, 1)
            .and(usage("'completion_tokens':201"))
            .end();

    assertThat(call.unsplitReason()).contains(UnsplitReason.HELD_TOKENS);
    assertThat(call.phases()).doesNotContainKey(Phase.QUEUE);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aGatewaysFillerIsNoCount(int filler) {
    CallRecord call = chat.words(100, 21).and(usage("'completion_tokens':" + filler)).end();

    assertThat(call.timePerOutputToken()).contains(ofMillis(10));
    assertThat(call.flags()).contains(Flag.CHUNKS_AS_TOKENS);
  }

  private static String usage(String members) {
    return "{'choices':[{'finish_reason':'stop'}],'usage':{'prompt_tokens':30," + members + "}}";
  }
}
