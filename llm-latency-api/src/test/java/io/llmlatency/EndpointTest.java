package io.llmlatency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointTest {
  private final CallBuilder call = new Rig().latency.call("m");

  @ParameterizedTest
  @CsvSource({
    "gpu:8000, gpu:8000",
    "gpu, gpu",
    "[::1]:8000, [::1]:8000",
    "http://user:SECRET@host:11434, host:11434",
    "http://user:SE@CRET@my_host/, my_host:80",
    "HTTPS://API.Example.com/v1/chat?key=SECRET#SECRET, api.example.com:443",
    "https://host?key=SECRET, host:443",
    "grpc://[::1]:50051, [::1]:50051"
  })
  void onlyTheHostAndPortAreKept(String given, String kept) {
    assertThat(call.endpoint(given).request().endpoint()).contains(kept);
  }

  @ParameterizedTest
  @ValueSource(strings = {"::1", "[::1]"})
  void anAdaptersIpv6HostGetsOnePairOfBrackets(String host) {
    FakeRequest chat = FakeRequest.chat();
    FakeRequest request = new FakeRequest(host, chat.path(), chat.body(), chat.headers());

    assertThat(new Rig().latency.http().describe(request).orElseThrow().endpoint())
        .contains("[::1]:" + request.port());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "user:SECRET@host:11434",
        "host:SECRET",
        "host:11434/v1?key=SECRET",
        "http://SECRET:12/34@host",
        "http://user:SECRET",
        "Bearer SECRET"
      })
  void anythingElseIsRefusedWithoutBeingRepeated(String given) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> call.endpoint(given))
        .withMessage("endpoint must be host:port or a URL")
        .withNoCause();
  }
}
