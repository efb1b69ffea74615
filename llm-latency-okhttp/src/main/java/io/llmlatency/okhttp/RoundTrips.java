package io.llmlatency.okhttp;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import okhttp3.Connection;

/**
 * The round trip of each open connection. Thread-safe.
 *
 * <p>A handshake takes at least a round trip, and longer if the process is busy. An error would
 * stay with every call on the connection, and make the server look faster than it is. So the
 * connections to one address share the shortest of their handshakes. The first of a JVM does not
 * count, since it also loads classes, for 10 to 100 ms.
 */
final class RoundTrips {
  /** One for the JVM, as clients share their pools. */
  static final RoundTrips SHARED = new RoundTrips();

  private static final long UNKNOWN = Long.MAX_VALUE;

  private final Map<Connection, Times> byConnection = new WeakHashMap<>();
  private volatile boolean warm;

  private static final class Times {
    long own = UNKNOWN;
    long least = UNKNOWN;
  }

  /** Whether a handshake that begins now will find its classes loaded. */
  boolean isWarm() {
    return warm;
  }

  void opened(Connection connection, long handshakeNanos, boolean beganWarm) {
    warm = true;
    atMost(connection, beganWarm ? handshakeNanos : UNKNOWN);
  }

  /** Notes a time that a connection's round trip does not exceed. */
  synchronized void atMost(Connection connection, long nanos) {
    Times times = byConnection.computeIfAbsent(connection, unused -> new Times());
    times.own = Math.min(times.own, nanos);
    InetSocketAddress address = connection.route().socketAddress();
    List<Times> sharing = new ArrayList<>(List.of(times));
    byConnection.forEach(
        (other, ofOther) -> {
          if (other.route().socketAddress().equals(address) && !other.socket().isClosed()) {
            sharing.add(ofOther);
          }
        });
    long least = sharing.stream().mapToLong(each -> each.own).min().orElseThrow();
    sharing.forEach(each -> each.least = Math.min(each.least, least));
  }

  synchronized Optional<Duration> of(Connection connection) {
    Times times = byConnection.get(connection);
    return times == null || times.least == UNKNOWN
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(times.least));
  }
}
