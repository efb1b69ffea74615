package io.llmlatency.compatibility.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.compatibility.testing.Tls;
import io.llmlatency.guard.HttpGuard;
import io.llmlatency.spring.WebClientLatency;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Subscription;
import org.springframework.core.io.InputStreamResource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.BodyInserter;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Signal;
import reactor.netty.http.Http11SslContextSpec;
import reactor.netty.http.client.HttpClient;
import reactor.netty.tcp.SslProvider;
import reactor.netty.transport.ProxyProvider;

class WebClientTest extends RawClientContract {
  /** The connection holds on to the subscriber, so only shutdown shows that nobody else does. */
  @Override
  CallRecord droppedCall() {
    fixture.latency.close();
    return fixture.call();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/courses/7/completions", "/v1/chat/completions"})
  void aPostWithNoBodyIsNoCall(String path) {
    WebClientLatency adapter = WebClientLatency.create(fixture.latency);
    HttpGuard guard = guard(fixture.latency);
    WebClient client =
        WebClient.builder()
            .filter(guard == null ? adapter.filter() : adapter.filter(guard))
            .build();
    var response =
        client
            .post()
            .uri(fixture.server.url() + path)
            .retrieve()
            .bodyToMono(String.class)
            .toFuture();
    fixture.server.accept().reply(200, "{}");

    assertThat(response.join()).isEqualTo("{}");
    assertThat(fixture.metrics().toString()).doesNotContain("llm.latency.calls");
  }

  @Test
  void aCallThatIsCancelledWhileItConnectsWaitedForTheNetwork() {
    WebClientLatency adapter = WebClientLatency.create(fixture.latency);
    HttpGuard guard = guard(fixture.latency);
    var answer =
        WebClient.builder()
            .filter(guard == null ? adapter.filter() : adapter.filter(guard))
            .clientConnector((method, url, writer) -> Mono.never())
            .build()
            .post()
            .uri(fixture.server.url() + RawCaller.CHAT_PATH)
            .bodyValue(RawCaller.CHAT)
            .retrieve()
            .toBodilessEntity()
            .subscribe();

    fixture.at(300);
    answer.dispose();

    CallRecord call = fixture.call();
    assertThat(call.request().model()).contains("m");
    assertThat(call.phases()).containsEntry(Phase.NETWORK, Duration.ofMillis(300));
  }

  @Test
  void aBodyThatCouldBeUsedUpIsLeftAloneWhenTheConnectionFails() {
    fixture.server.close();
    AtomicInteger subscriptions = new AtomicInteger();
    Mono<String> text = Mono.fromSupplier(() -> RawCaller.CHAT + subscriptions.incrementAndGet());
    ByteArrayInputStream file = new ByteArrayInputStream(RawCaller.CHAT.getBytes(UTF_8));
    WebClient client =
        WebClient.builder()
            .baseUrl(fixture.server.url())
            .filter(WebClientLatency.create(fixture.latency).filter())
            .build();

    for (BodyInserter<?, ? super ClientHttpRequest> body :
        List.of(
            BodyInserters.fromPublisher(text, String.class),
            BodyInserters.fromDataBuffers(
                text.map(
                    json -> DefaultDataBufferFactory.sharedInstance.wrap(json.getBytes(UTF_8)))),
            BodyInserters.fromValue(new InputStreamResource(file)))) {
      var response = client.post().uri(RawCaller.CHAT_PATH).body(body).retrieve();
      assertThatThrownBy(response.toBodilessEntity()::block)
          .hasRootCauseInstanceOf(ConnectException.class);
      assertThat(fixture.call().request().model()).isEmpty();
    }

    assertThat(subscriptions).hasValue(0);
    assertThat(file.available()).isEqualTo(RawCaller.CHAT.length());
  }

  /** Returns the guard of the contract's caller, or null. */
  HttpGuard guard(LlmLatency latency) {
    return null;
  }

  @Override
  Caller connect(Caller.Settings settings) {
    HttpClient netty = HttpClient.create().responseTimeout(settings.timeout());
    if (settings.tls()) {
      netty =
          netty.secure(
              tls ->
                  tls.sslContext(
                      (SslProvider.GenericSslContextSpec<?>)
                          Http11SslContextSpec.forClient()
                              .configure(it -> it.trustManager(Tls.TRUST))));
    }
    if (settings.proxy() != null) {
      netty =
          netty.proxy(
              proxy -> proxy.type(ProxyProvider.Proxy.HTTP).socketAddress(settings.proxy()));
    }
    ReactorClientHttpConnector connector = new ReactorClientHttpConnector(netty);
    WebClient.Builder builder =
        WebClient.builder()
            .baseUrl(settings.url())
            .clientConnector(connector)
            // Spring shows no timeout, so the adapter knows only what an SDK would announce.
            .defaultHeader("X-Stainless-Timeout", Long.toString(settings.timeout().toSeconds()));
    if (settings.latency() != null) {
      WebClientLatency adapter = WebClientLatency.create(settings.latency());
      HttpGuard guard = guard(settings.latency());
      builder.filter(guard == null ? adapter.filter() : adapter.filter(guard));
      builder.filter(adapter.filter()); // Twice is still one call.
    }
    WebClient client = builder.build();
    return new RawCaller(settings) {
      @Override
      Reply post(String path, Map<String, String> headers, String body) throws IOException {
        ResponseEntity<Flux<DataBuffer>> response =
            client
                .post()
                .uri(path)
                .headers(all -> headers.forEach(all::set))
                .bodyValue(body)
                .retrieve()
                .onStatus(status -> true, any -> Mono.empty())
                .toEntityFlux(DataBuffer.class)
                .block();
        InputStream answer = new BodyStream(response.getBody());
        if (response.getStatusCode().value() == 429) {
          // As WebClient does by default. A cancel could reach the event loop after the back-off.
          answer = new ByteArrayInputStream(answer.readAllBytes());
        }
        return new Reply(response.getStatusCode().value(), answer, answer);
      }

      @Override
      public void close() {}
    };
  }

  /** Asks for a buffer when it has none. Spring's own stream would wait to fill each read. */
  private static final class BodyStream extends InputStream {
    private final BlockingQueue<Signal<DataBuffer>> signals = new LinkedBlockingQueue<>();
    private final CompletableFuture<Void> subscribed = new CompletableFuture<>();
    private final BaseSubscriber<DataBuffer> subscriber =
        new BaseSubscriber<>() {
          @Override
          protected void hookOnSubscribe(Subscription subscription) {
            subscribed.complete(null);
          }

          @Override
          protected void hookOnNext(DataBuffer buffer) {
            signals.add(Signal.next(DefaultDataBufferFactory.sharedInstance.join(List.of(buffer))));
          }

          @Override
          protected void hookOnComplete() {
            signals.add(Signal.complete());
          }

          @Override
          protected void hookOnError(Throwable failure) {
            signals.add(Signal.error(failure));
          }
        };
    private Signal<DataBuffer> current;

    BodyStream(Flux<DataBuffer> body) {
      body.subscribe(subscriber);
      subscribed.join(); // It happens on the event loop, and a request before it would be lost.
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) == -1 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      while (current == null || (current.isOnNext() && current.get().readableByteCount() == 0)) {
        subscriber.request(1);
        try {
          current = signals.take();
        } catch (InterruptedException e) {
          throw new IOException(e);
        }
      }
      if (current.isOnError()) {
        throw new IOException(current.getThrowable());
      }
      return current.isOnComplete()
          ? -1
          : current.get().asInputStream().read(bytes, offset, length);
    }

    @Override
    public void close() {
      subscriber.cancel();
      signals.add(Signal.error(new IOException("closed")));
    }
  }
}
