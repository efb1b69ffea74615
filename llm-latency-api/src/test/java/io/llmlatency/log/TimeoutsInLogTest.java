package io.llmlatency.log;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Timeline;
import io.llmlatency.testing.Rig;
import java.io.IOException;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TimeoutsInLogTest {
  @Test
  void keepsOffApartFromUnknown() throws IOException {
    ClientTimeouts timeouts =
        ClientTimeouts.builder()
            .connect(ofSeconds(1))
            .idle(ClientTimeouts.OFF)
            .headers(ofMillis(2_500))
            .deadline(ofSeconds(9))
            .idleDeadline(ofSeconds(4))
            .maxAttempts(3)
            .build();
    CallRequest request = CallRequest.builder(Instant.EPOCH).timeouts(timeouts).build();
    Timeline timeline = Timeline.builder().end(ofSeconds(1)).build();
    Evidence evidence = new Evidence(request, timeline, Reply.builder().build(), Set.of());

    byte[] line = CallLogFormat.line(new Rig().latency.replay(evidence));

    assertThat(LineDraft.parse(line, 0, line.length).request().timeouts()).isEqualTo(timeouts);
  }
}
