package io.llmlatency.compatibility;

import static io.llmlatency.compatibility.testing.Dialect.OPENAI;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.Outcome;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.jdk.JdkLatency;
import io.llmlatency.timeout.TimeoutFinding;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to the JDK's client. */
@Tag("jdk")
class JdkClientTest {
  private static final String CHAT = "{\"model\":\"m\",\"stream\":true}";
  private static final String ANSWER = new String(OPENAI.answer(), UTF_8);

  @RegisterExtension final Fixture fixture = new Fixture();
  private final JdkLatency adapter = JdkLatency.create(fixture.latency);
  private final HttpClient client = adapter.instrument(HttpClient.newHttpClient());
  private final HttpRequest request = chat(BodyPublishers.ofString(CHAT)).build();

  @TempDir Path directory;

  @Test
  void anyBodyHandlerGetsItsBodyAndIsMeasured() throws IOException {
    assertThat(play(BodyHandlers.ofString())).isEqualTo(ANSWER);
    assertThat(play(BodyHandlers.ofByteArray())).isEqualTo(OPENAI.answer());
    assertThat(play(BodyHandlers.discarding())).isNull();
    assertThat(play(BodyHandlers.ofFile(directory.resolve("answer")))).hasContent(ANSWER);
    assertThat(play(BodyHandlers.buffering(BodyHandlers.ofString(), 64))).isEqualTo(ANSWER);
    List<String> lines = play(BodyHandlers.ofLines(), Stream::toList);
    assertThat(lines).isEqualTo(ANSWER.lines().toList());
    assertThat(play(BodyHandlers.ofPublisher(), JdkClientTest::readAll)).isEqualTo(ANSWER);
    BodyHandler<BufferedInputStream> subtype =
        head -> BodySubscribers.mapping(BodySubscribers.ofInputStream(), BufferedInputStream::new);
    assertThat(play(subtype).readAllBytes()).isEqualTo(OPENAI.answer());
  }

  @Test
  void linesThatAreDroppedAreAbandoned() {
    readFirstLineOnly();

    assertThat(fixture.collectedCall().outcome()).isEqualTo(Outcome.ABANDONED);
  }

  @Test
  void aBodyThatIsClosedBeforeItHasItsSubscriptionEndsAtOnce() throws IOException {
    BodyHandler<InputStream> neverSubscribed =
        head ->
            new BodySubscriber<>() {
              @Override
              public CompletionStage<InputStream> getBody() {
                return BodySubscribers.ofInputStream().getBody();
              }

              @Override
              public void onSubscribe(Flow.Subscription subscription) {}

              @Override
              public void onNext(List<ByteBuffer> buffers) {}

              @Override
              public void onError(Throwable failure) {}

              @Override
              public void onComplete() {}
            };
    var response = client.sendAsync(request, neverSubscribed);
    fixture.server.accept().respond(200, OPENAI.contentType());
    InputStream body = response.join().body();
    fixture.at(30);

    body.close();
    CallRecord call = fixture.call();
    assertThat(call.outcome()).isEqualTo(Outcome.CANCELLED);
    assertThat(call.duration()).isEqualTo(Duration.ofMillis(30));
  }

  @Test
  void linesThatAreBeingReadAreNotAbandoned() {
    Task<Long> reading =
        Task.start(() -> client.send(request, BodyHandlers.ofLines()).body().count());
    Conversation server = fixture.server.accept().respond(200, OPENAI.contentType());
    for (int i = 0; i < 3; i++) {
      reading.blocked();
      System.gc();
    }
    server.send(OPENAI.answer()).end();

    assertThat(reading.get()).isEqualTo(ANSWER.lines().count());
    fixture.answeredCall();
  }

