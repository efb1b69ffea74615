package io.llmlatency.okhttp;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.time.Duration;
import java.util.Optional;
import okhttp3.Connection;
import okhttp3.Protocol;
import okhttp3.Route;
import org.jspecify.annotations.Nullable;

/**
 * Times the TCP handshake of one call's new connection, for {@link RoundTrips}. Thread-safe, since
 * OkHttp 5 connects on threads of its own.
 */
final class Handshakes {
  private static final long UNKNOWN = -1;

  private @Nullable InetSocketAddress connectAddress;
  private long connectStart;
  private long handshakeNanos = UNKNOWN;
  private boolean opened;
  private @Nullable Connection connection;
  private Optional<Duration> roundTrip = Optional.empty();

  /** Whether an attempt to connect has failed, or still runs. */
  synchronized boolean isConnecting() {
    return connectAddress != null && handshakeNanos == UNKNOWN;
  }

  synchronized void connectStarted(InetSocketAddress address, long now) {
    connectAddress = address;
    connectStart = now;
    handshakeNanos = UNKNOWN;
  }

  /** Notes that TCP is up, and returns false if that was known. */
  synchronized boolean tcpConnected(long now) {
    boolean first = handshakeNanos == UNKNOWN;
    if (first) {
      handshakeNanos = now - connectStart;
    }
    return first;
  }

  /** Notes that a connection is ready. Of several raced addresses, only the last was timed. */
  synchronized void opened(InetSocketAddress address) {
    opened = address.equals(connectAddress);
  }

  synchronized void acquired(Connection acquired) {
    connection = acquired;
    if (opened && isTimed(acquired)) {
      RoundTrips.SHARED.atMost(acquired, handshakeNanos);
    }
    opened = false;
    roundTrip = RoundTrips.SHARED.of(acquired);
  }

  /**
   * Notes the time from a request to its response, which no round trip exceeds. This corrects a
   * handshake that a lost packet made slow.
   */
  synchronized void responseTook(long nanos) {
    if (connection != null && roundTrip.isPresent() && nanos < roundTrip.get().toNanos()) {
      RoundTrips.SHARED.atMost(connection, nanos);
      roundTrip = RoundTrips.SHARED.of(connection);
    }
  }

  /** The round trip of the connection in use. */
  synchronized Optional<Duration> roundTrip() {
    return roundTrip;
  }

  /**
   * OkHttp does not tell a handshake apart from opening a tunnel, which takes several round trips,
   * or from starting HTTP/2 without TLS, which loads classes and starts a thread.
   */
  private boolean isTimed(Connection acquired) {
    Route route = acquired.route();
    return route.socketAddress().equals(connectAddress)
        && route.proxy().type() != Proxy.Type.SOCKS
        && !route.requiresTunnel()
        && acquired.protocol() != Protocol.H2_PRIOR_KNOWLEDGE;
  }
}
