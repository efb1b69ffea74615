package io.llmlatency.internal.floor;

import io.llmlatency.call.ServerLoad;
import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Extrapolates the pace of a busy server to that of an idle one.
 *
 * <p><b>Method.</b> A server that batches works in steps, and gives each running call one token a
 * step. A step takes {@code base + a × calls running + b × their context + p × prompt tokens read}.
 * So a call's time per token is linear in what the server did meanwhile, which its metrics give, or
 * else the overlap of the client's calls. The error is a jackknife's over stretches of time, since
 * neighbouring calls share theirs, and the floor lies at the upper end of it.
 *
 * <p><b>Limits.</b> There is no figure unless the model explains nearly all the variation in pace.
 * That rules out a load that does not vary, and traffic that is not seen. Far from idle, a straight
 * line is too high for a mixture of experts, so the result is then only an upper bound.
 */
final class StepModel {
  private static final int TERMS = 4;
  private static final int BASE = 0;
  private static final int PER_CALL = 1;
  private static final int PER_CONTEXT_TOKEN = 2;
  private static final int PER_PROMPT_TOKEN = 3;

  private static final int FEWEST_CALLS = 48;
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

  /** One call's time per token, and what the server did in each of its steps. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Row(double[] terms, double pace) {
    double error(double[] coefficients) {
      return pace / NonNegativeFit.dot(terms, coefficients) - 1;
    }
  }

  private StepModel() {}

  /** Returns a bound on the floor with the pace of an idle server, if the calls show one. */
  static Optional<Floor> floorOf(List<Sample> calls, RecentCalls others, Floor bound) {
    boolean streamed = 2 * calls.stream().filter(call -> call.pace() > 0).count() >= calls.size();
    List<Row> rows = new ArrayList<>();
    for (Sample call : calls) {
      if ((streamed ? call.size().seen() : call.size().unseen()) >= FEWEST_TOKENS) {
        rows.add(row(call, streamed, others));
      }
    }
    double fewest = Statistics.quantile(rows, 0.05, row -> row.terms[PER_CALL]);
    if (rows.size() < FEWEST_CALLS
        || Statistics.quantile(rows, 0.95, row -> row.terms[PER_CALL]) < LEAST_RANGE * fewest) {
      return Optional.empty();
    }
    double[] all = fit(rows);
    double noise = noise(rows, all);
    double usual = Statistics.median(rows, Row::pace);
    double unexplained = noise / Statistics.scatter(rows, row -> Math.log(row.pace / usual));
    boolean near = fewest <= MOST_CALLS_NEAR_IDLE;
    if (!(noise <= MOST_NOISE
        && unexplained <= (near ? MOST_UNEXPLAINED_NEAR : MOST_UNEXPLAINED_FAR))) {
      return Optional.empty();
    }
    double context = Statistics.median(calls, call -> (double) call.size().prompt());
    double[] alone = {1, 1, context, 0};
    double pace = NonNegativeFit.dot(alone, all);
    Statistics without =
        Statistics.of(
            IntStream.range(0, STRETCHES).boxed().toList(),
            stretch -> NonNegativeFit.dot(alone, fit(without(rows, stretch))) / pace);
    double error = (STRETCHES - 1) * without.standardError();
    if (error > MOST_ERROR_FAR || pace < FARTHEST * Statistics.quantile(rows, 0.02, Row::pace)) {
      return Optional.empty();
    }
    // A wait that is longer than the steps explain may hold a queue of other tenants.
    double prompt = Statistics.median(calls, call -> (double) call.size().uncached());
    double wait = bound.prefillMillis((long) prompt, 0) - 2 * prompt * all[PER_PROMPT_TOKEN];
    boolean idle =
        near && error <= MOST_ERROR_NEAR && (!streamed || !Estimator.mayBeQueue(wait, pace));
    Floor.Builder floor =
        bound.toBuilder()
            .millisPerOutputToken((1 + error) * (all[BASE] + all[PER_CALL]))
            .millisPerOutputTokenPerContextToken((1 + error) * all[PER_CONTEXT_TOKEN])
            .concurrency(0)
            .basis(idle ? Basis.STEP_MODEL : Basis.FASTEST_SEEN);
    if (!streamed) {
      floor.overheadMillis(pace).millisPerToken(all[PER_PROMPT_TOKEN]).millisPerTokenSquared(0);
    }
    return Optional.of(floor.build());
  }

  private static Row row(Sample call, boolean streamed, RecentCalls others) {
    Sample.When when = call.when();
    double from = streamed ? when.output() : when.start();
    double[] terms = new double[TERMS];
    ServerLoad server = call.clues().server();
    if (server != null && server.outputTokens().isPresent()) {
      double share = (when.end() - from) / (when.end() - when.start());
      double own = streamed ? (double) call.size().uncached() : 0;
      terms[PER_CALL] = share * server.outputTokens().get();
      terms[PER_PROMPT_TOKEN] = share * Math.max(0, server.promptTokens().orElse(0L) - own);
    } else {
      for (RecentCalls.Call other : others.endingAfter(from)) {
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
    long steps = streamed ? call.size().seen() : call.size().unseen();
    for (int term = 0; term < TERMS; term++) {
      terms[term] = term == BASE ? 1 : terms[term] / steps;
    }
    return new Row(terms, (streamed ? call.afterOutput() : call.untilOutput()) / steps);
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
