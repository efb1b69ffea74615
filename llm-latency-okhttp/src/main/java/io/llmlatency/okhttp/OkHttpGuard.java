package io.llmlatency.okhttp;

import static java.util.Objects.requireNonNull;

import io.llmlatency.guard.HttpGuard;
import io.llmlatency.guard.HttpGuard.Destination;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.guard.Queued;
import io.llmlatency.guard.QueuedException;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import okhttp3.Call;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;

/**
 * Applies a {@link QueueGuard} to the LLM calls of an OkHttp client. Other requests pass through.
 * Add it as an application interceptor, before the client is instrumented. Thread-safe.
 *
 * <pre>{@code
 * OkHttpClient guarded =
 *     baseClient.newBuilder()
 *         .addInterceptor(OkHttpGuard.builder(guard).fallbackModel("large", "small").build())
 *         .build();
 * OkHttpClient client = OkHttpLatency.create(latency).instrument(guarded);
 * }</pre>
 *
 * <p>With no fallback, a call that is kept away gets a 503 at once, made in this process. It has
 * the headers {@code Retry-After} and {@link #EXPECTED_WAIT_HEADER}, and an error of the type
 * {@code queued}. {@link HttpGuard} says which calls are admitted in spite of a queue.
 */
public final class OkHttpGuard implements Interceptor {
  /** Marks a "queued" response, and gives the expected wait in milliseconds. */
  public static final String EXPECTED_WAIT_HEADER = "X-LLM-Latency-Expected-Wait-Ms";

  private static final MediaType JSON = MediaType.get("application/json");

  private final HttpGuard guard;
  private final HttpRecorder recorder;
  private final List<Rewrite> fallback;
  private final Destination destination;

  /** Turns a request to the primary into one to the fallback. */
  @FunctionalInterface
  public interface Rewrite {
    /** Returns the request to send instead. */
    Request apply(Request request) throws IOException;
  }

  private OkHttpGuard(
      HttpGuard guard, HttpRecorder recorder, List<Rewrite> fallback, Destination destination) {
    this.guard = guard;
    this.recorder = recorder;
    this.fallback = List.copyOf(fallback);
    this.destination = destination;
  }

  /** Returns an interceptor for a guard and fallback models that other clients share. */
  public static OkHttpGuard create(HttpGuard guard) {
    return new OkHttpGuard(guard, guard.latency().http(), List.of(), Destination.SAME_SERVER);
  }

  /** Returns an interceptor with no fallback. */
  public static OkHttpGuard create(QueueGuard guard) {
    return builder(guard).build();
  }

  /** Returns a builder. */
  public static Builder builder(QueueGuard guard) {
    return new Builder(guard);
  }

  /** Returns this guard with an adapter's scenario, for the records of the calls it refuses. */
  OkHttpGuard under(HttpRecorder adapter) {
    return adapter.id().equals(recorder.id())
        ? new OkHttpGuard(guard, adapter, fallback, destination)
        : this;
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    RequestBody body = chain.request().body();
    if (body instanceof Upload upload && upload.reportsTo(recorder)) {
      throw new IOException("OkHttpGuard must be added before OkHttpLatency's interceptor");
    } else if (body == null) {
      return chain.proceed(chain.request());
    }
    Request request = readable(chain, body);
    try {
      Optional<Response> answer;
      do {
        answer = guard.route(recorder, new RequestView(request, chain), new Sender(request, chain));
      } while (answer.isEmpty());
      return answer.get();
    } catch (QueuedException refusal) {
      return queued(chain.request(), refusal.queued());
    }
  }

  /**
   * Returns the recorder of the client's adapter, which has its scenario. OkHttp declares no way
   * from a call to its client, so where this one is closed, only {@link #under} tells it.
   */
  private HttpRecorder adapterOf(Call call) {
    try {
      OkHttpClient client = (OkHttpClient) call.getClass().getMethod("getClient").invoke(call);
      for (Interceptor each : client.interceptors()) {
        if (each instanceof MeasuringInterceptor adapter
            && adapter.calls().recorder().id().equals(recorder.id())) {
          return adapter.calls().recorder();
        }
      }
    } catch (ReflectiveOperationException | RuntimeException hidden) {
      // As on the module path.
    }
    return recorder;
  }

