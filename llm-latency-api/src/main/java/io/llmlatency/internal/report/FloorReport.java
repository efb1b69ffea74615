package io.llmlatency.internal.report;

import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.floor.Histories;
import io.llmlatency.internal.text.Formats;
import io.llmlatency.internal.text.Section;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** The floors in use, as text and as JSON. */
final class FloorReport {
  private static final long USUAL_PROMPT = 1_000;

  private FloorReport() {}

  static Optional<Section> section(Floors floors) {
    return each(floors, FloorReport::line)
        .map(lines -> Section.ofLines("Floors: the least time that a call takes", lines));
  }

  static Optional<List<JsonObject>> json(Floors floors) {
    return each(floors, FloorReport::json);
  }

  private static Section.Line line(FloorKey key, Floor floor) {
    // A floor reaches up to three times as far as the prompts that it rests on.
    long prompt = Math.max(1, Math.min(USUAL_PROMPT, floor.maxTokens() / 3));
    String size =
        key.scenario() == null ? " after a prompt of " + Formats.count(prompt, "token") : "";
    return Section.Line.plain(
        "%s: %s%s."
            .formatted(
                Histories.name(key),
                floor
                        .at(prompt)
                        .map(wait -> Formats.time(wait) + " to the first token" + size + ". ")
                        .orElse("")
                    + floor
                        .pace()
                        .map(unused -> Durations.ofMillis(floor.decodeMillis(prompt, 1)))
                        .map(pace -> Formats.time(pace) + " for each output token. ")
                        .orElse(""),
                source(floor.basis())));
  }

  private static String source(Basis basis) {
    return switch (basis) {
      case FASTEST_SEEN -> "That is only the fastest seen so far, and may hold load";
      case STEP_MODEL -> "That is estimated from how the calls slow down under load";
      case ALONE -> "That was seen in calls that ran alone";
      case SERVER_IDLE -> "That was seen while the server's metrics showed it idle";
      case HOSTED -> "That is the provider's usual pace";
      case DECLARED -> "That was declared";
    };
  }

  /** The keys are those of the floor file. */
  private static JsonObject json(FloorKey key, Floor floor) {
    return new JsonObject()
        .put("endpoint", Optional.ofNullable(key.endpoint()))
        .put("model", Optional.ofNullable(key.model()))
        .put("scenario", Optional.ofNullable(key.scenario()))
        .put("service_tier", Optional.ofNullable(key.serviceTier()))
        .put("upstream", Optional.ofNullable(key.upstream()))
        .put("basis", floor.basis())
        .put("confirmed_at", floor.confirmedAt())
        .put("overhead_ms", known(floor.overheadMillis()))
        .put("ms_per_token", known(floor.millisPerToken()))
        .put("ms_per_token_squared", known(floor.millisPerTokenSquared()))
        .put("ms_per_output_token", known(floor.millisPerOutputToken()))
        .put(
            "ms_per_output_token_per_context_token",
            known(floor.millisPerOutputTokenPerContextToken()));
  }

  private static Optional<Double> known(double term) {
    return Optional.of(term).filter(millis -> millis > 0);
  }

  private static <T> Optional<List<T>> each(Floors floors, BiFunction<FloorKey, Floor, T> show) {
    return Optional.of(
            floors.byKey().entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(FloorKey::toString)))
                .map(floor -> show.apply(floor.getKey(), floor.getValue()))
                .toList())
        .filter(all -> !all.isEmpty());
  }
}
