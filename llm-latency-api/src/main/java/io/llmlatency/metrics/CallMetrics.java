package io.llmlatency.metrics;

import static io.llmlatency.metrics.Labels.OTHER;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Gap;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.Usage;
import io.llmlatency.guard.Queued;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.Checks;
import io.llmlatency.text.Formats;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Records calls and a guard's decisions in a backend's histograms and counters, in a bounded number
 * of series. An absent figure is not recorded. Thread-safe.
 *
 * @param <E> what the backend needs to offer a call's trace as an exemplar
 */
public final class CallMetrics<E> {
  /** How many models, scenarios and endpoints get their own name, unless the user sets it. */
  public static final int DEFAULT_MAX_NAMES = 100;

  private static final Phase[] PHASES = Phase.values();
  private static final Target OVERFLOW = new Target(OTHER, OTHER, OTHER, null, null, OTHER);

  private final Function<Series, Instrument<E>> backend;
  private final CappedNames models;
  private final CappedNames responseModels;
  private final CappedNames endpoints;
  private final CappedNames scenarios;
  private final CappedNames errorTypes = new CappedNames(DEFAULT_MAX_NAMES);
  private final BoundedMap<Target, Instruments> byTarget;

  /**
   * A histogram or a counter, bound to one series.
   *
   * @param <E> as for {@link CallMetrics}
   */
  @FunctionalInterface
  public interface Instrument<E> {
    /** Records a value in a histogram, or adds it to a counter. */
    void record(double value, @Nullable E exemplar);
  }

  /** The labels that all of a call's series share. */
  private record Target(
      String operation,
      String provider,
      @Nullable String model,
      @Nullable String responseModel,
      @Nullable String endpoint,
      String scenario) {}

  /** What tells one target's series apart. */
  private record Variant(
      Metric metric,
      @Nullable Phase phase,
      @Nullable Split split,
      @Nullable Outcome outcome,
      @Nullable String errorType) {}

  /**
   * Creates a recorder.
   *
   * @param maxNames how many models, how many scenarios and how many endpoints get their own name.
   *     Later ones are {@link Labels#OTHER}, as is any combination beyond twice this number
   * @param backend returns a series' instrument, and may be asked for the same one again
   */
  public CallMetrics(int maxNames, Function<Series, Instrument<E>> backend) {
    Checks.positive("maxNames", maxNames);
    this.backend = backend;
    this.models = new CappedNames(maxNames);
    this.responseModels = new CappedNames(maxNames);
    this.endpoints = new CappedNames(maxNames);
    this.scenarios = new CappedNames(maxNames);
    this.byTarget = new BoundedMap<>((int) Math.min(2L * maxNames, Integer.MAX_VALUE));
  }

  /** Returns the name under which a requested model is recorded. */
  public String modelName(String model) {
    return models.admit(model);
  }

  /** Records a finished call. */
  public void record(CallRecord call, @Nullable E exemplar) {
    Instruments series = instruments(call);
    Outcome outcome = call.outcome();
    String error =
        outcome.isFailure() ? errorTypes.admit(call.reply().errorType().orElse(OTHER)) : null;
    series.get(new Variant(Catalog.CALLS, null, call.split(), outcome, null)).record(1, exemplar);
    series
        .get(new Variant(Catalog.DURATION, null, null, outcome, error))
        .record(seconds(call.duration()), exemplar);
    for (Phase phase : PHASES) {
      Optional<Duration> time = Figure.of(phase).in(call);
      if (time.isPresent()) {
        // Queue and prefill say whether they are estimates.
        Split split = phase == Phase.QUEUE || phase == Phase.PREFILL ? call.split() : null;
        series
            .get(new Variant(Catalog.PHASES, phase, split, null, null))
            .record(seconds(time.get()), exemplar);
      }
    }
    series.recordTime(Catalog.SLOWDOWN, call.slowdown(), exemplar);
    series.recordTime(Catalog.FIRST_TOKEN, Figure.TTFT.in(call), exemplar);
    series.recordTime(Catalog.TIME_PER_TOKEN, Figure.TPOT.in(call), exemplar);
    series.recordGaps(call.interTokenLatency(), exemplar);

    Usage usage = call.reply().usage();
    series.recordTokens(Catalog.INPUT_PER_CALL, usage.inputTokens(), error, exemplar);
    series.recordTokens(Catalog.OUTPUT_PER_CALL, usage.outputTokens(), error, exemplar);
    series.addTokens(Catalog.INPUT, usage.inputTokens());
    series.addTokens(Catalog.CACHE_READ, usage.cachedTokens());
    series.addTokens(Catalog.CACHE_WRITE, usage.cacheWriteTokens());
    series.addTokens(Catalog.OUTPUT, usage.outputTokens());
    series.addTokens(Catalog.REASONING, usage.reasoningTokens());
  }

