package io.llmlatency.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.llmlatency.cli.io.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Streams OpenAI chats on loopback as an inference server would: a call waits for a slot, then for
 * its prompt, then for each token, which is slower in a fuller batch. Like most hosted APIs, it
 * reports token counts but no timings.
 */
public final class SimulatedServer implements AutoCloseable {
  /** The address that it listens on. */
  public static final String HOST = "127.0.0.1";

  private static final int BACKLOG = 1_024;
  private static final int BYTES_PER_TOKEN = 4;
  private static final String TOKEN =
      "{\"choices\":[{\"index\":0,\"delta\":{\"content\":\"word \"}}]}";

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Capacity capacity;
  private final Semaphore slots;

  /**
   * How much the server can do.
   *
   * @param slots how many calls it works on at once
   * @param overhead the part of prefill that every call pays
   * @param perPromptToken the part of prefill that grows with the prompt
   * @param perOutputToken the time between the tokens of a call that runs alone
   * @param perOtherCall what each other call in the batch adds to that
   */
  public record Capacity(
      int slots,
      Duration overhead,
      Duration perPromptToken,
      Duration perOutputToken,
      Duration perOtherCall) {
    /** A server that answers at once. */
    public static final Capacity INSTANT =
        new Capacity(BACKLOG, Duration.ZERO, Duration.ZERO, Duration.ZERO, Duration.ZERO);

    /** Returns a server of the same speed, in which no call waits or is slowed by others. */
    public Capacity unlimited() {
      return new Capacity(BACKLOG, overhead, perPromptToken, perOutputToken, Duration.ZERO);
    }
  }

  private SimulatedServer(HttpServer server, Capacity capacity) {
    this.server = server;
    this.capacity = capacity;
    this.slots = new Semaphore(capacity.slots(), /* fair= */ true);
  }

  /** Starts a server on a free port, with TLS if a context is given. */
  public static SimulatedServer start(Capacity capacity, @Nullable SSLContext tls)
      throws IOException {
    // Nagle's algorithm would hold tokens back for 40 ms.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    InetSocketAddress address = new InetSocketAddress(InetAddress.getAllByName(HOST)[0], 0);
    HttpServer http = tls == null ? HttpServer.create(address, BACKLOG) : https(address, tls);
    SimulatedServer simulated = new SimulatedServer(http, capacity);
    http.createContext("/", simulated::handle);
    http.setExecutor(simulated.threads);
    http.start();
    return simulated;
  }

  /** The server's base URL. */
  public String url() {
    return (server instanceof HttpsServer ? "https://" : "http://")
        + HOST
        + ":"
        + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private static HttpsServer https(InetSocketAddress address, SSLContext tls) throws IOException {
    HttpsServer server = HttpsServer.create(address, BACKLOG);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    return server;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      JsonNode request = Json.MAPPER.readTree(exchange.getRequestBody().readAllBytes());
      int promptTokens = request.at("/messages/0/content").asText().length() / BYTES_PER_TOKEN;
      exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
      exchange.sendResponseHeaders(200, 0);
      slots.acquire();
      try {
        generate(exchange.getResponseBody(), promptTokens, request.path("max_tokens").asInt(1));
      } finally {
        slots.release();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void generate(OutputStream out, int promptTokens, int outputTokens)
      throws IOException, InterruptedException {
    Duration prefill =
        capacity.overhead().plus(capacity.perPromptToken().multipliedBy(promptTokens));
    long due = System.nanoTime() + prefill.toNanos();
    for (int i = 0; i < outputTokens; i++) {
      TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
      send(out, TOKEN);
      int others = capacity.slots() - slots.availablePermits() - 1;
      due += capacity.perOutputToken().plus(capacity.perOtherCall().multipliedBy(others)).toNanos();
    }
    send(
        out,
        "{\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":\"length\"}],\"usage\":{\"prompt_tokens\":"
            + promptTokens
            + ",\"completion_tokens\":"
            + outputTokens
            + "}}");
    send(out, "[DONE]");
  }

  private static void send(OutputStream out, String data) throws IOException {
    out.write(("data: " + data + "\n\n").getBytes(UTF_8));
    out.flush();
  }
}
