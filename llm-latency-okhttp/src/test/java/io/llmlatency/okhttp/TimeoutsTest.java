package io.llmlatency.okhttp;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Phase;
import io.llmlatency.timeout.Expectation;
import io.llmlatency.timeout.Expiry;
import io.llmlatency.timeout.Hop;
import io.llmlatency.timeout.LimitKind;
import io.llmlatency.timeout.TimeoutCheck;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.SocketPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class TimeoutsTest extends OkHttpFixture {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theClientsTimeoutsAreReadWithNoSetUp(boolean interceptorAlone) throws Exception {
    server.enqueue(stream());
    OkHttpClient client =
        measured(interceptorAlone, new OkHttpClient.Builder().callTimeout(ofSeconds(45)));

    read(client, chat());

    ClientTimeouts timeouts = nextCall().request().timeouts();
    assertThat(timeouts).isEqualTo(OkHttpLatency.timeoutsOf(client));
    assertThat(timeouts.connect()).contains(ofSeconds(10));
    assertThat(timeouts.idle()).contains(ofSeconds(10));
    assertThat(timeouts.total()).contains(ofSeconds(45));
  }

  @Test
  void whatAnInterceptorSetsOutranksTheClientAndTheSdksHeader() throws Exception {
    server.enqueue(stream());
    Interceptor patient =
        chain -> chain.withReadTimeout(90, TimeUnit.SECONDS).proceed(chain.request());

    read(
        measured(true, new OkHttpClient.Builder().addInterceptor(patient)),
        chat().header("X-Stainless-Read-Timeout", "10"));

    ClientTimeouts timeouts = nextCall().request().timeouts();
    assertThat(timeouts.idle()).contains(ofSeconds(90));
    assertThat(timeouts.total()).contains(ClientTimeouts.OFF);
  }

  @Test
  void aDefaultClientFailsABudgetOfTwelveSecondsBeforeAnyCall() {
    TimeoutCheck check =
        TimeoutCheck.builder()
            .client(OkHttpLatency.timeoutsOf(new OkHttpClient()))
            .expect(Expectation.builder().firstToken(ofSeconds(12)).build())
            .logWarnings(false)
            .build();

    assertThat(check.findings()).singleElement().asString().contains("10 s at client", "12 s");
  }

  @Test
  void aRealReadTimeoutIsNamedWithItsPhase() throws Exception {
    server.enqueue(new MockResponse().setSocketPolicy(SocketPolicy.NO_RESPONSE));
    Interceptor waits =
        chain -> {
          try {
            return chain.proceed(chain.request());
          } finally {
            advance(200);
          }
        };
    OkHttpClient client =
        measured(
            true,
            new OkHttpClient.Builder().readTimeout(ofMillis(200)).addNetworkInterceptor(waits));

    assertThatThrownBy(() -> read(client, chat())).isInstanceOf(SocketTimeoutException.class);

    Expiry expiry =
        latency.context().listeners(TimeoutCheck.class).get(0).explain(nextCall()).orElseThrow();
    assertThat(expiry.hop().map(Hop::kind)).contains(LimitKind.IDLE);
    assertThat(expiry.phase()).isEqualTo(Phase.SERVER);
  }
}
