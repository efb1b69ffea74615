package io.llmlatency.internal.floor;

import io.llmlatency.internal.floor.Design.Kind;
import io.llmlatency.internal.floor.Design.Row;
import io.llmlatency.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * A regression through the times that met no load.
 *
 * <p>Each time is taken to be one of three things: on the curve, with lognormal noise; above it,
 * because of load; or below it, because of a cache that the server did not report. The curve, the
 * noise and the three shares are fitted by expectation-maximization (Dempster, Laird and Rubin,
 * 1977) in a fixed number of steps, starting from a quantile regression.
 */
@SuppressWarnings("EnumOrdinal") // An index into arrays that stay in this object.
final class Mixture {
  /** The noise that is assumed until a few calls show better. */
  static final double USUAL_NOISE = 0.15;

  /** A start that load does not reach. */
  static final double LOW_QUANTILE = 0.15;

  /** A start that a few lucky calls do not reach. */
  static final double HIGH_QUANTILE = 0.85;

  /** A start that hidden cache hits do not reach, even if they are most of the calls. */
  static final double TOP_QUANTILE = 0.95;

  private static final int STEPS = 7;
  private static final double DEVIATIONS_ON_CURVE = 3;

  private static final double LEAST_NOISE = 0.04;
  private static final double IDLE_NOISE = 0.1;
  private static final double MOST_NOISE = 0.5;

  /** Times off the curve are taken to be spread evenly over a factor of e³, which is 20. */
  private static final double OUTLIER_DENSITY = 1.0 / 3;

  /** Of a time that is shorter than any cache could make it. */
  private static final double IMPOSSIBLE_DENSITY = 0.002;

  private final Design design;
  private final double mostNoise;
  private final Shares[] byKind = new Shares[Kind.values().length];
  private double[] coefficients;
  private double logLikelihood;

  /** The noise of one kind of row, and the shares of them that lie above and below the curve. */
  private record Shares(double noise, double above, double below) {}

  /** Fits a curve, starting from this quantile of the times to the first output. */
  Mixture(Design design, double quantile) {
    this(design, quantile, MOST_NOISE);
  }

  /** Fits a curve to the fastest calls, allowing them only the noise of an idle server. */
  static Mixture ofFastest(Design design) {
    return new Mixture(design, LOW_QUANTILE, IDLE_NOISE);
  }

  private Mixture(Design design, double quantile, double mostNoise) {
    this.mostNoise = mostNoise;
    this.design = design;
    this.coefficients = quantileRegression(design, quantile);
    Arrays.fill(byKind, new Shares(USUAL_NOISE, 0.3, 0.7 * quantile));
    for (int step = 0; step < STEPS; step++) {
      improve(/* last= */ step == STEPS - 1);
    }
  }

  /** By reweighted least squares of relative errors. Decoding has no cache, so it starts low. */
  static double[] quantileRegression(Design design, double quantile) {
    double[] coefficients = new double[Design.TERMS];
    // Relative errors would hold the first step near the shortest times, too far from the top.
    double start = quantile == TOP_QUANTILE ? design.longestWait() : 0;
    for (int step = 0; step < STEPS; step++) {
      NonNegativeFit fit = new NonNegativeFit(Design.TERMS);
      for (Row row : design.rows()) {
        double first = row.kind() == Kind.DECODE ? row.millis() : Math.max(start, row.millis());
        double expected = step == 0 ? first : row.expected(coefficients);
        double error = row.millis() / expected - 1;
        double level = row.kind() == Kind.DECODE ? LOW_QUANTILE : quantile;
        double weight = (error > 0 ? level : 1 - level) * 0.4 / Math.max(0.1, Math.abs(error));
        fit.add(row.terms(), row.millis(), weight / square(USUAL_NOISE * expected));
      }
      coefficients = fit.solve(design.costs());
    }
    return coefficients;
  }

  Design design() {
    return design;
  }

  double[] coefficients() {
    return coefficients;
  }

  double logLikelihood() {
    return logLikelihood;
  }

  /** The standard deviation of the logarithms of the times on the curve. */
  double noise(Kind kind) {
    return byKind[kind.ordinal()].noise();
  }

  /**
   * Whether this curve is one of cache misses: it is tight, nine calls in ten lie on it or could be
   * hits, and the two alternate. Queued calls would scatter, or come in a run.
   */
  boolean showsCacheMisses() {
    List<Row> rows = design.waits();
    int explained = 0;
    int alternations = 0;
    boolean previousWasHit = false;
    for (Row row : rows) {
      boolean hit = couldBeCacheHit(row);
      explained += hit || Math.abs(deviations(row)) <= DEVIATIONS_ON_CURVE ? 1 : 0;
      alternations += hit == previousWasHit ? 0 : 1;
      previousWasHit = hit;
    }
    return explained >= 0.9 * rows.size()
        && 4 * alternations >= rows.size()
        && noise(rows.get(0).kind()) < USUAL_NOISE
        && !showsCrowdedBatch()
        && !showsFixedDelay();
  }

