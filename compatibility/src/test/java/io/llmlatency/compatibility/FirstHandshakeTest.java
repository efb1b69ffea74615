package io.llmlatency.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.ScriptedServer;
import io.llmlatency.compatibility.testing.Task;
import io.llmlatency.okhttp.OkHttpLatency;
import java.io.IOException;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Makes the only call of a new JVM, whose clock counts loaded classes in place of time. */
@Tag("okhttp")
class FirstHandshakeTest {
  @AutoClose private final ScriptedServer server = new ScriptedServer();

  @Test
  void itGivesARoundTripThatHoldsNoClassLoading() throws IOException {
    Process application =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Application.class.getName(),
                server.url())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      Dialect.OPENAI.serve(server.accept());
      String classes = Task.start(application.inputReader()::readLine).get();

      // It would be over 30. The count is the JVM's, so other threads may add a few.
      assertThat(classes).asInt().isLessThan(8);
    } finally {
      application.destroyForcibly();
    }
  }

  static final class Application {
    public static void main(String[] args) throws IOException {
      ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
      CompletableFuture<CallRecord> call = new CompletableFuture<>();
      LlmLatency latency =
          LlmLatency.builder()
              .clock(InstantSource.system(), () -> classes.getTotalLoadedClassCount() * 1_000_000)
              .listener(call::complete)
              .build();
      Request request =
          new Request.Builder()
              .url(args[0] + "/v1/chat/completions")
              .post(RequestBody.create("{\"model\":\"m\",\"stream\":true}", null))
              .build();
      OkHttpClient client = OkHttpLatency.create(latency).instrument(new OkHttpClient());
      client.newCall(request).execute().body().string();
      System.out.println(call.join().timeline().handshake().orElseThrow().toMillis());
    }

    private Application() {}
  }
}
