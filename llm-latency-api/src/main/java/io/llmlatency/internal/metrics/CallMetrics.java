package io.llmlatency.internal.metrics;

import static io.llmlatency.internal.metrics.Labels.OTHER;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Function.identity;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Gap;
import io.llmlatency.call.GuardDecision;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.call.Usage;
import io.llmlatency.guard.Queued;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records calls, turns and a guard's decisions in a backend's histograms and counters, in a bounded
 * number of series. An absent figure is not recorded. Thread-safe.
 *
 * @param <E> what the backend needs to offer a call's trace as an exemplar
 */
public final class CallMetrics<E> {
  /** How many models, scenarios and endpoints get their own name, unless the user sets it. */
  public static final int DEFAULT_MAX_NAMES = 100;

  private static final Target OVERFLOW = new Target(OTHER, OTHER, OTHER, null, null, OTHER);

  private final Function<Series, ObjDoubleConsumer<@Nullable E>> backend;
  private final CappedNames models;
  private final CappedNames responseModels;
  private final CappedNames endpoints;
  private final CappedNames scenarios;
  private final CappedNames turnNames;
  private final CappedNames errorTypes = new CappedNames(DEFAULT_MAX_NAMES);
  private final BoundedMap<Target, Target> targets;

  /** Instruments are kept, since binding one costs ten times a recording. */
  private final Map<CallKind, Instruments> byKind = new ConcurrentHashMap<>();

  /**
   * Kinds share these: OpenTelemetry finds a series quickly only by its first attributes object.
   */
  private final Map<Series, ObjDoubleConsumer<@Nullable E>> bySeries = new ConcurrentHashMap<>();

  /** The labels that all of a call's series share. */
  private record Target(
      String operation,
      String provider,
      @Nullable String model,
      @Nullable String responseModel,
      @Nullable String endpoint,
      String scenario) {}

  /** Calls of one kind go to the same series. */
  private record CallKind(Target target, Outcome outcome, Split split, @Nullable String error) {}

  /**
   * Creates a recorder.
   *
   * @param maxNames how many models, how many scenarios and how many endpoints get their own name.
   *     Later ones are {@link Labels#OTHER}, as is any combination beyond twice this number
   * @param backend returns what records a value in a series' histogram, or adds it to its counter
   */
  public CallMetrics(int maxNames, Function<Series, ObjDoubleConsumer<@Nullable E>> backend) {
    Checks.positive("maxNames", maxNames);
    this.backend = backend;
    this.models = new CappedNames(maxNames);
    this.responseModels = new CappedNames(maxNames);
    this.endpoints = new CappedNames(maxNames);
    this.scenarios = new CappedNames(maxNames);
    this.turnNames = new CappedNames(maxNames);
    this.targets = new BoundedMap<>((int) Math.min(2L * maxNames, Integer.MAX_VALUE));
  }

  /** Returns the name under which a requested model is recorded. */
  public String modelName(String model) {
    return models.admit(model);
  }

  /** Records a finished call. */
  public void record(CallRecord call, @Nullable E exemplar) {
    CallKind kind = kindOf(call);
    Instruments known = byKind.get(kind); // Found only if all its names have been admitted.
    (known != null ? known : byKind.computeIfAbsent(admit(kind), Instruments::new))
        .record(call, exemplar);
  }

  /** Records a finished turn. */
  public void recordTurn(TurnRecord turn, @Nullable E exemplar) {
    String name = turnNames.admit(turn.name());
    recordTime(
        Catalog.TURN_DURATION,
        Map.of(Labels.TURN_NAME, name, Labels.OUTCOME, Formats.label(turn.outcome())),
        turn.duration(),
        exemplar);
    turn.firstAnswer()
        .ifPresent(
            time ->
                recordTime(
                    Catalog.TURN_FIRST_ANSWER, Map.of(Labels.TURN_NAME, name), time, exemplar));
    turn.parts()
        .forEach(
            (part, time) ->
                recordTime(
                    Catalog.TURN_PARTS,
                    Map.of(Labels.TURN_NAME, name, Labels.TURN_PART, Formats.label(part)),
                    time,
                    exemplar));
  }

  private void recordTime(
      Metric metric, Map<String, Object> labels, Duration time, @Nullable E exemplar) {
    bound(new Series(metric, labels)).accept(exemplar, seconds(time));
  }

  private ObjDoubleConsumer<@Nullable E> bound(Series series) {
    return bySeries.computeIfAbsent(series, backend);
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
    bound(series).accept(null, 1);
    return series;
  }

  private static CallKind kindOf(CallRecord call) {
    CallRequest request = call.request();
    Target target =
        new Target(
            request.operation(),
            request.provider().orElse(OTHER),
            request.model().orElse(null),
            call.reply().model().orElse(null),
            request.endpoint().orElse(null),
            request.scenario());
    String error = call.outcome().isFailure() ? call.reply().errorType().orElse(OTHER) : null;
    return new CallKind(target, call.outcome(), call.split(), error);
  }

  /** Replaces the names that are beyond their caps. */
  private CallKind admit(CallKind kind) {
    Target named = kind.target();
    Target capped =
        new Target(
            named.operation(),
            named.provider(),
            admit(models, named.model()),
            admit(responseModels, named.responseModel()),
            admit(endpoints, named.endpoint()),
            scenarios.admit(named.scenario()));
    Target target = requireNonNullElse(targets.getOrCreate(capped, identity()), OVERFLOW);
    return new CallKind(target, kind.outcome(), kind.split(), admit(errorTypes, kind.error()));
  }

  private static @Nullable String admit(CappedNames names, @Nullable String name) {
    return name == null ? null : names.admit(name);
  }

