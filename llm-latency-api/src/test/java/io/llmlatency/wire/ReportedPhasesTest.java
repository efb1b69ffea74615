package io.llmlatency.wire;

import static io.llmlatency.wire.Sample.CHAT;
import static io.llmlatency.wire.TimedStream.millis;
import static io.llmlatency.wire.TimedStream.phases;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.UnsplitReason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each figure that a server gives is used, and time in none of them is not its queue. */
class ReportedPhasesTest {
  private static final String ANSWER = "'choices':[{'finish_reason':'stop'}]";

  private final TimedStream chat = new TimedStream(CHAT).words(600, 21);

  @Test
  void aRelaysTimeIsNotTheServersQueue() {
    CallRecord call =
        chat.and("{'usage':{'queue_time':0.005,'prompt_time':0.02,'completion_time':0.2}}").end();

    assertThat(phases(call)).isEqualTo("queue 5, prefill 20, server 575, decode 200");
    assertThat(call.split()).isEqualTo(Split.REPORTED);
    assertThat(call.unsplitReason()).contains(UnsplitReason.UNREPORTED);
  }

  @Test
  void aTotalShowsThatItIsNetwork() {
    chat.and("{'time_info':{'queue_time':0.005,'prompt_time':0.02,'total_time':0.225}}");

    assertThat(phases(chat.end())).isEqualTo("network 575, queue 5, prefill 20, decode 200");
  }

  @Test
  void aLongerDecodeThanWasSeenComesOutOfTheWait() {
    CallRecord call =
        chat.and("{'timings':{'prompt_ms':100,'predicted_ms':500,'predicted_n':51}}").end();

    assertThat(phases(call)).isEqualTo("queue 200, prefill 100, decode 500");
    assertThat(call.timePerOutputToken()).contains(ofMillis(10));
  }

  @Test
  void aWholeAnswerKeepsAQueueThatIsItsOnlyFigure() {
    CallRecord call =
        Playback.whole(
            CHAT.path, "{" + ANSWER + "}", "x-queue-time", "60", "x-inference-time", "40");

    assertThat(phases(call)).isEqualTo("queue 60, server 40");
    assertThat(call.unsplitReason()).contains(UnsplitReason.NOT_STREAMED);
  }

  @Test
  void fireworksTimesAWholeAnswerInItsBodyOrItsHeaders() {
    String metrics =
        "'prefill-queue-duration':0.05,'prefill-duration':0.01,'generation-duration':0.04";
    CallRecord inBody =
        Playback.whole(CHAT.path, "{" + ANSWER + ",'perf_metrics':{" + metrics + "}}");
    CallRecord inHeaders =
        Playback.whole(
            CHAT.path,
            "{" + ANSWER + "}",
            "fireworks-server-time-to-first-token",
            "0.06",
            "fireworks-server-processing-time",
            "0.1");

    assertThat(phases(inBody)).isEqualTo("queue 50, prefill 10, decode 40");
    assertThat(phases(inHeaders)).isEqualTo("server 60, decode 40");
  }

  @ParameterizedTest
  @CsvSource({"899, 0", "900, 100", "1800, 1000"})
  void timeAfterTheLastTokenIsTheTailFrom100Millis(int endMillis, long tail) {
    CallRecord call = chat.at(endMillis, "[DONE]").end();

    assertThat(millis(call, Phase.TAIL)).isEqualTo(tail);
    assertThat(millis(call, Phase.DECODE)).isEqualTo(endMillis - 600 - tail);
  }

  @Test
  void aStreamThatStallsAndFailsHasNoTail() {
    assertThat(chat.at(1_800, "{'error':'gone'}").end().phases()).doesNotContainKey(Phase.TAIL);
  }

  @Test
  void aCallerWhoComesBackLateMakesNoTail() {
    Playback playback = CHAT.open().events(CHAT.chunk("a", 0), CHAT.chunk("b", 1));
    playback.rig.clock.at(2_000);
    playback.exchange.awaitingBody();
    playback.bytes(Framing.SSE.frame("[DONE]"));

    assertThat(playback.rig.onlyCall().phases()).doesNotContainKey(Phase.TAIL);
  }
}
