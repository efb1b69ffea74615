package io.llmlatency.cli.workload;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/** Numbers a run's generated requests, so that no two have the same prompt. Not thread-safe. */
public final class Generator {
  /** Enough for a floor over a range of sizes, with a few to spare for noise. */
  private static final int MIN_CALIBRATION_CALLS = 12;

  /** The calibration's answers, as shares of the longest. */
  private static final double[] CALIBRATION_ANSWERS = {0.25, 1, 0.5};

  private final long seed;
  private long numbered;

  /** How far the sizes of prompts and answers vary, each as a share of the size to either side. */
  public record Spread(double prompts, double answers) {
    /** All calls are of one size. */
    public static final Spread NONE = new Spread(0, 0);
  }

  public Generator(long seed) {
    this.seed = seed;
  }

  /** Returns warm-up calls. Positions beyond their number give further ones. */
  public Batch warmUp(CallShape shape, int calls) {
    return Batch.oneByOne(Plan.WARM_UP, calls, i -> new GeneratedRequest(seed, -1L - i, shape));
  }

  /**
   * Returns unloaded calls from which a floor can be learned. Every prompt size is paired with
   * every answer length, so that prefill and decode can be told apart. The pairs are interleaved,
   * so that a drift over time is not mistaken for either.
   */
  public Batch calibration(List<Integer> promptTokens, int longestAnswer, boolean streamed) {
    int sizes = promptTokens.size();
    int calls = Math.max(MIN_CALIBRATION_CALLS, CALIBRATION_ANSWERS.length * sizes);
    IntFunction<CallShape> shapes =
        i -> {
          double share = CALIBRATION_ANSWERS[(i / sizes + i % sizes) % CALIBRATION_ANSWERS.length];
          return new CallShape(
              promptTokens.get(i % sizes), 0, (int) (share * longestAnswer), streamed);
        };
    return Batch.oneByOne(Step.CALIBRATION, calls, requests(calls, shapes));
  }

  /** Returns one step of a sweep. The sizes vary in the same way in every step. */
  public Batch step(CallShape typical, Spread spread, Load load, Limits limits) {
    String scenario = new Step(typical.promptTokens(), load, null).scenario();
    int calls = limits.callsAt(load);
    return Batch.of(
        scenario, load, calls, requests(calls, i -> varied(typical, spread, i)), limits, seed);
  }

  /** Returns new requests of these shapes. */
  IntFunction<RequestTemplate> requests(int calls, IntFunction<CallShape> shapes) {
    long first = numbered + 1;
    numbered += calls;
    return i -> new GeneratedRequest(seed, first + i, shapes.apply(i));
  }

  private CallShape varied(CallShape typical, Spread spread, int position) {
    SplittableRandom random = GeneratedRequest.random(~seed, position);
    int shortest = typical.sharedTokens() + CallShape.MIN_OWN_TOKENS;
    return new CallShape(
        Math.max(shortest, varied(typical.promptTokens(), spread.prompts(), random)),
        typical.sharedTokens(),
        varied(typical.answerTokens(), spread.answers(), random),
        typical.streamed());
  }

  private static int varied(int size, double spread, SplittableRandom random) {
    return (int) Math.round(size * (1 + spread * random.nextDouble(-1, 1)));
  }
}
