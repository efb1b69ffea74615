package io.llmlatency.internal.attribution;

import static io.llmlatency.internal.attribution.Seen.phases;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import org.junit.jupiter.api.Test;

class AttributionTest {
  private final Seen call = Seen.chunks(11, 1_000, 1_200);

  @Test
  void reportedPrefillIsTakenAsGivenAndTheRestOfTheWaitIsQueue() {
    call.timeline.attemptStart(ofMillis(5)).sent(ofMillis(50)).handshake(ofMillis(30));
    call.reported.prefill(ofMillis(120));

    assertThat(call.attribute().split()).isEqualTo(Split.REPORTED);
    assertThat(phases(call.attribute()))
        .isEqualTo("client 5, network 75, queue 800, prefill 120, decode 200");
  }

  @Test
  void reportedPrefillIsCutToTheWait() {
    call.reported.prefill(ofMillis(5_000));

    assertThat(phases(call.attribute())).isEqualTo("prefill 1000, decode 200");
  }

  @Test
  void anOldHandshakeYieldsToAReportedPrefill() {
    call.timeline.handshake(ofMillis(400));
    call.reported.prefill(ofMillis(900));

    assertThat(phases(call.attribute())).isEqualTo("network 100, prefill 900, decode 200");
  }

  @Test
  void timeToTheHeadersIsNotNetwork() {
    call.timeline.sent(ofMillis(2)).headers(ofMillis(999));

    assertThat(phases(call.attribute())).isEqualTo("network 2, server 998, decode 200");
    assertThat(call.attribute().flags()).contains(Flag.NETWORK_PARTIAL);
  }

  @Test
  void withoutAHandshakeTheServersTotalGivesTheRoundTrip() {
    call.reported.total(ofMillis(1_130));
    assertThat(call.attribute().roundTrip()).contains(ofMillis(70));

    call.reported.total(ofMillis(1_300));
    assertThat(call.attribute().roundTrip()).isEmpty();
  }

  @Test
  void loadingTheModelIsQueueAndAColdStart() {
    call.reported.prefill(ofMillis(100)).load(ofMillis(850));

    assertThat(phases(call.attribute())).isEqualTo("queue 900, prefill 100, decode 200");
    assertThat(call.attribute().flags()).contains(Flag.COLD_START);
  }

  @Test
  void aWholeAnswerIsSplitOnlyByTheServersTimings() {
    Seen whole = Seen.nothingUntil(1_000);
    whole.request.streamed(false);
    assertThat(whole.attribute().unsplitReason()).contains(UnsplitReason.NOT_STREAMED);

    whole.reported.prefill(ofMillis(100)).decode(ofMillis(600));
    assertThat(phases(whole.attribute())).isEqualTo("queue 300, prefill 100, decode 600");
  }

  @Test
  void slowdownHoldsTheDecodeThatAServerDoesNotReport() {
    Floor floor = Floor.of(ofMillis(100)).withPace(ofMillis(10));
    Seen whole = Seen.nothingUntil(3_300).counted(101);
    whole.request.streamed(false);
    whole.reported.queue(ofMillis(200)).prefill(ofMillis(100));

    CallRecord slow = whole.into(LlmLatency.builder().floor(FloorKey.of(null, "m"), floor).build());

    assertThat(phases(slow)).isEqualTo("queue 200, prefill 100, server 3000");
    assertThat(slow.slowdown()).contains(ofMillis(2_000));
  }

  @Test
  void aCallThatNeverReachedTheServerIsAllNetwork() {
    Seen refused = Seen.nothingUntil(300);
    refused.timeline.sent(null);
    refused.reply.outcome(Outcome.ERROR);

    assertThat(phases(refused.attribute())).isEqualTo("network 300");
  }

  @Test
  void aStreamWithNoTokenHasNoDecode() {
    CallRecord empty = Seen.nothingUntil(300).attribute();

    assertThat(empty.phases()).doesNotContainKeys(Phase.DECODE, Phase.QUEUE, Phase.PREFILL);
    assertThat(empty.unsplitReason()).contains(UnsplitReason.NO_OUTPUT);
  }
}
