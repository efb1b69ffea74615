package io.llmlatency.otel;

import static java.util.Objects.requireNonNull;

import io.llmlatency.internal.metrics.RuleSeries;
import io.llmlatency.internal.metrics.Series;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.metrics.BatchCallback;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The one export of a rule to an {@code OpenTelemetry}, which would add up two. Thread-safe.
 *
 * <p>When it stops it lets go of the rule. Values that have changed since they were last collected
 * go to one more collection, or a short job that closes its SDK last would export none.
 */
@SuppressWarnings("ReferenceEquality")
final class RuleExport {
  /**
   * Held weakly, so that an export lives as long as its SDK. It is also the lock of every export,
   * under which no rule is read: that may run the user's callbacks.
   */
  private static final Set<RuleExport> REGISTERED = Collections.newSetFromMap(new WeakHashMap<>());

  private final OpenTelemetry target;
  private final BatchCallback callback;
  private volatile @Nullable RuleSeries series;
  private Map<Series, Double> latest;
  private int users = 1;

  private RuleExport(OpenTelemetry target, RuleSeries series, Map<Series, Double> initial) {
    this.target = target;
    this.series = series;
    this.latest = initial;
    this.callback =
        Instruments.observe(target.getMeter(OtelListener.SCOPE), series.metrics(), this::collect);
    REGISTERED.add(this);
  }

  /** Starts the export, or shares it if it is running. Each start takes one {@link #stop}. */
  static RuleExport start(OpenTelemetry target, RuleSeries series) {
    Map<Series, Double> initial = series.read();
    synchronized (REGISTERED) {
      for (RuleExport other : List.copyOf(REGISTERED)) {
        RuleSeries running = other.series;
        if (other.target == target && running == null) {
          other.unregister(); // Its last values would be added to its successor's.
        } else if (other.target == target && running != null && running.rule() == series.rule()) {
          other.users++;
          return other;
        }
      }
      return new RuleExport(target, series, initial);
    }
  }

  void stop() {
    Map<Series, Double> last = requireNonNull(series).read();
    synchronized (REGISTERED) {
      if (--users == 0) {
        series = null;
        if (last.equals(latest)) {
          unregister();
        }
        latest = last;
      }
    }
  }

  private Map<Series, Double> collect() {
    RuleSeries running = series;
    Map<Series, Double> values = running == null ? Map.of() : running.read();
    synchronized (REGISTERED) {
      if (series == null) {
        return unregister() ? latest : Map.of();
      }
      latest = values;
      return values;
    }
  }

  /** Returns whether it was still registered. */
  private boolean unregister() {
    boolean registered = REGISTERED.remove(this);
    if (registered) {
      callback.close();
    }
    return registered;
  }
}
