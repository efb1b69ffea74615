package io.llmlatency.internal.floor;

import io.llmlatency.call.ServerLoad;
import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.internal.statistics.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How a server's pace depends on its load. It gives the floor of a busy server, and forecasts.
 *
 * <p><b>Method.</b> A server that batches works in steps, and gives each running call one token a
 * step. A step takes {@code base + a × calls running + b × their context + p × prompt tokens read}.
 * So a call's time per token is linear in what the server did meanwhile, which its metrics give, or
 * else the overlap of the client's calls. The error is a jackknife's over stretches of time, since
 * neighbouring calls share theirs, and the floor lies at the upper end of it.
 *
 * <p><b>Limits.</b> There is no floor unless the model explains nearly all the variation in pace.
 * That rules out a load that does not vary, and traffic that is not seen. Far from idle, a straight
 * line is too high for a mixture of experts, so the result is then only an upper bound.
 */
public final class StepModel {
  private static final int TERMS = 5;
  private static final int BASE = 0;
  private static final int PER_CALL = 1;
  private static final int PER_CONTEXT_TOKEN = 2;
  private static final int PER_PROMPT_TOKEN = 3;
  private static final int BEND = 4;

  public static final int FEWEST_CALLS = 48;
  private static final int FEWEST_TOKENS = 8;
  private static final int STRETCHES = 6;
  private static final double LEAST_RANGE = 1.4;
  private static final double LEAST_NOISE = 0.003;
  private static final double MOST_NOISE = 0.03;

  /** The noise as a share of the pace's scatter, and the error, near idle and far from it. */
  private static final double MOST_UNEXPLAINED_NEAR = 0.5;

  private static final double MOST_UNEXPLAINED_FAR = 0.2;
  private static final double MOST_ERROR_NEAR = 0.05;
  private static final double MOST_ERROR_FAR = 0.2;
  private static final double MOST_CALLS_NEAR_IDLE = 4;

  /** The pace is not extrapolated to less than this share of the fastest that was seen. */
  private static final double FARTHEST = 0.5;

  private final List<Row> rows;
  private final double[] coefficients;

  /** One call's time per token, and what the server did in each of its steps. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  public record Row(double[] terms, double pace) {
    public double calls() {
      return terms[PER_CALL];
    }

    public double promptTokens() {
      return terms[PER_PROMPT_TOKEN];
    }

    double error(double[] coefficients) {
      return pace / NonNegativeFit.dot(terms, coefficients) - 1;
    }
  }

  /**
   * Returns the model with a term in the logarithm of the calls. In a mixture of experts, each
   * further call costs less than the last.
   */
  public StepModel bent() {
    List<Row> bent = new ArrayList<>();
    for (Row row : rows) {
      double[] terms = row.terms.clone();
      terms[BEND] = Math.log1p(row.calls());
      bent.add(new Row(terms, row.pace));
    }
    return new StepModel(bent);
  }

  /** Fits the model to rows in the order of time. */
  public StepModel(List<Row> rows) {
    this.rows = rows;
    this.coefficients = fit(rows);
  }

  /**
   * Returns the time of a step, given the calls that run, their context and the tokens it reads.
   */
  public double stepMillis(double calls, double context, double promptTokens) {
    return coefficients[BASE]
        + coefficients[BEND] * Math.log1p(calls)
        + addedMillis(calls, context, promptTokens);
  }

  /** Returns the part of that which a larger batch does not share. */
  public double addedMillis(double calls, double context, double promptTokens) {
    return coefficients[PER_CALL] * calls
        + coefficients[PER_CONTEXT_TOKEN] * context
        + coefficients[PER_PROMPT_TOKEN] * promptTokens;
  }

  public List<Row> rows() {
    return rows;
  }

  /** The usual relative error of a call's pace. */
  public double noise() {
    return noise(rows, coefficients);
  }

  /** The noise as a share of the pace's scatter. */
  public double unexplained() {
    double usual = Statistics.median(rows, Row::pace);
    return noise() / Statistics.scatter(rows, row -> Math.log(row.pace / usual));
  }

  /** Whether a pace is too far below the fastest that was seen to be extrapolated to. */
  public boolean isTooFast(double pace) {
    return pace < FARTHEST * Statistics.quantile(rows, 0.02, Row::pace);
  }

  /** Returns the models that each leave out one stretch of time. */
  public List<StepModel> jackknife() {
    return IntStream.range(0, STRETCHES).mapToObj(i -> new StepModel(without(rows, i))).toList();
  }

  /** Returns the standard error of a figure, from its values by the models of a jackknife. */
  public static double error(Statistics values) {
    return (values.count() - 1) * values.standardError();
  }

  /** Whether the calls that ran at once varied enough to show what one more costs. */
  public static boolean loadVaries(List<Row> rows) {
    return Statistics.quantile(rows, 0.95, Row::calls)
        >= LEAST_RANGE * Statistics.quantile(rows, 0.05, Row::calls);
  }

  /** Whether a call has enough tokens to show a pace: after its first output, or else in all. */
  public static boolean showsPace(Sample call, boolean streamed) {
    return steps(call, streamed) >= FEWEST_TOKENS;
  }

