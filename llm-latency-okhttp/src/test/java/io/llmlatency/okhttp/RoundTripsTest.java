package io.llmlatency.okhttp;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import okhttp3.Connection;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RoundTripsTest {
  @AutoClose private final MockWebServer server = new MockWebServer();
  @AutoClose private final MockWebServer elsewhere = new MockWebServer();
  private final RoundTrips roundTrips = new RoundTrips();

  @BeforeEach
  void startServers() throws IOException {
    server.start(InetAddress.getLoopbackAddress(), 0);
    elsewhere.start(InetAddress.getLoopbackAddress(), 0);
  }

  @Test
  void connectionsToOneAddressShareTheirShortestHandshake() throws IOException {
    List<Connection> near = List.of(open(server, 12), open(server, 2), open(server, 30));
    Connection distant = open(elsewhere, 180);

    assertThat(near).allSatisfy(each -> assertThat(roundTrips.of(each)).contains(ofMillis(2)));
    assertThat(roundTrips.of(distant)).contains(ofMillis(180));
  }

  @Test
  void aSlowerNetworkShowsOnceTheOldConnectionsHaveClosed() throws IOException {
    open(server, 300);
    Connection old = open(server, 100);
    old.socket().close();

    assertThat(roundTrips.of(open(server, 300))).contains(ofMillis(300));
  }

  @Test
  void whenTheQuickestConnectionClosesTheNextQuickestCounts() throws IOException {
    Connection second = open(server, 20);
    open(server, 10).socket().close();

    assertThat(roundTrips.of(second)).contains(ofMillis(10));
    assertThat(roundTrips.of(open(server, 300))).contains(ofMillis(20));
    assertThat(roundTrips.of(second)).contains(ofMillis(10));
  }

  private Connection open(MockWebServer to, long handshakeMillis) throws IOException {
    List<Connection> used = new ArrayList<>();
    to.enqueue(new MockResponse());
    new OkHttpClient.Builder()
        .addNetworkInterceptor(
            chain -> {
              used.add(chain.connection());
              return chain.proceed(chain.request());
            })
        .build()
        .newCall(new Request.Builder().url(to.url("/")).build())
        .execute()
        .close();
    roundTrips.atMost(used.get(0), ofMillis(handshakeMillis).toNanos());
    return used.get(0);
  }
}
