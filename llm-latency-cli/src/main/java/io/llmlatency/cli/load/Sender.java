package io.llmlatency.cli.load;

import io.llmlatency.CallBuilder;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecorder;
import io.llmlatency.call.CallScope;
import io.llmlatency.cli.workload.Limits;
import io.llmlatency.cli.workload.ProbeRequest;
import io.llmlatency.okhttp.OkHttpLatency;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.ByteString;
import okio.Okio;

/** Makes measured calls, and reads each answer as fast as it comes. Thread-safe. */
public final class Sender implements AutoCloseable {
  private static final MediaType JSON = MediaType.get("application/json");
  private static final long LONGEST_ERROR_BYTES = 16_384;

  private final LlmLatency latency;
  private final OkHttpClient client;
  private final Set<Call> running = ConcurrentHashMap.newKeySet();
  private volatile boolean cancelled;

  /** Builds the library's instance, which closing this sender closes. */
  public Sender(LlmLatency.Builder library, OkHttpClient client) {
    this(library, latency -> client);
  }

  /** The same, for a client that needs the instance, as one with a guard does. */
  public Sender(LlmLatency.Builder library, Function<LlmLatency, OkHttpClient> client) {
    ScheduleClock clock = new ScheduleClock();
    this.latency = library.clock(clock, clock).build();
    this.client = OkHttpLatency.create(latency).instrument(client.apply(latency));
  }

  /** Returns a client that keeps its connections, and gives up on a call only at the deadline. */
  public static OkHttpClient client(Duration callTimeout) {
    return new OkHttpClient.Builder()
        .callTimeout(callTimeout)
        .readTimeout(Duration.ZERO)
        .writeTimeout(Duration.ZERO)
        // A redirect would take the prompt and the key to a host that the user did not name.
        .followRedirects(false)
        .connectionPool(new ConnectionPool(Limits.DEFAULT_IN_FLIGHT, 1, TimeUnit.MINUTES))
        .build();
  }

  /** The instance that records this sender's calls. */
  public LlmLatency latency() {
    return latency;
  }

  /**
   * Makes a call that fell due at a {@code nanoTime}, and returns why it was refused, if it was.
   */
  Optional<String> send(ProbeRequest request, String scenario, long dueNanos) {
    CallBuilder described = latency.call(request.model()).id(request.id()).scenario(scenario);
    Request.Builder http =
        new Request.Builder()
            .url(request.url())
            .headers(request.credentials().headersFor(request.url()))
            .method(request.method(), RequestBody.create(request.body(), JSON));
    try (CallRecorder recorder = ScheduleClock.asOf(dueNanos, described::start);
        CallScope unused = recorder.makeCurrent()) {
      // The handle makes it one call even where the path names another model than the body.
      Call call = client.newCall(http.header(LlmLatency.CALL_HEADER, recorder.handle()).build());
      running.add(call);
      try {
        if (cancelled) {
          call.cancel();
        }
        return execute(call, request, recorder);
      } finally {
        running.remove(call);
      }
    }
  }

  /** Cancels the calls that are running, and any that follow. */
  void cancel() {
    cancelled = true;
    running.forEach(Call::cancel);
  }

  @Override
  public void close() {
    latency.close();
  }

  /** The recorder's own outcome is used only if the adapter does not recognise the path. */
  private Optional<String> execute(Call call, ProbeRequest request, CallRecorder recorder) {
    try (Response response = call.execute()) {
      if (response.isSuccessful()) {
        response.body().source().readAll(Okio.blackhole());
        recorder.unreadable();
        recorder.end();
        return Optional.empty();
      }
      ByteString body = response.peekBody(LONGEST_ERROR_BYTES).byteString();
      recorder.fail(new IOException("HTTP " + response.code()));
      return Refusals.of(request, response.code(), body);
    } catch (IOException e) {
      if (!cancelled) {
        recorder.fail(e);
      }
      return Refusals.of(request, e);
    }
  }
}
