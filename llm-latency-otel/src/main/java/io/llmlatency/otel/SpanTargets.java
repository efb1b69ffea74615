package io.llmlatency.otel;

import io.llmlatency.call.CallRequest;
import io.llmlatency.internal.metrics.Labels;
import io.opentelemetry.api.common.Attributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** Describes where calls go, once for all calls that go to the same place. Thread-safe. */
final class SpanTargets {
  private static final int MAX_KEPT = 256;

  private final UnaryOperator<String> modelNames;
  private final Map<Key, Target> kept = new ConcurrentHashMap<>();

  /**
   * A span's name, and the attributes by which samplers may decide.
   *
   * @param withoutModel those that do not make a backend count the span as a model call
   */
  record Target(String name, Attributes attributes, Attributes withoutModel) {}

  private record Key(
      String operation,
      Optional<String> provider,
      Optional<String> model,
      Optional<String> endpoint,
      String scenario,
      boolean withOperation) {}

  SpanTargets(UnaryOperator<String> modelNames) {
    this.modelNames = modelNames;
  }

  Target of(CallRequest request, boolean withOperation) {
    Key key =
        new Key(
            request.operation(),
            request.provider(),
            request.model(),
            request.endpoint(),
            request.scenario(),
            withOperation);
    Target target = kept.get(key);
    if (target == null) {
      target = describe(key);
      if (kept.size() < MAX_KEPT) {
        kept.put(key, target);
      }
    }
    return target;
  }

  private Target describe(Key key) {
    Map<String, Object> labels = new HashMap<>();
    if (key.withOperation()) {
      labels.put(Labels.OPERATION, key.operation());
      labels.put(Labels.PROVIDER, key.provider().orElse(Labels.OTHER));
    }
    labels.put(Labels.SCENARIO, key.scenario());
    key.model().ifPresent(model -> labels.put(Labels.REQUEST_MODEL, model));
    key.endpoint().map(Labels::ofEndpoint).ifPresent(labels::putAll);
    String model = key.model().map(name -> " " + modelNames.apply(name)).orElse("");
    Attributes all = Keys.attributes(labels);
    labels.remove(Labels.OPERATION);
    labels.remove(Labels.REQUEST_MODEL);
    return new Target(key.operation() + model, all, Keys.attributes(labels));
  }
}
