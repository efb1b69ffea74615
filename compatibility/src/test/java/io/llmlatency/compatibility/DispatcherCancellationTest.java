package io.llmlatency.compatibility;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Enqueued;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.okhttp.OkHttpLatency;
import java.util.concurrent.CompletableFuture;
import okhttp3.Call;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call is cancelled at 100 ms, while another one keeps OkHttp's dispatcher full until 600 ms. */
@Tag("okhttp")
class DispatcherCancellationTest {
  @RegisterExtension final Fixture fixture = new Fixture();
  private final OkHttpLatency adapter = OkHttpLatency.create(fixture.latency);
  private final OkHttpClient base = new OkHttpClient();
  private Conversation blocker;

  @BeforeEach
  void fillTheDispatcher() {
    base.dispatcher().setMaxRequests(1);
    var unused =
        Enqueued.response(base.newCall(new Request.Builder().url(fixture.server.url()).build()));
    blocker = fixture.server.accept();
  }

  @Test
  void theCallEndsWhenItIsCancelled() {
    Call call = adapter.instrument(base).newCall(chat().build());
    CompletableFuture<Response> response = Enqueued.response(call);

    fixture.at(100);
    call.cancel();
    freeTheDispatcher(response);

    assertThat(onlyCallNeverLeft().flags()).contains(Flag.DISPATCHER_WAIT);
  }

  @ParameterizedTest
  @CsvSource({
    "instrument, scope, wrapper",
    "instrument, scope, request",
    "instrument, handle, wrapper",
    "instrument, handle, request",
    "interceptor, handle, wrapper",
    "interceptor, handle, request"
  })
  void aWrappedCallIsRecordedOnce(String mode, String joinedBy, String stoppedFirst) {
    OkHttpClient client =
        mode.equals("instrument")
            ? adapter.instrument(base)
            : base.newBuilder().addInterceptor(adapter.interceptor()).build();
    CallRecorder wrapper = fixture.latency.call("m").start();
    boolean byHandle = joinedBy.equals("handle");
    Call call =
        client.newCall(
            chat().header(LlmLatency.CALL_HEADER, byHandle ? wrapper.handle() : "").build());
    CompletableFuture<Response> response;
    try (CallScope unused = byHandle ? null : wrapper.makeCurrent()) {
      response = Enqueued.response(call);
    }

    fixture.at(100);
    if (stoppedFirst.equals("wrapper")) {
      wrapper.close();
    }
    call.cancel();
    wrapper.close();
    freeTheDispatcher(response);

    onlyCallNeverLeft();
  }

  private Request.Builder chat() {
    return new Request.Builder()
        .url(fixture.server.url() + "/v1/chat/completions")
        .post(RequestBody.create("{\"model\":\"m\"}", MediaType.get("application/json")));
  }

  private void freeTheDispatcher(CompletableFuture<Response> cancelled) {
    fixture.at(600);
    blocker.reply(200, "{}");
    Await.until("the cancelled call has had its turn", cancelled::isCompletedExceptionally);
  }

  /** The fixture checks that there is no second call. */
  private CallRecord onlyCallNeverLeft() {
    CallRecord call = fixture.call();
    assertThat(call.outcome()).isEqualTo(Outcome.CANCELLED);
    assertThat(call.request().model()).contains("m");
    assertThat(call.duration()).isEqualTo(ofMillis(100));
    assertThat(call.phase(Phase.CLIENT)).contains(ofMillis(100));
    assertThat(call.phases()).doesNotContainKey(Phase.SERVER);
    return call;
  }
}
