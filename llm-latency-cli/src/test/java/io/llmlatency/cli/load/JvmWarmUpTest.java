package io.llmlatency.cli.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.OkHttpClient;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JvmWarmUpTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void takesThePathOfARealCall(boolean tls) throws IOException {
    List<CallRecord> calls = new CopyOnWriteArrayList<>();
    OkHttpClient client = Sender.client(Duration.ofMinutes(1));

    JvmWarmUp.run(LlmLatency.builder().listener(calls::add), client, tls);

    assertThat(calls)
        .isNotEmpty()
        .allMatch(
            call ->
                call.outcome() == Outcome.OK
                    && call.timeline().tenthToken().isPresent()
                    && call.timeline().tls().isPresent() == tls);
    assertThat(client.connectionPool().connectionCount()).isZero();
  }
}
