package io.llmlatency.internal.floor;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.PromptSize;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** The history of each endpoint and model, for a bounded number of them. Thread-safe. */
public final class Histories {
  private static final int MAX_MODELS = 1_024;

  private final AtomicLong started = new AtomicLong();
  private final BoundedMap<FloorKey, ModelHistory> byKey =
      new BoundedMap<>(MAX_MODELS, history -> started.get() - history.lastUsed > MAX_MODELS / 2);
  private final BoundedMap<String, Server> byEndpoint = new BoundedMap<>(MAX_MODELS);
  private final Map<FloorKey, Floor> given;
  private final Set<String> alikeScenarios;

  /** Starts from declared or saved floors, and the scenarios whose prompts are alike. */
  public Histories(Map<FloorKey, Floor> given, Set<String> alikeScenarios) {
    this.given = Map.copyOf(given);
    this.alikeScenarios = Set.copyOf(alikeScenarios);
  }

  /** Returns the history of a request's model, which may be new. */
  public ModelHistory of(CallRequest request) {
    FloorKey key = FloorKey.of(request);
    ModelHistory history =
        Objects.requireNonNullElseGet(byKey.getOrCreate(key, this::start), () -> start(key));
    if (history.lastUsed != started.get()) {
      history.lastUsed = started.get();
    }
    return history;
  }

  public boolean promptsAreAlike(CallRequest request) {
    return alikeScenarios.contains(request.scenario());
  }

  public Floors floors() {
    Map<FloorKey, Floor> floors = new HashMap<>(given);
    byKey.asMap().values().forEach(history -> history.addFloorsTo(floors));
    return new Floors(floors);
  }

  /** Returns the floors that calls have changed or confirmed. */
  public Map<FloorKey, Floor> learned() {
    Map<FloorKey, Floor> floors = new HashMap<>(floors().byKey());
    floors.entrySet().removeAll(given.entrySet());
    // A declaration must end when it is withdrawn.
    floors.values().removeIf(floor -> floor.basis() == Basis.DECLARED);
    return floors;
  }

  /** Returns the key of the floor that a call is read against. */
  public static FloorKey keyOf(Evidence call) {
    FloorKey route = ModelHistory.routeOf(call);
    return PromptSize.of(call).isPresent() ? route : route.inScenario(call.request().scenario());
  }

  /** Returns a key in words, such as {@code my-model at llm.internal:8000 in tier flex}. */
  public static String name(FloorKey key) {
    return Objects.requireNonNullElse(key.model(), "an unnamed model")
        + (key.endpoint() == null ? "" : " at " + key.endpoint())
        + (key.upstream() == null ? "" : " via " + key.upstream())
        + (key.serviceTier() == null ? "" : " in tier " + key.serviceTier())
        + (key.scenario() == null ? "" : " in scenario " + key.scenario());
  }

  /** Models at one endpoint share its recent calls, as they do its count of calls in flight. */
  private ModelHistory start(FloorKey key) {
    started.incrementAndGet();
    Server shared =
        key.endpoint() == null ? null : byEndpoint.getOrCreate(key.endpoint(), Server::at);
    return new ModelHistory(
        key, given, alikeScenarios, shared != null ? shared : Server.at(key.endpoint()));
  }
}
