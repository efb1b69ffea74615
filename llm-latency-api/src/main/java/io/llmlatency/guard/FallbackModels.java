package io.llmlatency.guard;

import io.llmlatency.call.CallRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Which model stands in for which. A fallback for any model does not say whose model it is, so it
 * holds only while all calls go to one server and API. That server may still be the wrong one, if
 * the other has yet to be called, so the fallback is on trial until it has answered. Thread-safe.
 */
final class FallbackModels {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");

  /** Not for good, since the fault may have been one request's. */
  private static final long PAUSE_NANOS = Duration.ofMinutes(1).toNanos();

  private final Map<String, String> byModel;
  private final @Nullable String forAny;
  private final AtomicReference<@Nullable List<?>> firstServer = new AtomicReference<>();
  private final AtomicBoolean severalServers = new AtomicBoolean();
  private final AtomicReference<@Nullable Long> turnedDownAt = new AtomicReference<>();
  private final LongSupplier ticker;
  private volatile boolean hasAnswered;

  FallbackModels(Map<String, String> byModel, @Nullable String forAny, LongSupplier ticker) {
    this.byModel = Map.copyOf(byModel);
    this.forAny = forAny;
    this.ticker = ticker;
  }

  boolean isEmpty() {
    return byModel.isEmpty() && forAny == null;
  }

  /** Notes a call whose fallback would be on its own server. */
  void noteServer(CallRequest call) {
    if (forAny == null) {
      return;
    }
    List<?> server = List.of(call.endpoint(), call.provider());
    List<?> first = firstServer.compareAndExchange(null, server);
    if (first != null && !first.equals(server)) {
      noteSeveralServers();
    }
  }

  void noteSeveralServers() {
    if (forAny != null && severalServers.compareAndSet(false, true)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "The guard does not divert to {0}, since calls go to several servers or APIs."
              + " Name a fallback for each model.",
          forAny);
    }
  }

  Optional<String> standInFor(CallRequest call) {
    Optional<String> named = call.model().map(byModel::get);
    return severalServers.get() || isPaused() ? named : named.or(() -> Optional.ofNullable(forAny));
  }

  /**
   * Takes the status with which a call's own server answered the stand-in. Returns whether that may
   * mean that it has no such model: most servers then answer 404, and some gateways 400.
   */
  boolean turnedDown(CallRequest call, int status) {
    if (hasAnswered || call.model().map(byModel::get).isPresent()) {
      return false;
    } else if (status != 400 && status != 404) {
      if (status < 300) {
        hasAnswered = true;
      }
      return false;
    } else if (turnedDownAt.getAndSet(ticker.getAsLong()) == null) {
      LOG.log(
          System.Logger.Level.WARNING,
          "{0} answered {1} for the fallback {2}, so the guard admits its calls for now."
              + " If the application has several servers, name a fallback for each model.",
          call.endpoint().orElse("A server"),
          status,
          forAny);
    }
    return true;
  }

  private boolean isPaused() {
    Long since = turnedDownAt.get();
    return !hasAnswered && since != null && ticker.getAsLong() - since < PAUSE_NANOS;
  }
}
