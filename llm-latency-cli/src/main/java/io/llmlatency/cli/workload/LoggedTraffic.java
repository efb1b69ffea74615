package io.llmlatency.cli.workload;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Outcome;
import io.llmlatency.cli.io.Logs;
import io.llmlatency.cli.io.UserError;
import io.llmlatency.internal.PromptSize;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** The arrival times and sizes of the calls in a log, for generated requests to imitate. */
public final class LoggedTraffic {
  /** Of a longer log, only the earliest calls are kept. */
  public static final int MAX_CALLS = 1_000_000;

  /** Leaves room for a chat template. */
  private static final double MOST_TOKENS_PER_WORD = 1.25;

  private static final int UNKNOWN = 0;
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private final List<Arrival> arrivals;
  private final int typicalPrompt;
  private final int typicalAnswer;

  private volatile double tokensPerWord = 1;

  /** A request that counts as the logged call, whatever number of words that takes. */
  private record Imitation(int promptTokens, int maxTokens, RequestTemplate words)
      implements RequestTemplate {
    @Override
    public ProbeRequest to(Target target) {
      return words.to(target);
    }
  }

  private record Arrival(Instant at, int prompt, int cached, int answer, boolean streamed) {}

  private LoggedTraffic(List<Arrival> arrivals) {
    this.arrivals = arrivals;
    this.typicalPrompt = percentile(Arrival::prompt, 50).orElseThrow(() -> lacks("input_tokens"));
    this.typicalAnswer = percentile(Arrival::answer, 50).orElseThrow(() -> lacks("output_tokens"));
  }

  /** Reads the earliest calls of some logs. */
  public static LoggedTraffic read(List<Path> logs, int maxCalls, Consumer<String> warnings) {
    Comparator<Arrival> byTime = Comparator.comparing(Arrival::at);
    Queue<Arrival> latestFirst = new PriorityQueue<>(byTime.reversed());
    new Logs(logs, /* skipsBadLines= */ false, warnings, progress -> {})
        .read(
            entry -> {
              if (!entry.call().request().scenario().equals(Step.CALIBRATION)) {
                latestFirst.add(arrival(entry.call()));
              }
              if (latestFirst.size() > Math.min(maxCalls, MAX_CALLS)) {
                latestFirst.remove();
              }
            });
    if (latestFirst.isEmpty()) {
      throw new UserError("--like: the log holds no call");
    }
    return new LoggedTraffic(latestFirst.stream().sorted(byTime).toList());
  }

  /**
   * Returns the calls at their logged times, or that many times as fast.
   *
   * @param sweep all the scales, the least first. Each step sends the calls for which that one has
   *     time, since another stretch of the log would have another rate
   */
  public Batch step(Generator generator, double scale, List<Double> sweep, Limits limits) {
    Duration limit = limits.duration();
    int calls =
        (int)
            IntStream.range(0, arrivals.size())
                .takeWhile(i -> limit == null || dueNanos(i, sweep.get(0)) <= limit.toNanos())
                .count();
    double seconds = Math.max(1e-3, dueNanos(calls - 1, scale) / 1e9);
    double rate = new BigDecimal(Math.max(1, calls - 1) / seconds, THREE_DIGITS).doubleValue();

    IntFunction<RequestTemplate> words = generator.requests(calls, i -> inWords(shape(i)));
    return new Batch(
        new Load(Load.Kind.RATE, rate, sweep.size() > 1 ? scale : 0).label(),
        limits.inFlight(),
        calls,
        i -> new Imitation(shape(i).promptTokens(), shape(i).answerTokens(), words.apply(i)),
        i -> dueNanos(i, scale),
        null);
  }

  /** A typical call with the longest cached prefix, so that the others find theirs in the cache. */
  public CallShape warmUpShape() {
    int cached = percentile(Arrival::cached, 100).orElse(0);
    int prompt = Math.max(typicalPrompt, cached + CallShape.MIN_OWN_TOKENS);
    return new CallShape(prompt, cached, typicalAnswer, arrivals.get(0).streamed());
  }

  /**
   * Learns from a warm-up call how the server counts the generated words. Prompts only ever get
   * shorter by this, so that a run spends no more than it announced.
   */
  public void warmedUp(CallRecord call) {
    double ratio =
        (double) call.reply().usage().inputTokens().orElse(0L) / warmUpShape().promptTokens();
    tokensPerWord = ratio > MOST_TOKENS_PER_WORD ? ratio : 1;
  }

  /** Returns a short, a typical and a long prompt's size. */
  public List<Integer> promptSizes() {
    return IntStream.of(5, 50, 95)
        .mapToObj(rank -> percentile(Arrival::prompt, rank).orElseThrow())
        .distinct()
        .toList();
  }

  private CallShape shape(int position) {
    Arrival call = arrivals.get(position);
    return new CallShape(
        call.prompt() == UNKNOWN ? typicalPrompt : call.prompt(),
        call.cached(),
        call.answer() == UNKNOWN ? typicalAnswer : call.answer(),
        call.streamed());
  }

  private CallShape inWords(CallShape tokens) {
    return new CallShape(
        (int) Math.round(tokens.promptTokens() / tokensPerWord),
        (int) Math.round(tokens.sharedTokens() / tokensPerWord),
        tokens.answerTokens(),
        tokens.streamed());
  }

  private long dueNanos(int position, double scale) {
    Duration offset = Duration.between(arrivals.get(0).at(), arrivals.get(position).at());
    return (long) (offset.toNanos() / scale);
  }

  private Optional<Integer> percentile(ToIntFunction<Arrival> size, int rank) {
    int[] known = arrivals.stream().mapToInt(size).filter(n -> n != UNKNOWN).sorted().toArray();
    return known.length == 0
        ? Optional.empty()
        : Optional.of(known[(known.length - 1) * rank / 100]);
  }

  /** A call that failed was load too, but does not show how long its answer would have been. */
  private static Arrival arrival(Evidence call) {
    Optional<PromptSize> prompt = PromptSize.of(call);
    Optional<Long> answer =
        call.reply().usage().outputTokens().filter(n -> n > 0).or(call.reply()::outputChunks);
    boolean failed =
        call.reply().outcome() != Outcome.OK && call.reply().outcome() != Outcome.CANCELLED;
    return new Arrival(
        call.request().startedAt(),
        tokens(prompt.map(PromptSize::tokens)),
        tokens(prompt.map(PromptSize::cachedTokens)),
        failed ? UNKNOWN : tokens(answer),
        call.request().streamed());
  }

  private static int tokens(Optional<Long> count) {
    return count.map(n -> (int) Math.min(n, CallShape.MAX_TOKENS)).orElse(UNKNOWN);
  }

  private static UserError lacks(String field) {
    return new UserError("--like: no call in the log has \"" + field + "\" to imitate");
  }
}
