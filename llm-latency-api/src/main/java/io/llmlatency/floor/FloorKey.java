package io.llmlatency.floor;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallRequest;
import org.jspecify.annotations.Nullable;

/**
 * Whose floor it is. Null matches only the calls that lack that name.
 *
 * @param endpoint the server as {@code host:port}, as in {@link CallRequest#endpoint}
 * @param model the requested model
 * @param scenario set only for a scenario whose prompts are declared alike. Such a floor serves
 *     that scenario's calls of unknown size.
 * @param serviceTier the tier that the server named, in lower case, unless it was the usual one
 * @param upstream the provider that a router named
 */
public record FloorKey(
    @Nullable String endpoint,
    @Nullable String model,
    @Nullable String scenario,
    @Nullable String serviceTier,
    @Nullable String upstream) {

  /** Refuses a URL for an endpoint, since no call would match it. */
  public FloorKey {
    if (endpoint != null && endpoint.contains("://")) {
      throw new IllegalArgumentException("endpoint must be host:port, not a URL");
    }
  }

  /** Returns the key of a model at an endpoint, which is null for calls that name none. */
  public static FloorKey of(@Nullable String endpoint, String model) {
    return new FloorKey(endpoint, requireNonNull(model, "model"), null, null, null);
  }

  /** Returns the key of a request's model at its endpoint. */
  public static FloorKey of(CallRequest request) {
    return new FloorKey(
        request.endpoint().orElse(null), request.model().orElse(null), null, null, null);
  }

  /** Returns this key, narrowed to a scenario whose prompts are alike. */
  public FloorKey inScenario(String name) {
    return new FloorKey(endpoint, model, requireNonNull(name, "name"), serviceTier, upstream);
  }

  /** Returns this key for a service tier and a router's upstream, either of which may be null. */
  public FloorKey servedBy(@Nullable String serviceTier, @Nullable String upstream) {
    return new FloorKey(endpoint, model, scenario, serviceTier, upstream);
  }
}
