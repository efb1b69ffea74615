package io.llmlatency.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.TurnPart;
import io.llmlatency.call.TurnRecord;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Turns on a real server, in an application that observes and traces nothing. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WebTurnsTest {
  private final ModelServer server = new ModelServer();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final List<TurnRecord> turns = new CopyOnWriteArrayList<>();
  private ConfigurableApplicationContext context;
  private ConfigurableApplicationContext withoutTurns;

  abstract SpringApplication application();

  @EnableAutoConfiguration
  @RestController
  static class Routes {
    private final ConfigurableApplicationContext context;

    Routes(ConfigurableApplicationContext context) {
      this.context = context;
    }

    @PostMapping("/call/{model}")
    Mono<String> call(@PathVariable String model, @RequestBody String question) {
      return Mono.fromCallable(() -> prompt(model, question).call().content())
          .subscribeOn(Schedulers.boundedElastic());
    }

    /** The future stands for a database's driver, whose thread knows nothing of the request. */
    @PostMapping("/stream/{model}")
    Flux<String> stream(@PathVariable String model, @RequestBody String question) {
      return Mono.fromFuture(
              new CompletableFuture<String>().completeOnTimeout(question, 20, MILLISECONDS))
          .flatMapMany(found -> prompt(model, found).stream().content());
    }

    @PostMapping("/embed/{model}")
    Flux<String> embed(@PathVariable String model, @RequestBody String question) {
      return Mono.just(question)
          .publishOn(Schedulers.boundedElastic())
          .map(context.getBean(model + "EmbeddingModel", EmbeddingModel.class)::embed)
          .flatMapMany(vector -> prompt(model, question).stream().content());
    }

    @PostMapping("/fail")
    Mono<String> fail() {
      return call("ollama", "Weather?").then(Mono.error(new IllegalStateException()));
    }

    @PostMapping("/refuse")
    Mono<String> refuse() {
      return call("ollama", "Weather?")
          .then(Mono.error(new ResponseStatusException(HttpStatus.FORBIDDEN)));
    }

    @PostMapping(path = "/break", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> breakOff() {
      return stream("ollama", "Weather?").concatWith(Mono.error(new IllegalStateException()));
    }

    @PostMapping(path = "/endless", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> endless() {
      return stream("ollama", "Weather?")
          .concatWith(Flux.interval(Duration.ofMillis(20)).take(1_000).map(n -> "more"));
    }

    @PostMapping("/echo")
    String echo(@RequestBody String body) {
      return body;
    }

    @PostMapping(path = "/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> events() {
      return Flux.create(
          sink -> {
            IntStream.range(0, 2_000).forEach(n -> sink.next("event " + n));
            sink.complete();
          });
    }

    ChatClient.ChatClientRequestSpec prompt(String model, String question) {
      return ChatClient.create(context.getBean(model + "ChatModel", ChatModel.class))
          .prompt(question)
          .tools(new SpringAiTest.Weather());
    }
  }

  @BeforeAll
  void start() {
    withoutTurns = run(application(), false);
    SpringApplication measured = application();
    CallListener listener =
        new CallListener() {
          @Override
          public void onCall(CallRecord call) {}

          @Override
          public void onTurn(TurnRecord turn) {
            turns.add(turn);
          }
        };
    measured.addInitializers(app -> app.getBeanFactory().registerSingleton("turns", listener));
    context = run(measured, true);
  }

  @BeforeEach
  void forget() {
    turns.clear();
    server.requests.clear();
  }

  @AfterAll
  void stop() {
    long faults = context.getBean(LlmLatency.class).faultCount();
    server.close();
    context.close();
    withoutTurns.close();
    assertThat(faults).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "call, openAi", "call, anthropic", "call, ollama",
    "stream, openAi", "stream, anthropic", "stream, ollama",
    "embed, openAi", "embed, ollama"
  })
  void aRequestIsOneTurnWithAllItsCalls(String route, String model) {
    TurnRecord turn = assertWholeTurn(route, model);

    assertThat(turn.parts().containsKey(TurnPart.EMBEDDINGS)).isEqualTo(route.equals("embed"));
  }

  @Test
  void requestsAtTheSameTimeKeepTheirOwnCalls() {
    IntStream.range(0, 24)
        .mapToObj(i -> "/stream/" + List.of("openAi", "anthropic", "ollama").get(i % 3))
        .map(path -> send(context, path, "Weather?"))
        .toList()
        .forEach(CompletableFuture::join);

    await().untilAsserted(() -> assertThat(turns).hasSize(24));
    assertThat(turns).allMatch(turn -> turn.calls() == 2 && turn.outcome() == Outcome.OK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/echo", "/events", "/missing"})
  void aRequestThatCallsNoModelIsUnchangedAndIsNoTurn(String path) {
    String body = "0123456789".repeat(path.equals("/echo") ? 800_000 : 1);

    assertThat(seen(context, path, body)).isEqualTo(seen(withoutTurns, path, body));
    assertThat(turns).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/fail", "/break"})
  void aFailureReachesTheClientUnchangedAndFailsTheTurn(String path) {
    assertThat(seen(context, path, "")).isEqualTo(seen(withoutTurns, path, ""));
    assertThat(onlyTurn().outcome()).isEqualTo(Outcome.ERROR);
    assertThat(onlyTurn().name()).isEqualTo("POST " + path);
  }

  @Test
  void aRefusalBelow500IsAnAnswer() {
    assertThat(seen(context, "/refuse", "")).isEqualTo(seen(withoutTurns, "/refuse", ""));
    assertThat(onlyTurn().outcome()).isEqualTo(Outcome.OK);
  }

  @Test
  void aClientThatLeavesCancelsTheTurn() throws Exception {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port(context))) {
      String request = "POST /endless HTTP/1.1\r\nHost: test\r\nContent-Length: 0\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(12)).asString(UTF_8).endsWith("200");
    }

    assertThat(onlyTurn().outcome()).isEqualTo(Outcome.CANCELLED);
  }

  TurnRecord assertWholeTurn(String route, String model) {
    assertThat(send("/" + route + "/" + model)).contains("Sunny");

    TurnRecord turn = onlyTurn();
    assertThat(turn.name()).isEqualTo("POST /" + route + "/{model}");
    assertThat(turn.outcome()).isEqualTo(Outcome.OK);
    assertThat(turn.calls()).isEqualTo(2);
    assertThat(turn.firstAnswer()).isPresent();
    assertThat(server.requests)
        .flatMap(request -> request.headers().keySet())
        .noneMatch(name -> name.regionMatches(true, 0, "X-LLM-Latency", 0, 13));
    return turn;
  }

  String send(String path) {
    return send(context, path, "Weather?").join().body();
  }

  TurnRecord onlyTurn() {
    await().untilAsserted(() -> assertThat(turns).hasSize(1));
    return turns.get(0);
  }

  /** Returns all that a client sees, less what differs from one request to the next. */
  private List<Object> seen(ConfigurableApplicationContext application, String path, String body) {
    return send(application, path, body)
        .handle(
            (response, broken) -> {
              if (broken != null) {
                return List.<Object>of(broken.getCause().getClass());
              }
              Map<String, List<String>> headers = new TreeMap<>(response.headers().map());
              headers.remove("date");
              return response.statusCode() == 200
                  ? List.of(headers, response.body().hashCode())
                  : List.of(headers.keySet(), response.statusCode());
            })
        .join();
  }

  private CompletableFuture<HttpResponse<String>> send(
      ConfigurableApplicationContext application, String path, String body) {
    return client.sendAsync(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port(application) + path))
            .timeout(Duration.ofSeconds(30))
            .header("Content-Type", "text/plain")
            .POST(BodyPublishers.ofString(body))
            .build(),
        BodyHandlers.ofString());
  }

  private static int port(ConfigurableApplicationContext application) {
    return application.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  private ConfigurableApplicationContext run(SpringApplication application, boolean turnsOn) {
    Stream<String> models =
        Stream.of("openai", "anthropic", "ollama")
            .map("spring.ai."::concat)
            .flatMap(
                name ->
                    Stream.of(
                        name + ".base-url=" + server.url(),
                        name + ".api-key=dummy",
                        name + ".chat.options.model=m"));
    Stream<String> others =
        Stream.of(
            "llm-latency.turns=" + turnsOn,
            "management.observations.enable.all=false",
            "spring.http.codecs.max-in-memory-size=16MB",
            "spring.main.banner-mode=off",
            "logging.level.root=off",
            "server.address=127.0.0.1",
            "server.port=0",
            "server.shutdown=immediate");
    return application.run(Stream.concat(models, others).map("--"::concat).toArray(String[]::new));
  }
}
