package io.llmlatency.internal.attribution;

import static io.llmlatency.internal.attribution.Seen.phases;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import org.junit.jupiter.api.Test;

class GenerationTest {
  private final LlmLatency latency =
      LlmLatency.builder().floor(FloorKey.of(null, "m"), Floor.of(ofMillis(100))).build();

  @Test
  void theWaitForTheFirstTokenIsNoPartOfThePace() {
    assertThat(Seen.chunks(3, 1_000, 1_040).attribute().timePerOutputToken())
        .contains(ofMillis(20));
    assertThat(Seen.chunks(1, 1_000, 1_000).attribute().timePerOutputToken()).isEmpty();
  }

  @Test
  void chunksOfSeveralTokensGoByTheServersCount() {
    CallRecord counted = Seen.chunks(26, 500, 2_500).counted(101).attribute();
    CallRecord uncounted = Seen.chunks(26, 500, 2_500).attribute();

    assertThat(counted.timePerOutputToken()).contains(ofMillis(20));
    assertThat(counted.flags()).doesNotContain(Flag.CHUNKS_AS_TOKENS);
    assertThat(uncounted.timePerOutputToken()).contains(ofMillis(80));
    assertThat(uncounted.flags()).contains(Flag.CHUNKS_AS_TOKENS);
  }

  @Test
  void aCountFromBeforeTheStreamWasCutIsIgnored() {
    Seen cut = Seen.chunks(11, 500, 700).counted(1);
    cut.reply.outcome(Outcome.CANCELLED);

    assertThat(cut.attribute().timePerOutputToken()).contains(ofMillis(20));
  }

  @Test
  void aBurstHasNoPaceAndNoSplit() {
    CallRecord call = Seen.chunks(300, 1_700, 1_701).counted(300).into(latency);

    assertThat(call.flags()).contains(Flag.BURST);
    assertThat(call.timePerOutputToken()).isEmpty();
    assertThat(phases(call)).isEqualTo("server 1701");
  }

  @Test
  void aOneWordAnswerIsNoBurst() {
    assertThat(phases(Seen.chunks(1, 300, 300).counted(2).into(latency)))
        .isEqualTo("queue 200, prefill 100");
  }

  @Test
  void hiddenReasoningIsDecodeAndNeverQueue() {
    CallRecord call = Seen.chunks(101, 10_400, 12_400).counted(601, 500).into(latency);

    assertThat(call.timePerOutputToken()).contains(ofMillis(20));
    assertThat(call.split()).isEqualTo(Split.ESTIMATED);
    assertThat(phases(call)).isEqualTo("queue 300, prefill 100, decode 12000");
    assertThat(call.looksLikeSlowServer()).isFalse();
  }

  @Test
  void hiddenReasoningIsCutToTheWait() {
    assertThat(phases(Seen.chunks(101, 3_000, 5_000).counted(601, 500).attribute()))
        .isEqualTo("decode 5000");
  }

  @Test
  void reasoningThatWasAskedForAndNeverCameIsTakenAsHidden() {
    Seen call = Seen.chunks(20, 5_000, 6_000).counted(400);
    call.request.asksForReasoning(true);

    assertThat(call.into(latency).flags()).contains(Flag.HIDDEN_REASONING);
    assertThat(call.into(latency).timePerOutputToken()).isEmpty();
  }

  @Test
  void aModelThatHidReasoningBeforeIsTakenToHideItWhenNoCountComes() {
    Seen uncounted = Seen.chunks(20, 5_000, 6_000);
    uncounted.request.bytes(400L);
    assertThat(uncounted.into(latency).split()).isEqualTo(Split.ESTIMATED);

    Seen.chunks(101, 10_400, 12_400).counted(601, 500).into(latency);

    assertThat(uncounted.into(latency).unsplitReason()).contains(UnsplitReason.HIDDEN_REASONING);
    assertThat(latency.context().mayReasonUnseen(uncounted.request.build())).isTrue();
    assertThat(Seen.chunks(20, 500, 900).counted(60, 0).into(latency).split())
        .isEqualTo(Split.ESTIMATED);
  }

  @Test
  void aModelThatHasLongCountedNoReasoningIsTrustedAgain() {
    Seen.chunks(101, 10_400, 12_400).counted(601, 500).into(latency);
    Seen plain = Seen.chunks(20, 500, 900).counted(60, 0);

    for (int i = 0; i < 100; i++) {
      plain.into(latency);
    }

    assertThat(latency.context().mayReasonUnseen(plain.request.build())).isFalse();
  }

  @Test
  void aModelThatStreamsItsReasoningIsEstimatedLikeAnyOther() {
    Seen call = Seen.chunks(601, 400, 12_400).counted(601, 500);
    call.request.asksForReasoning(true);
    call.reply.reasoningChunks(500);
    assertThat(latency.context().mayReasonUnseen(call.request.build())).isTrue();

    assertThat(phases(call.into(latency))).isEqualTo("queue 300, prefill 100, decode 12000");
    assertThat(latency.context().mayReasonUnseen(call.request.build())).isFalse();
  }

  @Test
  void summarizedReasoningIsPacedByTheAnswerAlone() {
    Seen call = Seen.chunks(56, 2_000, 11_500).counted(551, 500);
    call.timeline.firstAnswer(ofMillis(10_500));
    call.reply.reasoningChunks(5);
    call.flags.add(Flag.SUMMARIZED_REASONING);

    assertThat(call.into(latency).timePerOutputToken()).contains(ofMillis(20));
    assertThat(phases(call.into(latency))).isEqualTo("queue 400, prefill 100, decode 11000");
  }

  @Test
  void aSlowConsumerLosesThePaceAndOnlyALateStartLosesTheSplit() {
    Seen call = Seen.chunks(11, 300, 1_300).counted(11);
    call.timeline.consumerDelayAfterFirstToken(ofMillis(900));
    assertThat(call.into(latency).timePerOutputToken()).isEmpty();
    assertThat(call.into(latency).split()).isEqualTo(Split.ESTIMATED);

    call.timeline.consumerDelayBeforeFirstToken(ofMillis(200));
    assertThat(call.into(latency).unsplitReason()).contains(UnsplitReason.SLOW_CONSUMER);
  }
}