  /** Returns a bound on the floor with the pace of an idle server, if the calls show one. */
  static Optional<Floor> floorOf(List<Sample> calls, RecentCalls others, Floor bound) {
    boolean streamed = 2 * calls.stream().filter(call -> call.pace() > 0).count() >= calls.size();
    List<Row> rows =
        calls.stream()
            .filter(call -> showsPace(call, streamed))
            .filter(call -> call.hasServerTokens() || others.knowsCompanyOf(call.when()))
            .map(
                call ->
                    rowAmong(
                        others.during(paceFrom(call, streamed), call.when().end()), call, streamed))
            .toList();
    return rows.size() >= FEWEST_CALLS && loadVaries(rows)
        ? new StepModel(rows).floor(calls, streamed, bound)
        : Optional.empty();
  }

  private Optional<Floor> floor(List<Sample> calls, boolean streamed, Floor bound) {
    boolean near = Statistics.quantile(rows, 0.05, Row::calls) <= MOST_CALLS_NEAR_IDLE;
    if (!(noise() <= MOST_NOISE
        && unexplained() <= (near ? MOST_UNEXPLAINED_NEAR : MOST_UNEXPLAINED_FAR))) {
      return Optional.empty();
    }
    double context = Statistics.median(calls, call -> (double) call.size().prompt());
    double pace = stepMillis(1, context, 0);
    double error = error(Statistics.of(jackknife(), part -> part.stepMillis(1, context, 0) / pace));
    if (error > MOST_ERROR_FAR || isTooFast(pace)) {
      return Optional.empty();
    }
    // A wait that is longer than the steps explain may hold a queue of other tenants.
    double prompt = Statistics.median(calls, call -> (double) call.size().uncached());
    double wait =
        bound.prefillMillis((long) prompt, 0) - 2 * prompt * coefficients[PER_PROMPT_TOKEN];
    boolean idle =
        near && error <= MOST_ERROR_NEAR && (!streamed || !Estimator.mayBeQueue(wait, pace));
    Floor.Builder floor =
        bound.toBuilder()
            .millisPerOutputToken((1 + error) * (coefficients[BASE] + coefficients[PER_CALL]))
            .millisPerOutputTokenPerContextToken((1 + error) * coefficients[PER_CONTEXT_TOKEN])
            .concurrency(0)
            .basis(idle ? Basis.STEP_MODEL : Basis.FASTEST_SEEN);
    if (!streamed) {
      floor
          .overheadMillis(pace)
          .millisPerToken(coefficients[PER_PROMPT_TOKEN])
          .millisPerTokenSquared(0);
    }
    return Optional.of(floor.build());
  }

  /**
   * Returns a call's row: of the time after its first output if streamed, and else of that before.
   *
   * @param beside the call itself, and at least those that overlap it
   */
  public static Row row(Sample call, boolean streamed, List<Sample> beside) {
    return rowAmong(
        beside.stream().map(it -> new RecentCalls.Call(it.when(), it.size())).toList(),
        call,
        streamed);
  }

  private static Row rowAmong(List<RecentCalls.Call> others, Sample call, boolean streamed) {
    Sample.When when = call.when();
    double from = paceFrom(call, streamed);
    long steps = steps(call, streamed);
    double[] terms = new double[TERMS];
    ServerLoad server = call.clues().server();
    if (server != null && server.outputTokens().isPresent()) {
      double share = (when.end() - from) / (when.end() - when.start());
      double own = streamed ? (double) call.size().uncached() : 0;
      terms[PER_CALL] = share * server.outputTokens().get();
      terms[PER_PROMPT_TOKEN] = share * Math.max(0, server.promptTokens().orElse(0L) - own);
    } else {
      for (RecentCalls.Call other : others) {
        Size size = other.size();
        double began = size.seen() > 0 ? other.when().output() : other.when().start();
        double shared = Math.min(other.when().end(), when.end()) - Math.max(began, from);
        if (shared > 0) {
          double tokens = size.generated() * shared / (other.when().end() - began);
          terms[PER_CALL] += tokens;
          terms[PER_CONTEXT_TOKEN] += tokens * (size.prompt() + size.generated() / 2.0);
          terms[PER_PROMPT_TOKEN] +=
              began > from || (began == from && !streamed) ? (double) size.uncached() : 0;
        }
      }
    }
    for (int term = 0; term < TERMS; term++) {
      terms[term] = term == BASE ? 1 : terms[term] / steps;
    }
    return new Row(terms, (streamed ? call.afterOutput() : call.untilOutput()) / steps);
  }

  private static double paceFrom(Sample call, boolean streamed) {
    return streamed ? call.when().output() : call.when().start();
  }

  private static long steps(Sample call, boolean streamed) {
    return streamed ? call.size().seen() : call.size().unseen();
  }

  /** Least squares of relative errors, with less weight for each that is far off. */
  private static double[] fit(List<Row> rows) {
    double[] coefficients = new double[TERMS];
    for (int pass = 0; pass < 3; pass++) {
      double scale = pass == 0 ? 0 : 2 * noise(rows, coefficients);
      NonNegativeFit fit = new NonNegativeFit(TERMS);
      for (Row row : rows) {
        double off = pass == 0 ? 0 : row.error(coefficients) / scale;
        fit.add(row.terms, row.pace, 1 / (row.pace * row.pace * (1 + off * off)));
      }
      coefficients = fit.solve(new double[TERMS]);
    }
    return coefficients;
  }

  private static double noise(List<Row> rows, double[] coefficients) {
    return Math.max(
        LEAST_NOISE, 1.48 * Statistics.median(rows, row -> Math.abs(row.error(coefficients))));
  }

  private static List<Row> without(List<Row> rows, int stretch) {
    List<Row> rest = new ArrayList<>(rows);
    rest.subList(stretch * rows.size() / STRETCHES, (stretch + 1) * rows.size() / STRETCHES)
        .clear();
    return rest;
  }
}
