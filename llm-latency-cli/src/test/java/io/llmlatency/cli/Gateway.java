package io.llmlatency.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** A loopback proxy for one call at a time, which can delay traffic or refuse every other call. */
final class Gateway implements AutoCloseable {
  static final MediaType JSON = MediaType.get("application/json");

  volatile long oneWayMillis;
  volatile boolean limitsRate;

  private final ScheduledExecutorService wayBack = Executors.newSingleThreadScheduledExecutor();
  private final AtomicInteger requests = new AtomicInteger();
  private final OkHttpClient upstream;
  private final String target;
  private final HttpServer server;

  Gateway(String target, OkHttpClient upstream) throws IOException {
    this.target = target;
    this.upstream = upstream;
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::forward);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1/chat/completions";
  }

  @Override
  public void close() {
    server.stop(0);
    wayBack.shutdownNow();
  }

  private void forward(HttpExchange exchange) throws IOException {
    RequestBody body = RequestBody.create(exchange.getRequestBody().readAllBytes(), JSON);
    if (limitsRate && requests.incrementAndGet() % 2 == 0) {
      exchange.sendResponseHeaders(429, -1);
      exchange.close();
      return;
    }
    long delay = oneWayMillis;
    sleep(delay);
    Consumer<Step> sendBack =
        step -> {
          var unused = wayBack.schedule(step, delay, TimeUnit.MILLISECONDS);
        };
    try (Response response =
        upstream.newCall(new Request.Builder().url(target).post(body).build()).execute()) {
      exchange.getResponseHeaders().set("Content-Type", response.header("Content-Type"));
      sendBack.accept(() -> exchange.sendResponseHeaders(response.code(), 0));
      while (!response.body().source().exhausted()) {
        byte[] arrived = response.body().source().getBuffer().readByteArray();
        sendBack.accept(
            () -> {
              exchange.getResponseBody().write(arrived);
              exchange.getResponseBody().flush();
            });
      }
    } finally {
      sendBack.accept(exchange::close);
    }
  }

  private static void sleep(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private interface Step extends Callable<Void> {
    void run() throws IOException;

    @Override
    default Void call() throws IOException {
      run();
      return null;
    }
  }
}
