package io.llmlatency.internal.recording;

import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.formats.Providers;
import org.jspecify.annotations.Nullable;

/**
 * What a host and port stand for.
 *
 * @param endpoint as records name it
 * @param provider null for a host that says nothing, such as a gateway's
 */
record Server(String endpoint, @Nullable String provider) {
  private static final BoundedMap<Address, Server> KNOWN = new BoundedMap<>(256);

  private record Address(String host, int port) {}

  static Server at(String host, int port) {
    Address address = new Address(host, port);
    Server known = KNOWN.getOrCreate(address, Server::describe);
    return known != null ? known : describe(address);
  }

  private static Server describe(Address address) {
    String host = address.host();
    boolean needsBrackets = host.contains(":") && !host.startsWith("[");
    return new Server(
        (needsBrackets ? "[" + host + "]" : host) + ":" + address.port(), Providers.of(host));
  }
}
