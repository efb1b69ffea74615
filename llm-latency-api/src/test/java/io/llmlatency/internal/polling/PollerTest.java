package io.llmlatency.internal.polling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.floor.ServerMetrics;
import io.llmlatency.testing.Made;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PollerTest {
  private static final String BUSY =
      "llamacpp:requests_processing 2\nllamacpp:requests_deferred 6\n";

  private final Logger log = Logger.getLogger("io.llmlatency");
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final List<Headers> requests = new CopyOnWriteArrayList<>();
  private final AtomicBoolean hasCalls = new AtomicBoolean(true);
  private final Handler handler =
      new Handler() {
        @Override
        public void publish(LogRecord entry) {
          if (entry.getMessage().contains("server_load")) {
            warnings.add(entry.getMessage());
          }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };
  private HttpServer server;
  private Poller poller;

  @BeforeEach
  void start() throws IOException {
    log.addHandler(handler);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.start();
  }

  @AfterEach
  void stop() throws InterruptedException {
    Optional.ofNullable(poller).ifPresent(Poller::close);
    await(() -> !isPolling());
    server.stop(0);
    log.removeHandler(handler);
  }

  @Test
  void aCallToTheNamedEndpointGainsItsLoadAndNoOtherIsPolledFor() throws InterruptedException {
    ServerMetrics metrics = serve(exchange -> answer(exchange, 200, BUSY));
    List<CallRecord> calls = new CopyOnWriteArrayList<>();
    try (LlmLatency latency =
        LlmLatency.builder().serverMetrics(metrics).listener(calls::add).build()) {
      latency.call("m").endpoint("other.test:443").start().end();
      assertThat(isPolling()).isFalse();

      CallRecorder call = latency.call("m").endpoint(metrics.endpoint()).start();
      await(() -> requests.size() >= 2);
      call.end();

      assertThat(latency.faultCount()).isZero();
    }
    assertThat(calls)
        .extracting(call -> call.reply().serverLoad().flatMap(ServerLoad::waiting))
        .containsExactly(Optional.empty(), Optional.of(6.0));
  }

  @Test
  void pollingEndsSoonAfterTheLastCallAndStartsWithTheNext() throws InterruptedException {
    poll(serve(exchange -> answer(exchange, 200, BUSY)));
    await(() -> requests.size() > 20);

    hasCalls.set(false);
    await(() -> !isPolling());
    requests.clear();
    poller.callStarted();

    await(() -> !requests.isEmpty());
  }

  @Test
  void aPageThatNeverShowsOurCallsIsAnotherServers() throws InterruptedException {
    poll(serve(exchange -> answer(exchange, 200, "llamacpp:requests_processing 0\n")));
    await(() -> requests.size() > 10);

    assertThat(load()).isEmpty();
    assertThat(warnings).singleElement().asString().contains("another server's");
  }

  @Test
  void behindAGatewayTheModelsNameMustMatch() throws InterruptedException {
    String page = "vllm:num_requests_running{model_name=\"other\"} 9\n";
    ServerMetrics metrics = serve(exchange -> answer(exchange, 200, page));
    poll(metrics);
    await(() -> load().isPresent());
    poller.close();
    requests.clear();

    poll(metrics.forEndpoint("gateway.test:443"));
    await(() -> requests.size() > 5);

    assertThat(load()).isEmpty();
  }

  @Test
  void onlyTheGivenHeadersAreSentAndNoneIsLogged() throws InterruptedException {
    ServerMetrics metrics =
        serve(
            exchange -> {
              exchange.getResponseHeaders().add("Set-Cookie", "a=b");
              answer(exchange, 401, "secret");
            });

    assertOneWarning(metrics.withHeader("Authorization", "Bearer secret"), "answers HTTP 401");

    assertThat(requests.get(2).getFirst("Authorization")).isEqualTo("Bearer secret");
    assertThat(requests.get(2).keySet())
        .isSubsetOf("Authorization", "Host", "User-agent", "Content-length");
  }

  @Test
  void noRedirectIsFollowed() throws InterruptedException {
    server.createContext("/elsewhere", exchange -> answer(exchange, 200, BUSY));
    ServerMetrics metrics =
        serve(
            exchange -> {
              exchange.getResponseHeaders().add("Location", "/elsewhere");
              answer(exchange, 302, "moved");
            });

    assertOneWarning(metrics, "no redirect is followed");
  }

  @Test
  void aPageThatIsNoMetricsOfAKnownServer() throws InterruptedException {
    assertOneWarning(
        serve(exchange -> answer(exchange, 200, requests.size() % 2 == 0 ? "<html>" : "up 1")),
        "has no metrics of vLLM");
  }

  @Test
  void aPageThatIsTooLarge() throws InterruptedException {
    assertOneWarning(serve(exchange -> answer(exchange, 200, BUSY.repeat(100_000))), "over 4 MiB");
  }

  @Test
  void aPageThatNeverEnds() throws InterruptedException {
    assertOneWarning(
        serve(exchange -> exchange.sendResponseHeaders(200, 0)), "no answer within 2 s");
  }

  @Test
  void countersThatJumpBetweenReplicas() throws InterruptedException {
    assertOneWarning(
        serve(
            exchange ->
                answer(
                    exchange,
                    200,
                    BUSY + "llamacpp:prompt_tokens_total " + requests.size() % 2 * 1_000)),
        "went back");
  }

  @Test
  void aDeadServer() throws InterruptedException {
    ServerMetrics metrics = serve(exchange -> {});
    server.stop(0);

    poll(metrics);

    await(() -> !warnings.isEmpty());
    assertThat(warnings).singleElement().asString().contains("cannot be read (ConnectException)");
    assertThat(load()).isEmpty();
  }

  @Test
  void figuresComeBackSomeTimeAfterARestart() throws InterruptedException {
    AtomicInteger tokens = new AtomicInteger(1_000);
    poll(serve(exchange -> answer(exchange, 200, BUSY + "llamacpp:prompt_tokens_total " + tokens)));
    await(() -> load().isPresent());

    tokens.set(0);
    await(() -> !warnings.isEmpty());
    int atRestart = requests.size();
    await(() -> requests.size() > atRestart + 20);

    assertThat(load().flatMap(ServerLoad::promptTokens)).contains(0L);
    assertThat(warnings).hasSize(1);
  }

  @Test
  void aBadUrlOrHeaderIsRefusedWithoutBeingQuoted() {
    for (String url :
        List.of(
            "llm:8000/secret",
            "file:///secret",
            "http://me:secret@llm/metrics",
            "http://a b/secret")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ServerMetrics.at(url))
          .withMessageNotContaining("secret")
          .withNoCause();
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ServerMetrics.at("http://llm/metrics").withHeader("X", "secret\r\nY: z"))
        .withMessageNotContaining("secret");
    assertThat(ServerMetrics.at("https://LLM.test/metrics").endpoint()).isEqualTo("llm.test:443");
  }

  private void assertOneWarning(ServerMetrics metrics, String cause) throws InterruptedException {
    poll(metrics);
    await(() -> requests.size() >= 3);

    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("/metrics ", cause)
        .doesNotContain("secret");
    assertThat(load()).isEmpty();
  }

  private Optional<ServerLoad> load() {
    return poller.loadDuring(Made.at(0).evidence());
  }

  private ServerMetrics serve(HttpHandler page) {
    server.createContext(
        "/metrics",
        exchange -> {
          requests.add(exchange.getRequestHeaders());
          page.handle(exchange);
        });
    return ServerMetrics.at(
        "http://127.0.0.1:" + server.getAddress().getPort() + "/metrics?key=secret");
  }

  private void poll(ServerMetrics metrics) {
    poller = new Poller(metrics, hasCalls::get, Duration.ofMillis(5));
    poller.callStarted();
  }

  private static void answer(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length());
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  private static boolean isPolling() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("llm-latency-server-metrics"));
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(5);
    }
  }
}
