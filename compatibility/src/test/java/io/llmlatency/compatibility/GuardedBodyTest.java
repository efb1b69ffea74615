package io.llmlatency.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.llmlatency.LlmLatency;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.GuardedClient;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.spring.RestClientLatency;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import okio.BufferedSink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpMethod;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.http.codec.json.JacksonJsonEncoder;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** A guard leaves the writing of a body to the client: once, with its codecs, and as it comes. */
class GuardedBodyTest {
  private static final String CHAT_PATH = "/v1/chat/completions";
  private static final byte[] LINE = "{\"lesson\":1}\n".getBytes(UTF_8);

  private final QueueGuard guard =
      QueueGuard.builder(LlmLatency.builder().build()).maxWaiting(1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final BlockingQueue<String> bodies = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> firstByte = new CompletableFuture<>();
  private final CompletableFuture<Void> release = new CompletableFuture<>();
  private HttpServer server;
  private String url;

  /** Its messages can be written only once. */
  public record Chat(String model, boolean stream, int maxTokens, Iterator<String> messages) {
    static Chat saying(String message) {
      return of(List.of(message).iterator());
    }

    static Chat of(Iterator<String> messages) {
      return new Chat("large", true, 9, messages);
    }
  }

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
    url = "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    release.complete(null);
    firstByte.complete(null);
    server.stop(0);
    threads.shutdownNow();
    assertThat(guard.latency().faultCount()).isZero();
  }

  @Test
  void aMutatedWebClientEncodesWithItsOwnCodecs() {
    JsonMapper snakeCase =
        JsonMapper.builder().propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE).build();
    WebClient client =
        webClient()
            .mutate()
            .codecs(
                all -> all.defaultCodecs().jacksonJsonEncoder(new JacksonJsonEncoder(snakeCase)))
            .build();

