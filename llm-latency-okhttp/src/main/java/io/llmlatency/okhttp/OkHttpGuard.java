package io.llmlatency.okhttp;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRequest;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.guard.Queued;
import io.llmlatency.guard.QueuedException;
import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;

/**
 * Applies a {@link QueueGuard} to the LLM calls of an OkHttp client. Other requests pass through.
 * Add it as an application interceptor, before the client is instrumented. Thread-safe.
 *
 * <pre>{@code
 * OkHttpClient guarded =
 *     baseClient.newBuilder()
 *         .addInterceptor(OkHttpGuard.builder(guard).fallbackModel("small").build())
 *         .build();
 * OkHttpClient client = OkHttpLatency.create(latency).instrument(guarded);
 * }</pre>
 *
 * <p>With no fallback, a call that is kept away gets a 503 at once, made in this process. It has
 * the headers {@code Retry-After} and {@link #EXPECTED_WAIT_HEADER}, and an error of the type
 * {@code queued}.
 */
public final class OkHttpGuard implements Interceptor {
  /** Marks a "queued" response, and gives the expected wait in milliseconds. */
  public static final String EXPECTED_WAIT_HEADER = "X-LLM-Latency-Expected-Wait-Ms";

  private static final MediaType JSON = MediaType.get("application/json");

  private final QueueGuard guard;
  private final List<Rewrite> fallback;

  /** Turns a request to the primary into one to the fallback. */
  @FunctionalInterface
  public interface Rewrite {
    /** Returns the request to send instead. */
    Request apply(Request request) throws IOException;
  }

  private OkHttpGuard(Builder builder) {
    this.guard = builder.guard;
    this.fallback = List.copyOf(builder.fallback);
  }

  /** Returns an interceptor with no fallback. */
  public static OkHttpGuard create(QueueGuard guard) {
    return builder(guard).build();
  }

  /** Returns a builder. */
  public static Builder builder(QueueGuard guard) {
    return new Builder(guard);
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    Request request = chain.request();
    RequestBody body = request.body();
    HttpRecorder recorder = guard.latency().http();
    if (body instanceof Upload upload && upload.reportsTo(recorder)) {
      throw new IOException("OkHttpGuard must be added before OkHttpLatency's interceptor");
    }
    CallRequest call =
        body == null ? null : recorder.describe(new RequestView(request, chain)).orElse(null);
    if (call == null) {
      return chain.proceed(request);
    } else if (!fallback.isEmpty()) {
      return guard.route(
          call, () -> chain.proceed(request), queued -> chain.proceed(diverted(request)));
    }
    try {
      return guard.route(call, () -> chain.proceed(request));
    } catch (QueuedException refusal) {
      return queued(request, refusal.queued());
    }
  }

  private Request diverted(Request request) throws IOException {
    Request rewritten = request;
    for (Rewrite step : fallback) {
      rewritten = step.apply(rewritten);
    }
    return rewritten;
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

  /** Builds an {@link OkHttpGuard}. The fallback's steps are applied in the order given. */
  public static final class Builder {
    private final QueueGuard guard;
    private final List<Rewrite> fallback = new ArrayList<>();

    private Builder(QueueGuard guard) {
      this.guard = requireNonNull(guard, "guard");
    }

    /**
     * Diverts to another model, by replacing the {@code model} of a JSON body, and the one in an
     * Azure or Google path. A request that has neither fails; use {@link #fallback} for those.
     */
    public Builder fallbackModel(String model) {
      if (requireNonNull(model, "fallbackModel").isBlank()) {
        throw new IllegalArgumentException("fallbackModel must not be blank");
      }
      return fallback(request -> Rewrites.withModel(request, model));
    }

    /**
     * Diverts to the same path on another server. The primary's credentials never go there: of its
     * headers and query, only those that describe the request are kept.
     *
     * @param server a URL without a path
     * @param headers what that server needs, such as its own {@code Authorization}
     */
    public Builder fallbackServer(HttpUrl server, Headers headers) {
      requireNonNull(headers, "headers");
      if (!server.encodedPath().equals("/") || server.query() != null) {
        throw new IllegalArgumentException("fallbackServer must have no path or query");
      }
      return fallback(request -> Rewrites.toServer(request, server, headers));
    }

    /** Diverts in any other way. The request still has the primary's credentials. */
    public Builder fallback(Rewrite rewrite) {
      fallback.add(requireNonNull(rewrite, "fallback"));
      return this;
    }

    /** Returns a new interceptor. */
    public OkHttpGuard build() {
      return new OkHttpGuard(this);
    }
  }
}
