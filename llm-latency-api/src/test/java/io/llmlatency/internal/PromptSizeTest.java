package io.llmlatency.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Usage;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class PromptSizeTest {
  private final CallRequest.Builder request = CallRequest.builder(Instant.EPOCH);

  @Test
  void theServersCountComesFirst() {
    Usage usage = Usage.builder().inputTokens(100L).cachedTokens(150L).build();

    assertThat(PromptSize.of(request.promptTokens(7L).build(), usage))
        .contains(new PromptSize(100, 100, true));
  }

  @Test
  void aGatewaysCountOfZeroIsIgnored() {
    Usage zeros = Usage.of(0, 0);

    assertThat(PromptSize.of(request.build(), zeros)).isEmpty();
    assertThat(PromptSize.of(request.bytes(4_000L).build(), zeros))
        .contains(new PromptSize(1_000, 0, false));
    assertThat(PromptSize.of(request.promptTokens(7L).build(), zeros))
        .contains(new PromptSize(7, 0, true));
  }
}