    for (String message : List.of("hold", "Hello")) {
      Mono<Chat> late = Mono.fromSupplier(() -> Chat.saying(message));
      client
          .post()
          .uri(url + CHAT_PATH)
          .body(late, Chat.class)
          .retrieve()
          .toBodilessEntity()
          .subscribe(null, stopped -> {});

      assertThat(Await.next(bodies, "a request"))
          .contains("\"max_tokens\":9", message, message.equals("hold") ? "large" : "tiny");
    }
  }

  @Test
  void aRestClientEncodesAValueOnce() {
    var client = GuardedClient.restClient(guard, "tiny");

    for (String message : List.of("hold", "Hello")) {
      Task.start(
          () ->
              client
                  .post()
                  .uri(url + CHAT_PATH)
                  .body(Chat.saying(message))
                  .retrieve()
                  .toBodilessEntity());

      assertThat(Await.next(bodies, "a request"))
          .contains(message, message.equals("hold") ? "large" : "tiny");
    }
  }

  @Test
  void aRestClientEncodesALargeValueOnce() {
    String message = "x".repeat(1 << 20);
    int count = (HttpGuard.MAX_BODY_BYTES >> 20) + 2;
    List<String> messages = Collections.nCopies(count, message);
    String whole = new JsonMapper().writeValueAsString(Chat.of(messages.iterator()));

    post(GuardedClient.restClient(guard, "tiny"), Chat.of(messages.iterator()));

    assertThat(Await.next(bodies, "a request"))
        .isEqualTo(whole.substring(0, 1000) + " and " + (whole.length() - 1000) + " more");
  }

  @Test
  void aValueThatFailsHalfWayIsNotSentAsIfItWereWhole() {
    Iterator<String> messages =
        new Iterator<>() {
          private int taken;

          @Override
          public boolean hasNext() {
            return taken < 3;
          }

          @Override
          public String next() {
            if (++taken == 2) {
              throw new IllegalStateException("the database has gone");
            }
            return "message " + taken;
          }
        };

    assertThatThrownBy(() -> post(GuardedClient.restClient(guard, "tiny"), Chat.of(messages)))
        .hasRootCauseMessage("the database has gone");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/courses/7/completions", CHAT_PATH})
  void aWebClientsLiveUploadIsSentAsItComes(String path) {
    Flux<byte[]> lines = Flux.concat(Mono.just(LINE), Mono.fromFuture(firstByte).thenReturn(LINE));

    webClient()
        .post()
        .uri(url + path)
        .header("Content-Type", "application/x-ndjson")
        .body(lines, byte[].class)
        .retrieve()
        .toBodilessEntity()
        .block(Await.PATIENCE);

    assertThat(Await.next(bodies, "a request")).hasLineCount(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/courses/7/completions", CHAT_PATH})
  void aRestClientsLiveUploadIsSentAsItComes(String path) {
    Task.start(() -> stream(path, this::writeLive)).get();

    assertThat(Await.next(bodies, "a request")).hasLineCount(2);
  }

  @Test
  void okHttpsLiveUploadIsSentAsItComesThoughThereIsAQueue() {
    GuardedClient.Poster other = GuardedClient.OKHTTP.under(guard, null);
    String chat = "{\"model\":\"large\",\"stream\":true,\"messages\":[\"hold\"]}";
    Task.start(() -> other.post(url + CHAT_PATH, Map.of(), chat));
    Await.next(bodies, "a request");
    RequestBody live =
        new RequestBody() {
          @Override
          public MediaType contentType() {
            return MediaType.get("application/x-ndjson");
          }

          @Override
          public void writeTo(BufferedSink sink) throws IOException {
            writeLive(sink.outputStream());
          }
        };
    Request request = new Request.Builder().url(url + CHAT_PATH).post(live).build();

    Task.start(() -> GuardedClient.okHttp(guard, "tiny").newCall(request).execute()).get().close();

    assertThat(Await.next(bodies, "a request")).hasLineCount(2);
  }

  /** The writer runs on the caller's thread only if the guard holds the body. */
  @ParameterizedTest
  @ValueSource(strings = {"/mail/v1/messages", CHAT_PATH})
  void aLargeUploadOfUnknownLengthIsNotHeld(String path) throws IOException {
    byte[] megabyte = new byte[1 << 20];
    StreamingHttpOutputMessage.Body video =
        new StreamingHttpOutputMessage.Body() {
          @Override
          public void writeTo(OutputStream out) throws IOException {
            for (int i = 0; i < 100; i++) {
              out.write(megabyte);
            }
          }

          @Override
          public boolean repeatable() {
            return true;
          }
        };
    ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = thread.getCurrentThreadAllocatedBytes();

    stream(path, video);

    assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(60 << 20);
    assertThat(Await.next(bodies, "a request")).endsWith(" and " + ((100 << 20) - 1000) + " more");
  }

  private void post(RestClient client, Chat chat) {
    client.post().uri(url + CHAT_PATH).body(chat).retrieve().toBodilessEntity();
  }

  private WebClient webClient() {
    return GuardedClient.webClient(guard, "tiny", new ReactorClientHttpConnector());
  }

  private int stream(String path, StreamingHttpOutputMessage.Body body) throws IOException {
    ClientHttpRequest request =
        RestClientLatency.create(guard.latency())
            .instrument(new JdkClientHttpRequestFactory(), guard, "tiny")
            .createRequest(URI.create(url + path), HttpMethod.POST);
    request.getHeaders().set("Content-Type", "application/x-ndjson");
    if (request instanceof StreamingHttpOutputMessage streaming) {
      streaming.setBody(body);
    } else {
      body.writeTo(request.getBody());
    }
    try (var response = request.execute()) {
      return response.getStatusCode().value();
    }
  }

  /** Ends only after the server has had its start. */
  private void writeLive(OutputStream out) throws IOException {
    out.write(LINE);
    out.flush();
    firstByte.join();
    out.write(LINE);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      InputStream in = exchange.getRequestBody();
      String body = Character.toString(in.read());
      if ("application/x-ndjson".equals(exchange.getRequestHeaders().getFirst("Content-Type"))) {
        firstByte.complete(null);
      }
      body += new String(in.readNBytes(999), UTF_8);
      long more = in.transferTo(OutputStream.nullOutputStream());
      bodies.add(more == 0 ? body : body + " and " + more + " more");
      if (body.contains("hold")) {
        release.join();
      }
      exchange.sendResponseHeaders(200, -1);
    }
  }
}
