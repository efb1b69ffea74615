package io.llmlatency.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.compatibility.testing.Await;
import io.llmlatency.compatibility.testing.FileUpload;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Eight calls at once, each with a 20 MB request and a 20 MB answer, in a JVM with 64 MB. */
class SmallHeapTest {
  private static final int CALLS = 8;
  private static final String LARGE = "x".repeat(20 << 20);

  private final byte[] answer =
      json(
          "{'type':'message','content':[{'type':'text','text':'"
              + LARGE
              + "'}],'stop_reason':'end_turn','usage':{'input_tokens':7,'output_tokens':3}}");
  private final CyclicBarrier allCalls = new CyclicBarrier(CALLS);
  private final ExecutorService threads = Executors.newFixedThreadPool(CALLS);
  private HttpServer server;

  @BeforeEach
  void startServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
    threads.shutdownNow();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "OKHTTP_INTERCEPTOR")
  void everyCallPassesAndIsRecordedInFull(FileUpload client, @TempDir Path directory)
      throws Exception {
    Path request = directory.resolve("request.json");
    Files.write(
        request, json("{'messages':[{'content':'" + LARGE + "'}],'model':'m','max_tokens':9}"));
    Path output = directory.resolve("output");

    Process application =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx64m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Application.class.getName(),
                client.name(),
                "http://127.0.0.1:" + server.getAddress().getPort(),
                request.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(application.waitFor(3, TimeUnit.MINUTES)).as("the application ended").isTrue();
    } finally {
      application.destroyForcibly();
    }

    List<String> lines = Files.readAllLines(output);
    assertThat(application.exitValue()).as("%s", lines).isZero();
    assertThat(lines)
        .filteredOn(line -> line.startsWith("call:"))
        .hasSize(CALLS)
        .containsOnly("call: OK m, max 9, " + Files.size(request) + " bytes, 3 tokens, end_turn");
  }

  /** Holds each call until all have got as far, in the request and in the answer. */
  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getRequestBody().readNBytes(LARGE.length() * 3 / 4);
      awaitAllCalls();
      exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(answer, 0, LARGE.length());
      awaitAllCalls();
      exchange.getResponseBody().write(answer, LARGE.length(), answer.length - LARGE.length());
    }
  }

  private void awaitAllCalls() throws IOException {
    try {
      allCalls.await(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException | BrokenBarrierException | TimeoutException e) {
      throw new IOException(e);
    }
  }

  private static byte[] json(String singleQuoted) {
    return singleQuoted.replace('\'', '"').getBytes(UTF_8);
  }

  /** Takes the client's name, the server's URL and the file, and prints each call. */
  static final class Application {
    private Application() {}

    public static void main(String[] args) throws Exception {
      LlmLatency latency = LlmLatency.builder().listener(Application::print).build();
      Callable<Object> post =
          () -> {
            FileUpload.valueOf(args[0]).post(latency, args[1], Path.of(args[2]));
            return null;
          };
      ExecutorService callers = Executors.newFixedThreadPool(CALLS);
      try {
        for (Future<Object> call : callers.invokeAll(Collections.nCopies(CALLS, post))) {
          call.get();
        }
      } finally {
        callers.shutdown();
      }
    }

    private static void print(CallRecord call) {
      System.out.printf(
          "call: %s %s, max %d, %d bytes, %d tokens, %s%n",
          call.outcome(),
          call.request().model().orElse(null),
          call.request().maxTokens().orElse(null),
          call.request().bytes().orElse(null),
          call.reply().usage().outputTokens().orElse(null),
          call.reply().finishReason().orElse(null));
    }
  }
}
