package io.llmlatency.floor;

import io.llmlatency.internal.text.Formats;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The fields of a floor in its file, in the order in which they are written. */
final class FloorField {
  static final Text ENDPOINT = new Text("endpoint", (key, floor) -> key.endpoint());
  static final Text MODEL = new Text("model", (key, floor) -> key.model());
  static final Text SCENARIO = new Text("scenario", (key, floor) -> key.scenario());
  static final Text TIER = new Text("service_tier", (key, floor) -> key.serviceTier());
  static final Text UPSTREAM = new Text("upstream", (key, floor) -> key.upstream());
  static final Text VERSION =
      new Text("response_model", (key, floor) -> floor.responseModel().orElse(null));
  static final Text BASIS = new Text("basis", (key, floor) -> Formats.label(floor.basis()));
  static final Text CONFIRMED =
      new Text(
          "confirmed_at", (key, floor) -> floor.confirmedAt().map(Instant::toString).orElse(null));

  static final List<Text> TEXTS =
      List.of(ENDPOINT, MODEL, SCENARIO, TIER, UPSTREAM, VERSION, BASIS, CONFIRMED);

  static final List<Term> TERMS =
      List.of(
          new Term("overhead_ms", Floor::overheadMillis, Floor.Builder::overheadMillis),
          new Term("ms_per_token", Floor::millisPerToken, Floor.Builder::millisPerToken),
          new Term(
              "ms_per_token_squared",
              Floor::millisPerTokenSquared,
              Floor.Builder::millisPerTokenSquared),
          new Term(
              "ms_per_cached_token",
              Floor::millisPerCachedToken,
              Floor.Builder::millisPerCachedToken),
          new Term(
              "ms_per_output_token",
              Floor::millisPerOutputToken,
              Floor.Builder::millisPerOutputToken),
          new Term(
              "ms_per_output_token_per_context_token",
              Floor::millisPerOutputTokenPerContextToken,
              Floor.Builder::millisPerOutputTokenPerContextToken),
          new Term("concurrency", Floor::concurrency, Floor.Builder::concurrency),
          new Term(
              "shared_tokens", Floor::sharedTokens, (floor, n) -> floor.sharedTokens((long) n)),
          new Term("max_tokens", Floor::maxTokens, (floor, n) -> floor.maxTokens((long) n)),
          new Term("bytes_per_token", Floor::bytesPerToken, Floor.Builder::bytesPerToken));

  private FloorField() {}

  record Text(String name, BiFunction<FloorKey, Floor, @Nullable String> get) {}

  record Term(String name, ToDoubleFunction<Floor> get, ObjDoubleConsumer<Floor.Builder> set) {
    boolean isCount() {
      return name.endsWith("_tokens");
    }
  }
}
