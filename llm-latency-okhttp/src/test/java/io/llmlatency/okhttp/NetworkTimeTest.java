package io.llmlatency.okhttp;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Phase;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.net.SocketFactory;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.Dispatcher;
import okhttp3.EventListener;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okhttp3.mockwebserver.QueueDispatcher;
import okhttp3.mockwebserver.RecordedRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Drives the clock from inside a real client: 30 ms to resolve, and 100 ms a round trip. */
@Timeout(60)
class NetworkTimeTest extends OkHttpFixture {
  private final Semaphore uploaded = new Semaphore(0);
  private volatile long answerMillis = 600;

  private OkHttpClient.Builder distantClient() throws IOException {
    server.setDispatcher(
        new QueueDispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) throws InterruptedException {
            uploaded.acquire();
            advance(answerMillis);
            return stream();
          }
        });
    SocketFactory sockets = mock(SocketFactory.class);
    when(sockets.createSocket()).thenAnswer(unused -> distantSocket());
    return new OkHttpClient.Builder()
        .socketFactory(sockets)
        .eventListener(
            new EventListener() {
              @Override
              public void requestHeadersEnd(Call call, Request request) {
                if (request.body() == null) {
                  uploaded.release();
                }
              }

              @Override
              public void requestBodyEnd(Call call, long bytes) {
                uploaded.release();
              }
            })
        .dns(
            host -> {
              advance(30);
              return List.of(InetAddress.getLoopbackAddress());
            });
  }

  private Socket distantSocket() {
    return new Socket() {
      @Override
      public void connect(SocketAddress address, int timeout) throws IOException {
        super.connect(address, timeout);
        advance(100);
      }
    };
  }

  @Test
  void connectingIncludesAnAddressThatRefused() throws Exception {
    Socket refusing =
        new Socket() {
          @Override
          public void connect(SocketAddress address, int timeout) throws IOException {
            advance(2_000);
            throw new ConnectException("refused");
          }
        };
    SocketFactory sockets = mock(SocketFactory.class);
    when(sockets.createSocket()).thenReturn(refusing, distantSocket());
    List<InetAddress> addresses =
        List.of(InetAddress.getAllByName("127.0.0.2")[0], InetAddress.getLoopbackAddress());

    read(
        adapter.instrument(distantClient().socketFactory(sockets).dns(host -> addresses).build()),
        chat());

    CallRecord call = nextCall();
    assertThat(call.timeline().connect()).contains(ofMillis(2_100));
    assertThat(call.roundTrip()).contains(ofMillis(100));
  }

  @Test
  void aPooledConnectionRemembersItsHandshake() throws Exception {
    OkHttpClient client = adapter.instrument(distantClient().build());

    read(client, chat());
    read(client, chat());

    CallRecord fresh = nextCall();
    assertThat(fresh.timeline().dns()).contains(ofMillis(30));
    assertThat(fresh.timeline().connect()).contains(ofMillis(100));
    assertThat(fresh.phases())
        .contains(entry(Phase.NETWORK, ofMillis(230)), entry(Phase.SERVER, ofMillis(500)));
    CallRecord pooled = nextCall();
    assertThat(pooled.timeline().connect()).isEmpty();
    assertThat(pooled.roundTrip()).contains(ofMillis(100)).isEqualTo(pooled.timeline().handshake());
    assertThat(pooled.phases())
        .contains(entry(Phase.NETWORK, ofMillis(100)), entry(Phase.SERVER, ofMillis(500)));
  }

  @Test
  void aConnectionThatOtherTrafficOpenedIsKnownToo() throws Exception {
    OkHttpClient client = adapter.instrument(distantClient().build());

    read(client, chat().get());
    read(client, chat());

    assertThat(nextCall().phase(Phase.NETWORK)).contains(ofMillis(100));
  }

  @Test
  void whatTheUsersListenerDoesIsNoPartOfTheHandshake() throws Exception {
    OkHttpClient.Builder slowListener =
        distantClient()
            .eventListener(
                new EventListener() {
                  @Override
                  public void connectStart(Call call, InetSocketAddress address, Proxy proxy) {
                    advance(40);
                  }

                  @Override
                  public void requestBodyEnd(Call call, long bytes) {
                    uploaded.release();
                  }
                });

    read(adapter.instrument(slowListener.build()), chat());

    assertThat(nextCall().roundTrip()).contains(ofMillis(100));
  }

  @Test
  void startingHttp2WithoutTlsIsNoHandshake() throws Exception {
    List<Protocol> http2 = List.of(Protocol.H2_PRIOR_KNOWLEDGE);
    try (MockWebServer other = new MockWebServer()) {
      other.setProtocols(http2);
      other.enqueue(new MockResponse().setBody("{}"));
      other.start(InetAddress.getLoopbackAddress(), 0);

      read(
          adapter.instrument(new OkHttpClient.Builder().protocols(http2).build()),
          chat().url(other.url("/v1/chat/completions")));
    }

    assertThat(nextCall().timeline().handshake()).isEmpty();
  }

  @Test
  void aQuickerResponseCorrectsASlowHandshake() throws Exception {
    OkHttpClient client = adapter.instrument(distantClient().build());

    answerMillis = 5;
    read(client, chat().get());
    answerMillis = 600;
    read(client, chat());

    assertThat(nextCall().phase(Phase.NETWORK)).contains(ofMillis(5));
  }

  @Test
  void waitingForTheDispatcherIsClientTime() throws Exception {
    ExecutorService thread = Executors.newSingleThreadExecutor();
    CountDownLatch busy = new CountDownLatch(1);
    Future<Boolean> blocker = thread.submit(() -> busy.await(20, TimeUnit.SECONDS));
    OkHttpClient client =
        adapter.instrument(distantClient().dispatcher(new Dispatcher(thread)).build());

    client
        .newCall(chat().build())
        .enqueue(
            new Callback() {
              @Override
              public void onResponse(Call call, Response response) throws IOException {
                assertThat(response.body().string()).isEqualTo(STREAM);
              }

              @Override
              public void onFailure(Call call, IOException failure) {}
            });
    advance(2_000);
    busy.countDown();

    CallRecord call = nextCall();
    thread.shutdown();
    assertThat(blocker.get()).isTrue();
    assertThat(call.flags()).contains(Flag.DISPATCHER_WAIT);
    assertThat(call.phases())
        .contains(entry(Phase.CLIENT, ofMillis(2_000)), entry(Phase.SERVER, ofMillis(500)));
  }
}
