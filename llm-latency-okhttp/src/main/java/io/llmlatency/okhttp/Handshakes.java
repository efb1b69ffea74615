package io.llmlatency.okhttp;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import okhttp3.Connection;
import okhttp3.Route;
import org.jspecify.annotations.Nullable;

/**
 * Times the TCP handshake of one call's new connection, and remembers it for the calls that reuse
 * the connection. Thread-safe, since OkHttp 5 connects on threads of its own.
 */
final class Handshakes {
  private static final long UNKNOWN = -1;

  /** Shared, as clients share their pools. */
  private static final Map<Connection, Long> NANOS_BY_CONNECTION =
      Collections.synchronizedMap(new WeakHashMap<>());

  private @Nullable InetSocketAddress connectAddress;
  private long connectStart;
  private long handshakeNanos = UNKNOWN;
  private boolean opened;
  private @Nullable Connection connection;
  private long roundTrip = UNKNOWN;

  /** Notes an attempt to connect, and returns false if it follows one that failed or still runs. */
  synchronized boolean connectStarted(InetSocketAddress address, long now) {
    boolean first = connectAddress == null || handshakeNanos != UNKNOWN;
    connectAddress = address;
    connectStart = now;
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
      NANOS_BY_CONNECTION.merge(acquired, handshakeNanos, Math::min);
    }
    opened = false;
    roundTrip = NANOS_BY_CONNECTION.getOrDefault(acquired, UNKNOWN);
  }

  /**
   * Notes the time from a request to its response, which no round trip exceeds. This corrects a
   * handshake that a lost packet or a cold JVM made slow.
   */
  synchronized void responseTook(long nanos) {
    if (connection != null && nanos < roundTrip) {
      roundTrip = NANOS_BY_CONNECTION.merge(connection, nanos, Math::min);
    }
  }

  /** The round trip of the connection in use. */
  synchronized Optional<Duration> roundTrip() {
    return roundTrip == UNKNOWN ? Optional.empty() : Optional.of(Duration.ofNanos(roundTrip));
  }

  /** Opening a tunnel takes several round trips, which OkHttp does not tell apart. */
  private boolean isTimed(Route route) {
    return route.socketAddress().equals(connectAddress)
        && route.proxy().type() != Proxy.Type.SOCKS
        && !route.requiresTunnel();
  }
}
