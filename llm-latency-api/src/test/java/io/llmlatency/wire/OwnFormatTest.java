package io.llmlatency.wire;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.testing.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OwnFormatTest {
  /** The example that docs/providers.md links to. */
  static class Acme implements WireFormat {
    @Override
    public boolean matches(String path) {
      return path.endsWith("/acme/generate");
    }

    @Override
    public boolean readRequest(String path, Json body, CallRequest.Builder request) {
      request.provider("acme").model(body.get("engine").text());
      return true;
    }

    @Override
    public void readEvent(Json event, ReplySink reply) {
      if (event.get("piece").hasText()) {
        reply.token();
      }
      if (event.get("last").isTrue()) {
        reply.done();
      }
    }
  }

  @Test
  void ownFormatIsFramedAndRead() {
    Rig rig = new Rig(LlmLatency.builder().format(new Acme()));

    CallRecord call =
        new Playback(rig, "/acme/generate", "{'engine':'e'}", Framing.JSON_LINES)
            .events("{'piece':'a'}", "{'piece':'b'}", "{'last':true}")
            .end();

    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.request().model()).contains("e");
    assertThat(call.timePerOutputToken()).contains(ofMillis(100));
  }

  @Test
  void formatThatThrowsCostsOnlyTheFigures() {
    WireFormat broken =
        new Acme() {
          @Override
          public void readEvent(Json event, ReplySink reply) {
            throw new IllegalStateException();
          }
        };
    Rig rig = new Rig(LlmLatency.builder().format(broken));

    new Playback(rig, "/acme/generate", "{}", Framing.SSE).events("{}", "{}").exchange.bodyEnded();

    assertThat(rig.latency.faultCount()).isOne();
    assertThat(rig.calls.get(0).outcome()).isEqualTo(Outcome.OK);
    assertThat(rig.calls.get(0).flags()).contains(Flag.UNREADABLE);
  }

  @ParameterizedTest
  @EnumSource
  void aliasReadsAsItsStandardPath(Sample sample) {
    Rig rig = new Rig(LlmLatency.builder().pathAlias("/ask", sample.path));

    CallRecord call =
        new Playback(rig, "/gateway/ask", Playback.STREAMED, sample.framing)
            .events(sample.events.toArray(String[]::new))
            .end();

    assertThat(call).isEqualTo(sample.play());
  }

  @Test
  void badAliasIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LlmLatency.builder().pathAlias("/ask", "/v1/embeddings"))
        .withMessageContainingAll("standardPath", "/v1/embeddings");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LlmLatency.builder().pathAlias("https://gateway/ask", "/v1/messages"))
        .withMessageContaining("ending");
  }
}