  /** Counts a queue guard's decision, and returns the series that it went to. */
  public Series recordDecision(
      GuardDecision decision, CallRequest request, Optional<Queued> queued) {
    Map<String, Object> labels = new HashMap<>();
    labels.put(Labels.GUARD_DECISION, Formats.label(decision));
    request.model().ifPresent(model -> labels.put(Labels.REQUEST_MODEL, models.admit(model)));
    request.endpoint().map(endpoints::admit).map(Labels::ofEndpoint).ifPresent(labels::putAll);
    queued.ifPresent(queue -> labels.put(Labels.GUARD_REASON, Formats.label(queue.reason())));
    Series series = new Series(Catalog.GUARD_DECISIONS, labels);
    backend.apply(series).record(1, null);
    return series;
  }

  private Instruments instruments(CallRecord call) {
    CallRequest request = call.request();
    Target target =
        new Target(
            request.operation(),
            request.provider().orElse(OTHER),
            admit(models, request.model()),
            admit(responseModels, call.reply().model()),
            admit(endpoints, request.endpoint()),
            scenarios.admit(request.scenario()));
    Instruments own = byTarget.getOrCreate(target, Instruments::new);
    return own != null ? own : byTarget.reserve(OVERFLOW, Instruments::new);
  }

  private static @Nullable String admit(CappedNames names, Optional<String> name) {
    return name.isPresent() ? names.admit(name.get()) : null;
  }

  static double seconds(Duration time) {
    return time.toNanos() / 1e9;
  }

  /** One target's instruments. They are kept, since binding one costs ten times a recording. */
  private final class Instruments {
    private final Target target;
    private final Map<Variant, Instrument<E>> bound = new ConcurrentHashMap<>();

    Instruments(Target target) {
      this.target = target;
    }

    Instrument<E> get(Variant variant) {
      Instrument<E> known = bound.get(variant);
      return known != null ? known : bound.computeIfAbsent(variant, this::bind);
    }

    Instrument<E> get(Metric metric) {
      return get(new Variant(metric, null, null, null, null));
    }

    void recordTime(Metric metric, Optional<Duration> time, @Nullable E exemplar) {
      if (time.isPresent()) {
        get(metric).record(seconds(time.get()), exemplar);
      }
    }

    /** Only the longest gap is offered as an exemplar: an offer costs more than the recording. */
    void recordGaps(List<Gap> shortestFirst, @Nullable E exemplar) {
      if (shortestFirst.isEmpty()) {
        return;
      }
      Instrument<E> gaps = get(Catalog.GAPS);
      for (int i = 0; i < shortestFirst.size(); i++) {
        Gap gap = shortestFirst.get(i);
        double length = seconds(gap.length());
        for (long left = gap.count(); left > 0; left--) {
          boolean longest = left == 1 && i == shortestFirst.size() - 1;
          gaps.record(length, longest ? exemplar : null);
        }
      }
    }

    void recordTokens(
        Metric metric, Optional<Long> tokens, @Nullable String error, @Nullable E exemplar) {
      if (tokens.isPresent()) {
        get(new Variant(metric, null, null, null, error))
            .record(tokens.get().doubleValue(), exemplar);
      }
    }

    void addTokens(Metric metric, Optional<Long> tokens) {
      if (tokens.isPresent() && tokens.get() > 0) {
        get(metric).record(tokens.get().doubleValue(), null);
      }
    }

    private Instrument<E> bind(Variant variant) {
      Map<String, Object> labels = new HashMap<>();
      put(labels, Labels.OPERATION, target.operation());
      put(labels, Labels.PROVIDER, target.provider());
      put(labels, Labels.REQUEST_MODEL, target.model());
      put(labels, Labels.RESPONSE_MODEL, target.responseModel());
      put(labels, Labels.SCENARIO, target.scenario());
      put(labels, Labels.PHASE, variant.phase());
      put(labels, Labels.SPLIT, variant.split());
      put(labels, Labels.OUTCOME, variant.outcome());
      put(labels, Labels.ERROR_TYPE, variant.errorType());
      if (target.endpoint() != null) {
        labels.putAll(Labels.ofEndpoint(target.endpoint()));
      }
      if (variant.metric().labels().contains(Labels.MODALITY)) {
        labels.put(Labels.MODALITY, "unknown");
      }
      return backend.apply(new Series(variant.metric(), labels));
    }
  }

  private static void put(Map<String, Object> labels, String name, @Nullable Object value) {
    if (value != null) {
      labels.put(name, value instanceof Enum<?> constant ? Formats.label(constant) : value);
    }
  }
}
