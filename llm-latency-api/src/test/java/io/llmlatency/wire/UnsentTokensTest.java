package io.llmlatency.wire;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.testing.Made;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnsentTokensTest {
  @ParameterizedTest
  @CsvSource({"max_tokens, 8, 10, 0", "length, 201, 1, 1800", "stop, 8, 1, 1800"})
  void theSilenceBeforeACapIsDecodingUnlessEveryTokenWasSeen(
      String finish, long chunks, int pace, int tail) {
    CallRecord call =
        Made.at(0)
            .unreported()
            .tokens(900, 201)
            .decode(2_000)
            .timeline(it -> it.lastToken(ofMillis(440)))
            .reply(it -> it.finishReason(finish).outputChunks(chunks))
            .into(LlmLatency.builder().build());

    assertThat(call.timePerOutputToken()).contains(ofMillis(pace));
    assertThat(call.phase(Phase.TAIL).orElse(ofMillis(0))).isEqualTo(ofMillis(tail));
  }
}