  /** Returns a time in the unit of metrics and of spans' attributes. */
  public static double seconds(Duration time) {
    return time.toNanos() / 1e9;
  }

  /** The series of one kind of call. */
  private final class Instruments {
    private final CallKind kind;
    private final Instrument calls = new Instrument(Catalog.CALLS);
    private final Instrument duration = new Instrument(Catalog.DURATION);
    private final List<Instrument> phases = Stream.of(Phase.values()).map(Instrument::new).toList();
    private final Instrument slowdown = new Instrument(Catalog.SLOWDOWN);
    private final Instrument work = new Instrument(Catalog.WORK);
    private final Instrument workOrLoad = new Instrument(Catalog.WORK_OR_LOAD);
    private final Instrument firstToken = new Instrument(Catalog.FIRST_TOKEN);
    private final Instrument timePerToken = new Instrument(Catalog.TIME_PER_TOKEN);
    private final Instrument gaps = new Instrument(Catalog.GAPS);
    private final Instrument inputPerCall = new Instrument(Catalog.INPUT_PER_CALL);
    private final Instrument outputPerCall = new Instrument(Catalog.OUTPUT_PER_CALL);
    private final Instrument input = new Instrument(Catalog.INPUT);
    private final Instrument cacheRead = new Instrument(Catalog.CACHE_READ);
    private final Instrument cacheWrite = new Instrument(Catalog.CACHE_WRITE);
    private final Instrument output = new Instrument(Catalog.OUTPUT);
    private final Instrument reasoning = new Instrument(Catalog.REASONING);

    Instruments(CallKind kind) {
      this.kind = kind;
    }

    void record(CallRecord call, @Nullable E exemplar) {
      calls.record(1, exemplar);
      duration.record(seconds(call.duration()), exemplar);
      for (Instrument each : phases) {
        each.recordTime(Figure.of(requireNonNull(each.phase)).in(call), exemplar);
      }
      slowdown.recordTime(call.slowdown(), exemplar);
      work.recordTime(call.work(), exemplar);
      workOrLoad.recordTime(call.workOrLoad(), exemplar);
      firstToken.recordTime(Figure.TTFT.in(call), exemplar);
      timePerToken.recordTime(Figure.TPOT.in(call), exemplar);
      recordGaps(call.interTokenLatency(), exemplar);

      Usage usage = call.reply().usage();
      inputPerCall.recordTokens(usage.inputTokens(), exemplar);
      outputPerCall.recordTokens(usage.outputTokens(), exemplar);
      input.addTokens(usage.inputTokens());
      cacheRead.addTokens(usage.cachedTokens());
      cacheWrite.addTokens(usage.cacheWriteTokens());
      output.addTokens(usage.outputTokens());
      reasoning.addTokens(usage.reasoningTokens());
    }

    /** Only the longest gap is offered as an exemplar: an offer costs more than the recording. */
    private void recordGaps(List<Gap> shortestFirst, @Nullable E exemplar) {
      for (int i = 0; i < shortestFirst.size(); i++) {
        Gap gap = shortestFirst.get(i);
        double length = seconds(gap.length());
        for (long left = gap.count(); left > 0; left--) {
          boolean longest = left == 1 && i == shortestFirst.size() - 1;
          gaps.record(length, longest ? exemplar : null);
        }
      }
    }

    /** A series, which the backend learns of with its first value. */
    private final class Instrument {
      private final Metric metric;
      private final @Nullable Phase phase;
      private volatile @Nullable ObjDoubleConsumer<@Nullable E> bound;

      Instrument(Metric metric) {
        this.metric = metric;
        this.phase = null;
      }

      Instrument(Phase phase) {
        this.metric = Catalog.PHASES;
        this.phase = phase;
      }

      void record(double value, @Nullable E exemplar) {
        if (bound == null) {
          bound = bound(new Series(metric, labels(kind, metric, phase)));
        }
        bound.accept(exemplar, value);
      }

      void recordTime(Optional<Duration> time, @Nullable E exemplar) {
        if (time.isPresent()) {
          record(seconds(time.get()), exemplar);
        }
      }

      void recordTokens(Optional<Long> tokens, @Nullable E exemplar) {
        if (tokens.isPresent()) {
          record(tokens.get().doubleValue(), exemplar);
        }
      }

      void addTokens(Optional<Long> tokens) {
        if (tokens.orElse(0L) > 0) {
          recordTokens(tokens, null);
        }
      }
    }
  }

  private static Map<String, Object> labels(CallKind kind, Metric metric, @Nullable Phase phase) {
    Target target = kind.target();
    Map<String, Object> labels = new HashMap<>();
    put(labels, Labels.OPERATION, target.operation());
    put(labels, Labels.PROVIDER, target.provider());
    put(labels, Labels.REQUEST_MODEL, target.model());
    put(labels, Labels.RESPONSE_MODEL, target.responseModel());
    put(labels, Labels.SCENARIO, target.scenario());
    put(labels, Labels.OUTCOME, kind.outcome());
    put(labels, Labels.ERROR_TYPE, kind.error());
    put(labels, Labels.MODALITY, "unknown");
    put(labels, Labels.PHASE, phase);
    // Of the phases, only queue and prefill say whether they are estimates.
    if (phase == null || phase == Phase.QUEUE || phase == Phase.PREFILL) {
      put(labels, Labels.SPLIT, kind.split());
    }
    if (target.endpoint() != null) {
      labels.putAll(Labels.ofEndpoint(target.endpoint()));
    }
    labels.keySet().retainAll(metric.labels());
    return labels;
  }

  private static void put(Map<String, Object> labels, String name, @Nullable Object value) {
    if (value != null) {
      labels.put(name, value instanceof Enum<?> constant ? Formats.label(constant) : value);
    }
  }
}