  @Test
  void aBodyThatCanBeReadOnlyOnceIsSentWholeAndShowsItsModel() {
    InputStream once = new ByteArrayInputStream(CHAT.getBytes(UTF_8));
    var response =
        client.sendAsync(
            chat(BodyPublishers.ofInputStream(() -> once)).build(), BodyHandlers.ofString());
    Conversation server = fixture.server.accept();
    OPENAI.serve(server);

    assertThat(response.join().body()).isEqualTo(ANSWER);
    assertThat(server.body()).isEqualTo(CHAT);
    assertThat(fixture.answeredCall().request().bytes()).contains((long) CHAT.length());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cancellingADerivedFutureAbortsTheRequest(boolean afterHeaders) {
    var sent = client.sendAsync(request, BodyHandlers.ofLines());
    CompletableFuture<Long> derived = sent.thenApplyAsync(response -> response.body().count());
    Conversation server = fixture.server.accept();
    if (afterHeaders) {
      server.respond(200, OPENAI.contentType());
      sent.join();
    }

    assertThat(derived.cancel(true)).isTrue();
    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
    server.awaitHangUp();
  }

  @Test
  void interruptingSendCancelsTheCall() {
    CountDownLatch reading = new CountDownLatch(1);
    Task<?> sending =
        Task.start(
            () ->
                client.send(
                    request, BodyHandlers.ofByteArrayConsumer(piece -> reading.countDown())));
    Conversation server =
        fixture.server.accept().respond(200, OPENAI.contentType()).send(OPENAI.token("The"));
    Await.until("the first token", () -> reading.getCount() == 0);
    sending.interrupt();

    assertThat(sending.failure()).isInstanceOf(InterruptedException.class);
    assertThat(fixture.call().outcome()).isEqualTo(Outcome.CANCELLED);
    server.awaitHangUp();
  }

  @Test
  @EnabledForJreRange(maxVersion = 25)
  void theRequestTimeoutLeavesTheBodyUnguarded() throws InterruptedException {
    Duration limit = ofMillis(1500);
    var response =
        client.sendAsync(
            chat(BodyPublishers.ofString(CHAT)).timeout(limit).build(), BodyHandlers.ofString());
    Conversation server = fixture.server.accept().respond(200, OPENAI.contentType());
    Thread.sleep(limit.plusMillis(200).toMillis());
    server.send(OPENAI.answer()).end();

    assertThat(response.join().body()).isEqualTo(ANSWER);
    ClientTimeouts timeouts = fixture.answeredCall().request().timeouts();
    assertThat(timeouts.headers()).contains(limit);
    assertThat(timeouts.idle()).contains(ClientTimeouts.OFF);
    assertThat(timeouts.total()).contains(ClientTimeouts.OFF);
    Await.until(
        "the timeout check's finding",
        () ->
            fixture.latency.snapshot().timeouts().stream()
                .anyMatch(finding -> finding.kind() == TimeoutFinding.Kind.UNGUARDED_BODY));
  }

  @Test
  void aResponsesRequestCanBeSentAgainEvenAfterARedirect() {
    HttpClient following =
        adapter
            .instrument(HttpClient.newBuilder())
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    var response = following.sendAsync(request, BodyHandlers.ofString());
    fixture.server.accept().respond(307, Map.of("Location", "/new/chat/completions")).end();
    OPENAI.serve(fixture.server.accept());
    HttpRequest last = response.join().request();
    fixture.answeredCall();

    assertThat(last.uri().getPath()).isEqualTo("/new/chat/completions");
    assertThat(last.headers().map()).doesNotContainKey("traceparent");
    assertThat(last.bodyPublisher()).isEqualTo(request.bodyPublisher());
  }

  @Test
  void theClientsProxyIsUsed() {
    URI proxy = URI.create(fixture.server.url());
    HttpClient proxied =
        adapter
            .instrument(HttpClient.newBuilder())
            .proxy(ProxySelector.of(new InetSocketAddress(proxy.getHost(), proxy.getPort())))
            .connectTimeout(ofSeconds(42))
            .build();
    var response =
        proxied.sendAsync(chat(BodyPublishers.ofString(CHAT)).build(), BodyHandlers.ofString());
    Conversation server = fixture.server.accept();
    OPENAI.serve(server);

    assertThat(response.join().body()).isEqualTo(ANSWER);
    assertThat(server.target())
        .as("a proxy gets the whole URL")
        .isEqualTo(request.uri().toString());
    assertThat(fixture.answeredCall().request().timeouts().connect()).contains(ofSeconds(42));
  }

  @Test
  void aClientThatIsInstrumentedTwiceRecordsOnce() {
    HttpClient again =
        JdkLatency.builder(fixture.latency).scenario("summary").build().instrument(client);
    var response = again.sendAsync(request, BodyHandlers.ofString());
    OPENAI.serve(fixture.server.accept());

    assertThat(response.join().request()).isSameAs(request);
    assertThat(fixture.answeredCall().request().scenario()).isEqualTo("summary");
  }

  @Test
  @EnabledForJreRange(minVersion = 21)
  void closingTheMeasuredClientClosesTheRealOne() throws Exception {
    HttpClient base = HttpClient.newHttpClient();
    HttpClient measured = adapter.instrument(base);
    ((AutoCloseable) measured).close();

    assertThat(HttpClient.class.getMethod("isTerminated").invoke(base)).isEqualTo(true);
    assertThat(
            HttpClient.class
                .getMethod("awaitTermination", Duration.class)
                .invoke(measured, Duration.ZERO))
        .isEqualTo(true);
  }

  @Test
  @EnabledForJreRange(minVersion = 25)
  void aResponseKeepsItsConnectionLabel() throws Exception {
    var response = client.sendAsync(request, BodyHandlers.ofString());
    OPENAI.serve(fixture.server.accept());

    assertThat(
            (Optional<?>) HttpResponse.class.getMethod("connectionLabel").invoke(response.join()))
        .isPresent();
    fixture.answeredCall();
  }

  private HttpRequest.Builder chat(BodyPublisher body) {
    return HttpRequest.newBuilder(URI.create(fixture.server.url() + "/v1/chat/completions"))
        .POST(body);
  }

  private void readFirstLineOnly() {
    var response = client.sendAsync(request, BodyHandlers.ofLines());
    fixture.server.accept().respond(200, OPENAI.contentType()).send(OPENAI.token("The"));
    assertThat(response.join().body().findFirst()).isPresent();
  }

  private <T> T play(BodyHandler<T> handler) {
    return play(handler, body -> body);
  }

  private <T, R> R play(BodyHandler<T> handler, Function<T, R> read) {
    Task<R> reading = Task.start(() -> read.apply(client.send(request, handler).body()));
    OPENAI.serve(fixture.server.accept());
    fixture.answeredCall();
    return reading.get();
  }

  private static String readAll(Flow.Publisher<List<ByteBuffer>> body) {
    var text = BodySubscribers.ofString(UTF_8);
    body.subscribe(text);
    return text.getBody().toCompletableFuture().join();
  }
}
