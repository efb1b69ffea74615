package io.llmlatency.compatibility.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.Outcome;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("okhttp")
class OkHttpInterceptorTest extends RawClientContract {
  @Override
  Caller connect(Caller.Settings settings) {
    return new OkHttpCaller(
        settings,
        (adapter, client) -> client.newBuilder().addInterceptor(adapter.interceptor()).build());
  }

  /**
   * Before 5.4 an interceptor does not hear of {@code cancel()}, so the call lasts until its next
   * use.
   */
  @Test
  @Override
  void cancellingEndsTheCallThoughNobodyIsReading() {
    Answer answer = open(10);
    answer.cancel();
    server.awaitHangUp();
    answer.close();

    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
  }
}
