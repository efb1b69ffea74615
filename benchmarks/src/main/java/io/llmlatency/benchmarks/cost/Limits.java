package io.llmlatency.benchmarks.cost;

import static io.llmlatency.benchmarks.cost.Limit.Bound.AT_LEAST;
import static io.llmlatency.benchmarks.cost.Limit.Bound.AT_MOST;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import io.llmlatency.benchmarks.Api;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;

/** Turns one benchmark's results into ratios. Each is the median of its values by iteration. */
final class Limits {
  private final RunResult run;

  private record Iteration(IterationResult result) {
    double get(String figure) {
      return requireNonNull(result.getSecondaryResults().get(figure), figure).getScore();
    }

    /** What a variant adds to its bare twin. */
    double added(String variant, String figure) {
      return get(variant + figure) - get("bare" + figure);
    }
  }

  private Limits(RunResult run) {
    this.run = run;
  }

  static List<Limit> of(RunResult run) {
    Limits limits = new Limits(run);
    String name = run.getParams().getBenchmark();
    if (name.startsWith(ChunkBenchmark.class.getName())) {
      return limits.perChunk(run.getParams().getParam("api"));
    } else if (name.startsWith(SdkBenchmark.class.getName())) {
      return limits.throughSdk();
    } else if (name.startsWith(EndingBenchmark.class.getName())) {
      return limits.ending();
    }
    return name.startsWith(PromptBenchmark.class.getName()) ? limits.prompt() : limits.scaling();
  }

  private List<Limit> perChunk(String api) {
    ToDoubleFunction<Iteration> ours =
        it ->
            (it.added("ours", "Long.ns") - it.added("ours", "Short.ns"))
                / (ChunkBenchmark.LONG - ChunkBenchmark.SHORT);
    ToDoubleFunction<Iteration> parse = it -> it.get("skipParse.ns") / ChunkBenchmark.SHORT;
    double bytes = median(it -> it.added("ours", "MidStream.bytes"));
    return List.of(
        new Limit(
            api + ": time added per chunk / Jackson skip-parse",
            ratio(ours, parse),
            AT_MOST,
            api.equals(Api.ANTHROPIC.name()) ? 0.85 : 0.5,
            0.5,
            text("%.0f ns against %.0f ns", median(ours), median(parse))),
        new Limit(
            api + ": whole bytes allocated per chunk",
            (double) Math.round(bytes),
            AT_MOST,
            0,
            text("%.3f B", bytes)));
  }

  private List<Limit> throughSdk() {
    return List.of(
        againstPeer("time added per call", "ours", ".ns", 3),
        againstPeer("the same, set up as by the starter", "starter", ".ns", 3.5),
        againstPeer("the same, in a turn and with server_load", "turn", ".ns", 4.5),
        againstPeer("the same, with a span that is not sampled", "unsampled", ".ns", 2.6),
        againstPeer("allocation added per call", "ours", ".bytes", 2),
        longCall());
  }

  /**
   * The limit is on a call with no tokens. Two tokens add more spans and metrics, to ours alone.
   */
  private Limit againstPeer(String what, String setUp, String figure, double limit) {
    ToDoubleFunction<Iteration> ours = it -> it.added(setUp, "Empty" + figure) / 1e3;
    ToDoubleFunction<Iteration> peer = it -> it.added("peer", "Empty" + figure) / 1e3;
    double withTokens =
        ratio(it -> it.added(setUp, "Short" + figure), it -> it.added("peer", "Short" + figure));
    return new Limit(
        what + " / the peer's",
        ratio(ours, peer),
        AT_MOST,
        limit,
        1,
        text(
            "%.1f against %.1f %s; with two tokens the ratio is %.2f",
            median(ours), median(peer), figure.equals(".ns") ? "us" : "kB", withTokens));
  }

  private Limit longCall() {
    ToDoubleFunction<Iteration> bare = it -> it.get("bareLong.ns");
    return new Limit(
        "500-chunk call through openai-java / bare",
        ratio(it -> it.get("oursLong.ns"), bare),
        AT_MOST,
        1.11,
        1.01,
        text(
            "bare %.2f ms; the peer's ratio is %.3f",
            median(bare) / 1e6, ratio(it -> it.get("peerLong.ns"), bare)));
  }

  private List<Limit> ending() {
    ToDoubleFunction<Iteration> rare = it -> it.get("rare.ns") / 1e3;
    ToDoubleFunction<Iteration> usual = it -> it.get("median.ns") / 1e3;
    return List.of(
        new Limit(
            "CPU time to end a call: P99.9 / median",
            ratio(rare, usual),
            AT_MOST,
            100,
            text("%.0f us against %.1f us", median(rare), median(usual))));
  }

  private List<Limit> prompt() {
    ToDoubleFunction<Iteration> large = it -> it.added("ours", "Large.ns") / PromptBenchmark.LARGE;
    ToDoubleFunction<Iteration> small = it -> it.added("ours", "Small.ns") / PromptBenchmark.SMALL;
    double kept = median(it -> it.get("kept.bytes"));
    return List.of(
        new Limit(
            "1 MB prompt: time added per byte / at 128 kB",
            ratio(large, small),
            AT_MOST,
            1.5,
            text("%.2f against %.2f ns", median(large), median(small))),
        new Limit(
            "1 MB prompt: memory kept by an open call / its size",
            kept / PromptBenchmark.LARGE,
            AT_MOST,
            0.05,
            text("%.1f kB", kept / 1e3)));
  }

  private List<Limit> scaling() {
    ToDoubleFunction<Iteration> one = it -> it.get("one.ns");
    return List.of(
        new Limit(
            "calls a second on two threads / one",
            2 * ratio(one, it -> it.get("two.ns")),
            AT_LEAST,
            1.7,
            text(
                "%.0f a second on one; two that share nothing reach %.2f",
                1e9 * ScalingBenchmark.CALLS / median(one),
                2 * ratio(one, it -> it.get("twoApart.ns")))));
  }

  private double ratio(ToDoubleFunction<Iteration> over, ToDoubleFunction<Iteration> under) {
    return median(it -> over.applyAsDouble(it) / under.applyAsDouble(it));
  }

  private double median(ToDoubleFunction<Iteration> figure) {
    return Tally.median(
        run.getBenchmarkResults().stream()
            .flatMap(fork -> fork.getIterationResults().stream())
            .map(Iteration::new)
            .mapToDouble(figure));
  }

  @FormatMethod
  private static String text(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