  /** How far a row lies above the curve, in standard deviations. */
  double deviations(Row row) {
    return Math.log(row.millis() / row.expected(coefficients)) / noise(row.kind());
  }

  /** A hit lies below the curve, has a long prompt, and takes at least the time to decode. */
  private boolean couldBeCacheHit(Row row) {
    double leastDecoding =
        row.decoding(coefficients) * Math.exp(-DEVIATIONS_ON_CURVE * noise(row.kind()));
    return deviations(row) < -DEVIATIONS_ON_CURVE
        && row.source().size().uncached() >= Design.SHORTEST_CACHED_PREFIX
        && row.millis() >= leastDecoding;
  }

  /** Whether calls with short prompts are as far below this curve, which no cache would explain. */
  private boolean showsFixedDelay() {
    List<Row> hits = design.waits().stream().filter(this::couldBeCacheHit).toList();
    return Statistics.share(hits, row -> row.millis() < 0.5 * row.withoutPrompt(coefficients)) > 0.5
        && Statistics.quantile(hits, 0.9, row -> (double) row.source().size().uncached())
            > 2 * Statistics.quantile(hits, 0.1, row -> (double) row.source().size().uncached());
  }

  /** Whether the calls below this curve also decode faster, which no cache would explain. */
  private boolean showsCrowdedBatch() {
    double on = logPace(row -> Math.abs(deviations(row)) <= DEVIATIONS_ON_CURVE);
    double below = logPace(row -> deviations(row) < -DEVIATIONS_ON_CURVE);
    return on - below > FloorChange.SAME;
  }

  /** The median of the calls whose waits pass a test, or NaN if none of them shows its pace. */
  private double logPace(Predicate<Row> test) {
    return Statistics.median(
        design.waits().stream().filter(test).toList(), row -> Math.log(row.source().call().pace()));
  }

  private void improve(boolean last) {
    NonNegativeFit fit = new NonNegativeFit(Design.TERMS);
    Sums[] sums = new Sums[byKind.length];
    Arrays.setAll(sums, unused -> new Sums());
    for (Row row : design.rows()) {
      Shares shares = byKind[row.kind().ordinal()];
      double expected = row.expected(coefficients);
      double residual = Math.log(row.millis() / expected);
      double on = (1 - shares.above() - shares.below()) * normalDensity(residual, shares.noise());
      double off = residual > 0 ? shares.above() * OUTLIER_DENSITY : densityBelow(row, shares);
      double onCurve = on / (on + off);
      if (last) {
        logLikelihood += Math.log(on + off);
        // Its queue is taken out already, so it has less excuse for lying above the curve.
        logLikelihood -= residual > 0 && row.source().slotWait() > 0 ? 1 - onCurve : 0;
      }
      sums[row.kind().ordinal()].add(residual, onCurve);
      // One Gauss-Newton step on the logarithms.
      double weight = (onCurve + 1e-9) / square(shares.noise() * expected);
      fit.add(row.terms(), expected * Math.max(0.01, 1 + residual), weight);
    }
    Arrays.setAll(byKind, kind -> sums[kind].shares(mostNoise));
    coefficients = fit.solve(design.costs());
  }

  private double densityBelow(Row row, Shares shares) {
    boolean cacheCouldExplain =
        row.kind() != Kind.DECODE && row.millis() > 0.7 * row.withoutPrompt(coefficients);
    return cacheCouldExplain ? shares.below() * OUTLIER_DENSITY : IMPOSSIBLE_DENSITY;
  }

  private static double normalDensity(double value, double deviation) {
    return Math.exp(-square(value / deviation) / 2) / (deviation * Math.sqrt(2 * Math.PI));
  }

  private static double square(double value) {
    return value * value;
  }

  /** Starts from a few imaginary rows, which steady the fit while there are few real ones. */
  private static final class Sums {
    private double rows = 10;
    private double above = 1;
    private double below = 0.5;
    private double on;
    private double squares = 2 * square(USUAL_NOISE);

    void add(double residual, double onCurve) {
      rows++;
      on += onCurve;
      squares += onCurve * square(residual);
      if (residual > 0) {
        above += 1 - onCurve;
      } else {
        below += 1 - onCurve;
      }
    }

    Shares shares(double mostNoise) {
      double noise = Math.sqrt(squares / Math.max(2, on));
      return new Shares(
          Math.max(LEAST_NOISE, Math.min(noise, mostNoise)), above / rows, below / rows);
    }
  }
}
