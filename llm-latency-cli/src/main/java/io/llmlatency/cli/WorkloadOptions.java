package io.llmlatency.cli;

import io.llmlatency.call.CallRecord;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.cli.workload.Batch;
import io.llmlatency.cli.workload.CallShape;
import io.llmlatency.cli.workload.Cost;
import io.llmlatency.cli.workload.Generator;
import io.llmlatency.cli.workload.Limits;
import io.llmlatency.cli.workload.Load;
import io.llmlatency.cli.workload.LoggedTraffic;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.cli.workload.RequestFile;
import io.llmlatency.cli.workload.Target;
import io.llmlatency.internal.text.Formats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** What a probe sends: generated requests, those of a file, or an imitation of a call log. */
final class WorkloadOptions {
  private static final int DEFAULT_CALLS = 20;
  private static final int MAX_WARM_UP = 1_000_000;
  private static final int SEEDS = 1_000_000_000;

  /** The calibration's longest answer must be long enough to time, but need not be longer. */
  private static final int MIN_CALIBRATION_ANSWER = 128;

  private static final int MAX_CALIBRATION_ANSWER = 512;

  @Mixin private PromptOptions prompts = new PromptOptions();

  @Option(
      names = "--requests",
      paramLabel = "FILE",
      description = "Send these requests, in OpenAI's batch format, in place of generated ones.")
  private @Nullable Path requests;

  @Option(
      names = "--like",
      paramLabel = "LOG",
      description =
          "Imitate a call log's arrival times, prompt sizes, cached shares, answer lengths and streaming. Repeatable.")
  private List<Path> imitated = new ArrayList<>();

  @Option(
      names = "--token-budget",
      paramLabel = "N",
      description = "The most tokens that --like may spend (default: 1000000).")
  private long tokenBudget = 1_000_000;

  @Mixin private LoadOptions load = new LoadOptions();

  @Option(
      names = "--calibrate",
      description =
          "First learn the floor from unloaded calls. Use it when the server reports no timings.")
  private boolean calibrate;

  @Option(
      names = "--warmup",
      paramLabel = "N",
      description =
          "The first N calls are not logged, and are reported apart (default: 1, or 0 with --requests).")
  private @Nullable Integer warmUp;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description =
          "Repeat an earlier run's prompts and arrivals. They may then hit the server's cache.")
  private long seed = new Random().nextInt(SEEDS);

  private @Nullable LoggedTraffic sizedByWarmUp;

  /** Takes a warm-up call of the plan. */
  void warmedUp(CallRecord call) {
    if (sizedByWarmUp != null) {
      sizedByWarmUp.warmedUp(call);
    }
  }

  /** The files that the plan is read from. */
  List<Path> inputs() {
    return Stream.concat(Stream.ofNullable(requests), imitated.stream()).toList();
  }

  long seed() {
    return seed;
  }

  Plan plan(List<Target> targets, ParseResult given, Terminal terminal) {
    if (imitated.isEmpty()) {
      refuse(given, List.of("--scale", "--token-budget"), "needs --like");
    }
    if (requests != null) {
      String reason = "does not apply to --requests, which are sent as they are";
      refuse(given, PromptOptions.NAMES, reason);
      refuse(given, List.of("--like", "--api", "--calibrate"), reason);
      Limits limits = load.limits(Limits.MAX_CALLS, /* imitatesLog= */ false);
      return RequestFile.read(requests).plan(targets, warmUp(0), load.loads(), limits, seed);
    } else if (targets.stream().anyMatch(target -> target.model() == null)) {
      throw new UserError("name the model with --model, or give your own requests with --requests");
    } else if (imitated.isEmpty()) {
      return generated(targets);
    }
    refuse(given, PromptOptions.NAMES, "does not apply to --like, which takes that from the log");
    refuse(given, List.of("--rate"), "does not apply to --like; --scale changes the log's rate");
    return withinBudget(imitation(targets, terminal));
  }

  private Plan generated(List<Target> targets) {
    Generator generator = new Generator(seed);
    List<CallShape> shapes = prompts.shapes();
    List<Batch> batches =
        calibration(
            generator, shapes.stream().map(CallShape::promptTokens).toList(), shapes.get(0));
    Limits limits = load.limits(DEFAULT_CALLS, /* imitatesLog= */ false);
    for (CallShape shape : shapes) {
      for (Load each : load.loads()) {
        batches.add(generator.step(shape, prompts.spread(), each, limits));
      }
    }
    Batch first = generator.warmUp(shapes.get(0), warmUp(1));
    return Plan.of(targets, first, batches, /* refusalsToStop= */ 1);
  }

  private Plan imitation(List<Target> targets, Terminal terminal) {
    Limits limits = load.limits(Limits.MAX_CALLS, /* imitatesLog= */ true);
    LoggedTraffic traffic = LoggedTraffic.read(imitated, limits.calls(), terminal::tell);
    Generator generator = new Generator(seed);
    sizedByWarmUp = targets.size() == 1 ? traffic : null; // Several must get the same prompts.
    CallShape typical = traffic.warmUpShape();
    List<Batch> batches = calibration(generator, traffic.promptSizes(), typical);
    List<Double> scales = load.scales();
    for (double scale : scales) {
      batches.add(traffic.step(generator, scale, scales, limits));
    }
    return Plan.of(targets, generator.warmUp(typical, warmUp(1)), batches, /* refusalsToStop= */ 1);
  }

  /** Returns a list for the batches, which begins with the calibration if there is one. */
  private List<Batch> calibration(Generator generator, List<Integer> sizes, CallShape typical) {
    List<Batch> batches = new ArrayList<>();
    if (calibrate) {
      // One prompt size could not tell prefill from the fixed overhead.
      List<Integer> varied = sizes.size() > 1 ? sizes : List.of(sizes.get(0) / 4, sizes.get(0));
      int longest =
          Math.max(
              MIN_CALIBRATION_ANSWER, Math.min(typical.answerTokens(), MAX_CALIBRATION_ANSWER));
      batches.add(generator.calibration(varied, longest, typical.streamed()));
    }
    return batches;
  }

  private Plan withinBudget(Plan plan) {
    Cost cost = new Cost(plan);
    if (cost.tokens() > tokenBudget) {
      throw new UserError(
          "--like would send %s. That is over the budget of %s: allow it with --token-budget %s, or send less with --calls or --duration"
              .formatted(cost.text(), Formats.count(tokenBudget, "token"), cost.tokens()));
    }
    return plan;
  }

  private int warmUp(int fallback) {
    return Ranges.check("--warmup", Objects.requireNonNullElse(warmUp, fallback), 0, MAX_WARM_UP);
  }

  private static void refuse(ParseResult given, List<String> options, String reason) {
    for (String option : options) {
      if (given.hasMatchedOption(option)) {
        throw new UserError(option + " " + reason);
      }
    }
  }
}
