package io.llmlatency.okhttp;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.time.Duration;
import java.util.Optional;
import okhttp3.Connection;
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
  private boolean beganWarm;
  private long handshakeNanos = UNKNOWN;
  private boolean opened;
  private @Nullable Connection connection;
  private Optional<Duration> roundTrip = Optional.empty();

  /** Notes an attempt to connect, and returns false if it follows one that failed or still runs. */
  synchronized boolean connectStarted(InetSocketAddress address, long now) {
    boolean first = connectAddress == null || handshakeNanos != UNKNOWN;
    connectAddress = address;
    connectStart = now;
    beganWarm = RoundTrips.SHARED.isWarm();
    handshakeNanos = UNKNOWN;
    return first;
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
    if (opened && isTimed(acquired.route())) {
      RoundTrips.SHARED.opened(acquired, handshakeNanos, beganWarm);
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

  /** Opening a tunnel takes several round trips, which OkHttp does not tell apart. */
  private boolean isTimed(Route route) {
    return route.socketAddress().equals(connectAddress)
        && route.proxy().type() != Proxy.Type.SOCKS
        && !route.requiresTunnel();
  }
}
