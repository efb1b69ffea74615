package io.llmlatency.okhttp;

import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import okhttp3.Connection;
import org.jspecify.annotations.Nullable;

/**
 * The round trip of each open connection. Thread-safe.
 *
 * <p>A handshake takes at least a round trip, and longer if the process is busy. An error would
 * stay with every call on the connection, and make the server look faster than it is. So the
 * connections to one address share the shortest of their handshakes. They are searched for it only
 * after the connection that had it has closed.
 */
final class RoundTrips {
  /** One for the JVM, as clients share their pools. */
  static final RoundTrips SHARED = new RoundTrips();

  private final Map<Connection, Times> byConnection = new WeakHashMap<>();

  /** An entry lasts while a connection's {@link Times} holds the peers, and they the key. */
  private final Map<InetSocketAddress, WeakReference<Peers>> byAddress = new WeakHashMap<>();

  private static final class Times {
    final Peers peers;
    long least = Long.MAX_VALUE;

    Times(Peers peers) {
      this.peers = peers;
    }
  }

  /** The connections to one address. */
  private static final class Peers {
    final InetSocketAddress address;
    private final Map<Connection, Long> ownNanos = new WeakHashMap<>();
    private WeakReference<@Nullable Connection> quickest = new WeakReference<>(null);
    long least = Long.MAX_VALUE;

    Peers(InetSocketAddress address) {
      this.address = address;
    }

    void add(Connection connection, long nanos) {
      Connection holder = quickest.get();
      if (holder == null || holder.socket().isClosed()) {
        least = Long.MAX_VALUE;
        ownNanos.keySet().removeIf(each -> each.socket().isClosed());
        ownNanos.forEach(this::consider);
      }
      consider(connection, ownNanos.merge(connection, nanos, Math::min));
    }

    private void consider(Connection connection, long nanos) {
      if (nanos < least) {
        least = nanos;
        quickest = new WeakReference<>(connection);
      }
    }
  }

  /** Notes a time that a connection's round trip does not exceed. */
  synchronized void atMost(Connection connection, long nanos) {
    Times times =
        byConnection.computeIfAbsent(
            connection, added -> new Times(peersAt(added.route().socketAddress())));
    times.peers.add(connection, nanos);
    times.least = Math.min(times.least, times.peers.least);
  }

  synchronized Optional<Duration> of(Connection connection) {
    Times times = byConnection.get(connection);
    if (times == null) {
      return Optional.empty();
    }
    times.least = Math.min(times.least, times.peers.least);
    return Optional.of(Duration.ofNanos(times.least));
  }

  private Peers peersAt(InetSocketAddress address) {
    WeakReference<Peers> known = byAddress.get(address);
    Peers peers = known == null ? null : known.get();
    if (peers == null) {
      peers = new Peers(address);
      byAddress.remove(address); // Or the map would keep the earlier, equal key.
      byAddress.put(peers.address, new WeakReference<>(peers));
    }
    return peers;
  }
}
