package io.llmlatency.guard;

import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Opener;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import io.llmlatency.http.OutgoingRequest;
import io.llmlatency.internal.Checks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@link QueueGuard} for HTTP clients, with the models to which it diverts. Give one instance to
 * all the adapters of an application. Thread-safe.
 *
 * <pre>{@code
 * HttpGuard http = HttpGuard.builder(guard).fallbackModel("gpt-4o", "gpt-4o-mini").build();
 * }</pre>
 *
 * <p>It acts only where an LLM is known to answer, and on a body that it can read beforehand. With
 * no fallback at all, a call that is kept away is refused. Otherwise a call that cannot be diverted
 * safely is admitted unchanged: one whose model has no fallback, that is signed or over {@link
 * #MAX_BODY_BYTES}, or that is tied to its model by a cache or by its path.
 */
public final class HttpGuard {
  /** The largest body that is held in memory, to be read or rewritten. */
  public static final int MAX_BODY_BYTES = 8 << 20;

  /** Found in a header's name, or in the scheme or a parameter of {@code Authorization}. */
  private static final Pattern SIGNATURE =
      Pattern.compile("signature|hmac|digest|content-(md5|sha)", Pattern.CASE_INSENSITIVE);

  private final QueueGuard guard;
  private final FallbackModels models;

  /** For adapters: where a diverted request goes, apart from any change of model. */
  public enum Destination {
    /** Its own server. */
    SAME_SERVER,
    /** One other server, without the first one's credentials. */
    OTHER_SERVER,
    /** Wherever the application's own code sends it. */
    CUSTOM
  }

  /** For adapters: what can become of a request. One of the three happens, on the same thread. */
  public interface Sender<T> {
    /** Starts the request as it is. */
    T send() throws IOException;

    /**
     * Starts the request with this percent-encoded path and this body.
     *
     * @param turnedDown is given the answer's status. If it holds, the adapter drops the answer and
     *     routes the original request again
     */
    T divert(String path, byte[] body, IntPredicate turnedDown) throws IOException;

    /** Starts to measure the request without sending it, so that its refusal has a record. */
    Optional<HttpExchange> startRefused();

    /** Where {@link #divert} leads. */
    default Destination destination() {
      return Destination.SAME_SERVER;
    }
  }

  private HttpGuard(Builder builder) {
    this.guard = builder.guard;
    this.models =
        new FallbackModels(builder.byModel, builder.forAny, guard.latency().http()::nanoTime);
    if (builder.severalServers) {
      models.noteSeveralServers();
    }
  }

  /** Returns a builder with no fallback. */
  public static Builder builder(QueueGuard guard) {
    return new Builder(guard);
  }

  /** Returns the instance whose calls this guard watches. */
  public LlmLatency latency() {
    return guard.latency();
  }

  /**
   * For adapters: sends a request on, diverts it or refuses it.
   *
   * @throws QueuedException if it is refused
   */
  public <T> T route(HttpRecorder recorder, OutgoingRequest request, Sender<T> sender)
      throws IOException {
    CallRequest call =
        recorder.describe(request).filter(read -> read.bytes().isPresent()).orElse(null);
    if (call == null) {
      return sender.send();
    } else if (models.isEmpty() && sender.destination() == Destination.SAME_SERVER) {
      return guard.admitOrRefuse(
          call, sender::send, refusal -> sender.startRefused().ifPresent(it -> it.failed(refusal)));
    } else if (sender.destination() != Destination.OTHER_SERVER) {
      models.noteServer(call);
    }
    return guard.admitOrDivert(call, sender::send, queued -> diversion(call, request, sender));
  }

  private <T> Optional<Opener<T, IOException>> diversion(
      CallRequest call, OutgoingRequest request, Sender<T> sender) {
    boolean unsafe =
        sender.destination() == Destination.OTHER_SERVER
            ? call.refersToStoredInput()
            : !models.isEmpty() && isSigned(request);
    byte[] body = unsafe || call.bytes().orElseThrow() > MAX_BODY_BYTES ? null : copyBody(request);
    if (body == null) {
      return Optional.empty();
    } else if (models.isEmpty()) {
      return Optional.of(() -> sender.divert(request.path(), body, status -> false));
    }
    boolean movesAnyway = sender.destination() != Destination.SAME_SERVER;
    IntPredicate turnedDown = status -> !movesAnyway && models.turnedDown(call, status);
    return models
        .standInFor(call)
        .filter(model -> movesAnyway || !call.model().equals(Optional.of(model)))
        .flatMap(model -> ModelRewrite.of(request.path(), body, model))
        .map(rewrite -> () -> sender.divert(rewrite.path(), rewrite.body(), turnedDown));
  }

  private static boolean isSigned(OutgoingRequest request) {
    String authorization = request.header("Authorization");
    boolean signsRequest =
        authorization != null
            && !authorization.startsWith("Bearer ")
            && SIGNATURE.matcher(authorization).find();
    return signsRequest || request.headerNames().stream().anyMatch(SIGNATURE.asPredicate());
  }

  private static byte @Nullable [] copyBody(OutgoingRequest request) {
    ByteArrayOutputStream copy = new ByteArrayOutputStream();
    BodySink sink =
        new BodySink() {
          @Override
          public void write(byte[] bytes, int offset, int length) {
            copy.write(bytes, offset, length);
          }
        };
    try {
      return request.peekBody(sink) ? copy.toByteArray() : null;
    } catch (IOException unreadable) {
      return null;
    }
  }

  /** Builds an {@link HttpGuard}. Its methods refuse a blank name. */
  public static final class Builder {
    private final QueueGuard guard;
    private final Map<String, String> byModel = new HashMap<>();
    private @Nullable String forAny;
    private boolean severalServers;

    private Builder(QueueGuard guard) {
      this.guard = requireNonNull(guard, "guard");
    }

    /**
     * Diverts a model's calls to another model, by replacing the {@code model} of a JSON body and
     * the one in an Azure or Google path.
     */
    public Builder fallbackModel(String model, String fallback) {
      byModel.put(Checks.notBlank("model", model), Checks.notBlank("fallbackModel", fallback));
      return this;
    }

    /**
     * Diverts the calls of any other model likewise, for an application with one LLM server. This
     * ends, with a warning, as soon as the guard meets a second server or API. If the server
     * answers 400 or 404 before this model has ever answered, the call is sent again as it was, and
     * this pauses for a minute.
     */
    public Builder fallbackModel(String fallback) {
      this.forAny = Checks.notBlank("fallbackModel", fallback);
      return this;
    }

    /** Says before any call does that there are several servers, for a framework that knows. */
    public Builder severalServers() {
      this.severalServers = true;
      return this;
    }

    /** Returns a new instance. */
    public HttpGuard build() {
      return new HttpGuard(this);
    }
  }
}
