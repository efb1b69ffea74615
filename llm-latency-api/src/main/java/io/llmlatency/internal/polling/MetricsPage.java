package io.llmlatency.internal.polling;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The load on one page in Prometheus's text format.
 *
 * @param byModel the sums of the known series. Those without a model are under the empty name
 */
record MetricsPage(Map<String, Map<Quantity, Double>> byModel) {
  private static final int MAX_MODELS = 32;
  private static final int LONGEST_LINE = 4_096;
  private static final Pattern SAMPLE =
      Pattern.compile(
          "([a-zA-Z_:][\\w:]*+)\\s*+(?:\\{(.*)})?\\s*+(\\d++\\.?\\d*+(?:[eE][-+]?\\d{1,2})?)(?:\\s.*)?");
  private static final Pattern LABEL = Pattern.compile("(\\w++)=\"((?:[^\"\\\\]++|\\\\.)*+)\"");

  /** Reads a page. It has no model unless it says how many calls are running. */
  static MetricsPage parse(String text) {
    Map<String, Map<Quantity, Double>> byModel = new HashMap<>();
    text.lines()
        .filter(line -> line.length() <= LONGEST_LINE)
        .map(SAMPLE::matcher)
        .filter(Matcher::matches)
        .forEach(sample -> add(sample, byModel));
    byModel.values().removeIf(sums -> !sums.containsKey(Quantity.RUNNING));
    return new MetricsPage(byModel);
  }

  /** Returns the figures of the model with either name, or those that name no model. */
  Optional<Map<Quantity, Double>> of(@Nullable String model, @Nullable String responseModel) {
    return Optional.ofNullable(
        byModel.getOrDefault(model, byModel.getOrDefault(responseModel, byModel.get(""))));
  }

  /** Returns this page so that its figures serve any name, if it has only one model. */
  MetricsPage forAnyName() {
    return byModel.size() == 1
        ? new MetricsPage(new HashMap<>(Map.of("", byModel.values().iterator().next())))
        : this;
  }

  boolean hasCalls() {
    return byModel.values().stream().anyMatch(sums -> sums.getOrDefault(Quantity.RUNNING, 0.0) > 0);
  }

  /** Whether a counter is lower than on an earlier page, which one server's never is. */
  boolean wentBackFrom(MetricsPage earlier) {
    return byModel.entrySet().stream()
        .anyMatch(
            model ->
                earlier.byModel.getOrDefault(model.getKey(), Map.of()).entrySet().stream()
                    .filter(then -> then.getKey().isCounter())
                    .anyMatch(
                        then ->
                            model.getValue().getOrDefault(then.getKey(), 0.0) < then.getValue()));
  }

  private static void add(Matcher sample, Map<String, Map<Quantity, Double>> byModel) {
    Quantity quantity = Quantity.of(sample.group(1));
    if (quantity == null) {
      return;
    }
    Map<String, String> labels = new HashMap<>();
    LABEL
        .matcher(sample.group(2) == null ? "" : sample.group(2))
        .results()
        .forEach(label -> labels.put(label.group(1), label.group(2)));
    String model = labels.getOrDefault("model_name", labels.getOrDefault("model", ""));
    // SGLang repeats its totals for each priority, and on each GPU that shares a batch.
    boolean repeats =
        !labels.getOrDefault("priority", "").isEmpty()
            || !labels.getOrDefault("pp_rank", "0").equals("0")
            || !(labels.containsKey("dp_rank") || labels.getOrDefault("tp_rank", "0").equals("0"));
    if (!repeats && (byModel.size() < MAX_MODELS || byModel.containsKey(model))) {
      Map<Quantity, Double> sums =
          byModel.computeIfAbsent(model, name -> new EnumMap<>(Quantity.class));
      sums.merge(quantity, Double.parseDouble(sample.group(3)), Double::sum);
      sums.merge(Quantity.REPLICAS, quantity == Quantity.RUNNING ? 1.0 : 0.0, Double::sum);
    }
  }
}
