package io.llmlatency.benchmarks.cost;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.llmlatency.floor.ServerMetrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The metrics page of a server that has one call running, on loopback. */
final class MetricsServer implements AutoCloseable {
  private static final byte[] PAGE =
      "llamacpp:requests_processing 1\nllamacpp:requests_deferred 0\n".getBytes(UTF_8);

  private final HttpServer server;

  MetricsServer() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(
        "/metrics",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, PAGE.length);
            exchange.getResponseBody().write(PAGE);
          }
        });
    server.start();
  }

  ServerMetrics forEndpoint(String endpoint) {
    return ServerMetrics.at("http://127.0.0.1:" + server.getAddress().getPort() + "/metrics")
        .forEndpoint(endpoint);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
