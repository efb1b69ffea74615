package io.llmlatency.internal.floor;

import io.llmlatency.floor.Floor;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns calls into the rows of a linear regression, and its coefficients into a {@link Floor}.
 *
 * <p>A call gives one row for the time to its first output, and another for the tokens after that.
 * So streamed calls, whole ones and those that hide their reasoning are all fitted by the same
 * terms.
 */
final class Design {
  static final int TERMS = 7;

  /** A shorter prefix saves too little to show. */
  static final long SHORTEST_CACHED_PREFIX = 256;

  private static final int OVERHEAD = 0;
  private static final int PER_TOKEN = 1;
  private static final int PER_TOKEN_SQUARED = 2;

  /** What a token costs even if cached. The others cost it too, so no cache makes a call slower. */
  private static final int PER_CACHED_TOKEN = 3;

  private static final int PACE = 4;

  private static final int PACE_PER_CONTEXT = 5;

  /** Overhead before a call needs a slot, which a wait for the slot hides. */
  private static final int BEFORE_SLOT = 6;

  /** One call that opens a burst shares its batch with the rest, which would pass for overhead. */
  private static final int FEWEST_IDLE_ARRIVALS = 3;

  /** The squared t-statistic that a slope must reach, lest noise be promised as a saving. */
  private static final double SLOPE_COST = 9;

  /** What a row's time holds. Each kind has a noise of its own. */
  enum Kind {
    PREFILL,
    PREFILL_AND_DECODE,
    DECODE
  }

  /** One measured time, and the multiple of each coefficient that it should be. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Row(Example source, Kind kind, double[] terms, double millis) {
    double expected(double[] coefficients) {
      return 1e-3 + NonNegativeFit.dot(terms, coefficients);
    }

    /** The part of the expected time that is decoding. */
    double decoding(double[] coefficients) {
      return terms[PACE] * coefficients[PACE]
          + terms[PACE_PER_CONTEXT] * coefficients[PACE_PER_CONTEXT];
    }

    /** The part of the expected time that no cached prefix would save. */
    double withoutPrompt(double[] coefficients) {
      return expected(coefficients)
          - terms[PER_TOKEN] * coefficients[PER_TOKEN]
          - terms[PER_TOKEN_SQUARED] * coefficients[PER_TOKEN_SQUARED];
    }
  }

  private final List<Row> rows = new ArrayList<>();
  private final double[] costs = new double[TERMS];
  private final long sharedTokens;

  /** Assumes that the first {@code sharedTokens} of every prompt are in a hidden cache. */
  Design(List<Example> calls, long sharedTokens) {
    this.sharedTokens = sharedTokens;
    boolean showsBeforeSlot =
        calls.stream().anyMatch(call -> call.slotWait() > 0)
            && calls.stream().filter(Example::arrivedAtIdle).count() >= FEWEST_IDLE_ARRIVALS;
    calls.forEach(call -> addRows(call, showsBeforeSlot && call.arrivedAtIdle()));
    // A wait that was seen apart from decoding is not nothing. A whole call's may be too small to
    // show. Where two slopes fit equally well, the plainer one wins.
    costs[OVERHEAD] = calls.stream().anyMatch(c -> c.size().unseen() == 0) ? 0 : SLOPE_COST / 2;
    costs[PER_TOKEN] = costs[BEFORE_SLOT] = SLOPE_COST;
    costs[PER_TOKEN_SQUARED] = costs[PER_CACHED_TOKEN] = SLOPE_COST + 0.1;
    costs[PACE_PER_CONTEXT] = SLOPE_COST + 0.2;
  }

  List<Row> rows() {
    return rows;
  }

  /** The rows of the times to a first output: one for each call. */
  List<Row> waits() {
    return rows.stream().filter(row -> row.kind() != Kind.DECODE).toList();
  }

  /** The longest time to a first output. */
  double longestWait() {
    return rows.stream().mapToDouble(row -> row.source().untilOutput()).max().orElse(0);
  }

  /** What each term must explain to be used, for {@link NonNegativeFit#solve}. */
  double[] costs() {
    return costs;
  }

  static double beforeSlot(double[] coefficients) {
    return coefficients[BEFORE_SLOT];
  }

  Floor.Builder floor(double[] coefficients) {
    return Floor.builder()
        .overheadMillis(coefficients[OVERHEAD] + coefficients[BEFORE_SLOT])
        .millisPerToken(coefficients[PER_TOKEN] + coefficients[PER_CACHED_TOKEN])
        .millisPerTokenSquared(coefficients[PER_TOKEN_SQUARED])
        .millisPerCachedToken(coefficients[PER_CACHED_TOKEN])
        .millisPerOutputToken(coefficients[PACE])
        .millisPerOutputTokenPerContextToken(coefficients[PACE_PER_CONTEXT])
        .sharedTokens(sharedTokens);
  }

  private void addRows(Example call, boolean showsBeforeSlot) {
    Size size = call.size();
    double fresh = (double) (size.uncached() - sharedTokens);
    double[] first = decodeTerms(size.prompt(), size.unseen());
    first[OVERHEAD] = 1;
    first[PER_TOKEN] = fresh;
    first[PER_TOKEN_SQUARED] = fresh * (2.0 * size.prompt() - fresh);
    first[PER_CACHED_TOKEN] = fresh + size.cached();
    first[BEFORE_SLOT] = showsBeforeSlot ? 1 : 0;
    Kind kind = size.unseen() == 0 ? Kind.PREFILL : Kind.PREFILL_AND_DECODE;
    rows.add(new Row(call, kind, first, call.untilOutput()));
    if (call.call().pace() > 0) {
      double[] rest = decodeTerms(size.prompt() + size.unseen(), size.seen());
      rows.add(new Row(call, Kind.DECODE, rest, call.afterOutput()));
    }
  }

  private static double[] decodeTerms(long context, long generated) {
    double[] terms = new double[TERMS];
    terms[PACE] = (double) generated;
    terms[PACE_PER_CONTEXT] = generated * (context + generated / 2.0);
    return terms;
  }
}
