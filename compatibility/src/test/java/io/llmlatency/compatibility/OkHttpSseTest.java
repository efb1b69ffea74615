package io.llmlatency.compatibility;

import static io.llmlatency.compatibility.testing.Dialect.OPENAI;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.okhttp.OkHttpLatency;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.sse.EventSource;
import okhttp3.sse.EventSourceListener;
import okhttp3.sse.EventSources;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("okhttp")
class OkHttpSseTest {
  @RegisterExtension final Fixture fixture = new Fixture();
  private final OkHttpClient client =
      OkHttpLatency.create(fixture.latency).instrument(new OkHttpClient());
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();

  @Test
  void cancellingTheSourceCancelsTheCall() {
    EventSource source = open("");
    Conversation server =
        fixture.server.accept().respond(200, OPENAI.contentType()).send(OPENAI.token("The"));
    assertThat(Await.next(events, "an event")).contains("The");
    source.cancel();

    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
    server.awaitHangUp();
  }

  /** An event source stops the call timeout's timer when the stream opens. */
  @Test
  void theCallTimeoutEndsAtTheHeaders() throws InterruptedException {
    open("");
    OPENAI.serve(fixture.server.accept()); // So that loading classes does not use up the timeout.
    fixture.answeredCall();
    EventSource source = open(client.newBuilder().callTimeout(ofMillis(700)).build(), "");
    Conversation server = fixture.server.accept().respond(200, OPENAI.contentType());
    Thread.sleep(800);
    server.send(OPENAI.token("late"));
    Await.until("an event", () -> events.stream().anyMatch(event -> event.contains("late")));
    source.cancel();

    CallRecord call = fixture.call();
    assertThat(call.outcome()).isEqualTo(Outcome.CANCELLED);
    assertThat(call.request().timeouts().headers()).contains(ofMillis(700));
    assertThat(call.request().timeouts().total()).contains(ClientTimeouts.OFF);
  }

  /** Version 4 discards the client's event listener, the only hook on the caller's thread. */
  @Test
  void aHandleKeepsTheParentAndTheDispatchersWait() throws Exception {
    IntStream.range(0, 5).forEach(i -> open(""));
    try (CallRecorder sixth = fixture.underParent(() -> fixture.latency.call("m").start())) {
      open(sixth.handle());
      assertThat(serveSix().phase(Phase.CLIENT)).contains(ofMillis(2000));
    }

    assertThat(fixture.spans("chat m").get(5).getParentSpanId())
        .isEqualTo(fixture.span("parent").getSpanId());
  }

  @Test
  @EnabledIfSystemProperty(named = "okhttp.expected", matches = "5.*")
  void version5NeedsNoHandle() throws Exception {
    IntStream.range(0, 5).forEach(i -> open(""));
    fixture.underParent(() -> open(""));

    assertThat(serveSix().flags()).contains(Flag.DISPATCHER_WAIT);
    assertThat(fixture.spans("chat m").get(5).getParentSpanId())
        .isEqualTo(fixture.span("parent").getSpanId());
  }

  /** Five streams take 2000 ms. Returns the sixth, which had to wait for them. */
  private CallRecord serveSix() {
    List<Conversation> firstFive = Stream.generate(fixture.server::accept).limit(5).toList();
    fixture.at(2000);
    firstFive.forEach(OPENAI::serve);
    IntStream.range(0, 5).forEach(i -> fixture.answeredCall());
    OPENAI.serve(fixture.server.accept());
    return fixture.answeredCall();
  }

  private EventSource open(String handle) {
    return open(client, handle);
  }

  private EventSource open(OkHttpClient client, String handle) {
    Request request =
        new Request.Builder()
            .url(fixture.server.url() + "/v1/chat/completions")
            .header(LlmLatency.CALL_HEADER, handle)
            .post(
                RequestBody.create(
                    "{\"model\":\"m\",\"stream\":true}", MediaType.get("application/json")))
            .build();
    return EventSources.createFactory(client)
        .newEventSource(
            request,
            new EventSourceListener() {
              @Override
              public void onEvent(EventSource source, String id, String type, String data) {
                events.add(data);
              }
            });
  }
}