  /** A small body that may not be safe to write twice is written once, to memory. */
  private Request readable(Chain chain, RequestBody body) throws IOException {
    Request request = chain.request();
    if (RequestView.isRepeatable(body)
        || body.isOneShot()
        || body.isDuplex()
        || recorder.describe(new RequestView(request, chain)).isEmpty()) {
      return request;
    }
    long length = body.contentLength();
    if (length < 0 || length > HttpGuard.MAX_BODY_BYTES) {
      return request;
    }
    Buffer content = new Buffer();
    body.writeTo(content);
    RequestBody held = RequestBody.create(content.readByteString(), body.contentType());
    return request.newBuilder().method(request.method(), held).build();
  }

  /** Gives no response if the fallback was turned down. */
  private final class Sender implements HttpGuard.Sender<Optional<Response>> {
    private final Request request;
    private final Chain chain;

    Sender(Request request, Chain chain) {
      this.request = request;
      this.chain = chain;
    }

    @Override
    public Optional<Response> send() throws IOException {
      return Optional.of(chain.proceed(request));
    }

    @Override
    public Optional<Response> divert(String path, byte[] body, IntPredicate turnedDown)
        throws IOException {
      Request rewritten = Rewrites.withContent(request, path, body);
      for (Rewrite step : fallback) {
        rewritten = step.apply(rewritten);
      }
      Response response = chain.proceed(rewritten);
      if (turnedDown.test(response.code())) {
        response.close();
        return Optional.empty();
      }
      return Optional.of(response);
    }

    @Override
    public Optional<HttpExchange> startRefused() {
      return adapterOf(chain.call()).start(new RequestView(request, chain));
    }

    @Override
    public Destination destination() {
      return destination;
    }
  }

  private static Response queued(Request request, Queued queued) {
    long millis = queued.expectedWait().toMillis();
    String error =
        "{\"error\":{\"type\":\"queued\",\"message\":\"The model is busy.\",\"expected_wait_ms\":"
            + millis
            + "}}";
    return new Response.Builder()
        .request(request)
        .protocol(Protocol.HTTP_1_1)
        .code(503)
        .message("Queued")
        .header("Content-Type", JSON.toString())
        .header("Retry-After", Long.toString((millis + 999) / 1_000))
        .header(EXPECTED_WAIT_HEADER, Long.toString(millis))
        // Otherwise OpenAI's SDK would sleep and retry, and its caller would wait after all.
        .header("X-Should-Retry", "false")
        .body(ResponseBody.create(error, JSON))
        .build();
  }

  /** Builds an {@link OkHttpGuard}. The model is changed first, and other steps follow in order. */
  public static final class Builder {
    private final HttpGuard.Builder guard;
    private final List<Rewrite> fallback = new ArrayList<>();
    private Destination destination = Destination.SAME_SERVER;

    private Builder(QueueGuard guard) {
      this.guard = HttpGuard.builder(guard);
    }

    /** Diverts a model's calls, as {@link HttpGuard.Builder#fallbackModel(String, String)} does. */
    public Builder fallbackModel(String model, String fallback) {
      guard.fallbackModel(model, fallback);
      return this;
    }

    /**
     * Diverts any model's calls, as {@link HttpGuard.Builder#fallbackModel(String)} does. With
     * {@link #fallbackServer}, the model is that server's, and calls to any server go to it.
     */
    public Builder fallbackModel(String fallback) {
      guard.fallbackModel(fallback);
      return this;
    }

    /**
     * Diverts to the same path on another server. The primary's credentials never go there: of its
     * headers and query, only those that describe the request are kept. A call that refers to a
     * file, a cache or an earlier response is admitted instead.
     *
     * @param server a URL without a path
     * @param headers what that server needs, such as its own {@code Authorization}
     */
    public Builder fallbackServer(HttpUrl server, Headers headers) {
      requireNonNull(headers, "headers");
      if (!server.encodedPath().equals("/") || server.query() != null) {
        throw new IllegalArgumentException("fallbackServer must have no path or query");
      }
      destination = Destination.OTHER_SERVER;
      return fallback(request -> Rewrites.toServer(request, server, headers));
    }

    /** Diverts in any other way. The request still has the primary's credentials. */
    public Builder fallback(Rewrite rewrite) {
      fallback.add(requireNonNull(rewrite, "fallback"));
      destination = destination == Destination.SAME_SERVER ? Destination.CUSTOM : destination;
      return this;
    }

    /** Returns a new interceptor. */
    public OkHttpGuard build() {
      HttpGuard built = guard.build();
      return new OkHttpGuard(built, built.latency().http(), fallback, destination);
    }
  }
}
