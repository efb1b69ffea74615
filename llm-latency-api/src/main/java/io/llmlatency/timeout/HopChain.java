package io.llmlatency.timeout;

import io.llmlatency.call.ClientTimeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The timeouts that a call passes, from the outside in.
 *
 * @param hops the declared ones and the client's, without its connect timeout
 */
record HopChain(@Nullable String endpoint, ClientTimeouts client, List<Hop> hops) {

  /** Without an endpoint, as before any traffic, every hop of the scenario may be on the way. */
  static HopChain of(
      List<Hop> declared, String scenario, @Nullable String endpoint, ClientTimeouts client) {
    List<Hop> hops = new ArrayList<>();
    for (Hop hop : declared) {
      if (hop.scenario().map(scenario::equals).orElse(true)
          && (endpoint == null || hop.endpoint().map(endpoint::equalsIgnoreCase).orElse(true))) {
        hops.add(hop);
      }
    }
    for (Hop hop : List.copyOf(hops)) {
      Preset.allNamed(hop.name()).stream()
          .skip(1) // Naming a product with two timeouts declares both.
          .forEach(second -> addUnlessDeclared(second.hop().on(hop.side()), hops));
    }
    clientHop(LimitKind.TOTAL, client.total()).ifPresent(hop -> addUnlessDeclared(hop, hops));
    clientHop(LimitKind.IDLE, client.idle()).ifPresent(hop -> addUnlessDeclared(hop, hops));
    clientHop(LimitKind.HEADERS, client.headers()).ifPresent(hops::add);
    ifOn(client.deadline()).ifPresent(limit -> hops.add(Hop.total(Hop.DEADLINE_HEADER, limit)));
    ifOn(client.idleDeadline()).ifPresent(limit -> hops.add(Hop.idle(Hop.DEADLINE_HEADER, limit)));
    hops.sort(Comparator.comparing(Hop::side));
    return new HopChain(endpoint, client, List.copyOf(hops));
  }

  /** Returns this chain's value of a setting, or null. */
  @Nullable Hop find(Hop setting) {
    Hop shortest = null;
    for (Hop hop : hops) {
      if (hop.isSameSetting(setting)
          && (shortest == null || hop.limitMicros() < shortest.limitMicros())) {
        shortest = hop;
      }
    }
    return shortest;
  }

  Optional<Hop> shortest(Predicate<Hop> among) {
    return hops.stream().filter(among).min(Comparator.comparing(Hop::limit));
  }

  Optional<Hop> connect() {
    return clientHop(LimitKind.CONNECT, client.connect());
  }

  /** Whether the client is known to wait for the body without limit. */
  static boolean leavesBodyUnguarded(ClientTimeouts client) {
    return isOff(client.idle()) && isOff(client.total());
  }

  private static void addUnlessDeclared(Hop hop, List<Hop> hops) {
    if (hops.stream().noneMatch(hop::isSameSetting)) {
      hops.add(hop);
    }
  }

  private static Optional<Hop> clientHop(LimitKind kind, Optional<Duration> limit) {
    return ifOn(limit).map(on -> Hop.of(Hop.CLIENT, kind, on, Hop.Side.CLIENT));
  }

  private static Optional<Duration> ifOn(Optional<Duration> limit) {
    return limit.filter(time -> !time.isZero());
  }

  private static boolean isOff(Optional<Duration> limit) {
    return limit.isPresent() && limit.get().isZero();
  }
}
