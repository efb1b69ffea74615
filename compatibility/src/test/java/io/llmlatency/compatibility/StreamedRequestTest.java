package io.llmlatency.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.FileUpload;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.compatibility.testing.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Request bodies that can be read only as they are sent. The AWS SDK has none. */
class StreamedRequestTest {
  @RegisterExtension final Fixture fixture = new Fixture();
  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BEDROCK")
  void theModelIsRecordedThoughTheBodyClosesItsSink(FileUpload client) throws IOException {
    String body = "{\"max_tokens\":9,\"model\":\"m\"}";

    post(client, body);

    CallRecord call = fixture.call();
    assertThat(call.request().model()).contains("m");
    assertThat(call.request().bytes()).contains((long) body.length());
    assertThat(fixture.span("chat m").getAttributes().toString()).contains("gen_ai.operation.name");
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BEDROCK")
  void aPostThatIsNoLlmCallCountsInNoFigure(FileUpload client) throws IOException {
    post(client, "{\"to\":\"+1555\",\"text\":\"Hello\"}");
    post(client, "to=1555&text=Hello");

    assertThat(fixture.metrics().toString()).doesNotContain("llm.latency.calls", "gen_ai");
    assertThat(fixture.spans()).isEmpty();
    post(client, "{\"model\":\"m\",\"messages\":[]}");
    assertThat(fixture.call().request().inFlightAtStart()).contains(0);
  }

  private void post(FileUpload client, String body) throws IOException {
    Path file = Files.writeString(directory.resolve("body"), body);
    Task<Object> posting =
        Task.start(
            () -> {
              client.post(fixture.latency, fixture.server.url(), file);
              return null;
            });
    Conversation server = fixture.server.accept();
    server.reply(200, "{}");
    posting.get();
    assertThat(server.body()).isEqualTo(body);
  }
}
