package io.llmlatency.guard;

import io.llmlatency.call.CallRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Which model stands in for which. A fallback for any model does not say whose model it is, so it
 * holds only while all calls go to one server and API. Thread-safe.
 */
final class FallbackModels {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");

  private final Map<String, String> byModel;
  private final @Nullable String forAny;
  private final AtomicReference<@Nullable List<?>> firstServer = new AtomicReference<>();
  private final AtomicBoolean severalServers = new AtomicBoolean();

  FallbackModels(Map<String, String> byModel, @Nullable String forAny) {
    this.byModel = Map.copyOf(byModel);
    this.forAny = forAny;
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
    return severalServers.get() ? named : named.or(() -> Optional.ofNullable(forAny));
  }
}
