package io.llmlatency.floor;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerLoad;
import io.llmlatency.call.Timeline;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Durations;
import io.llmlatency.testing.FakeClock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * Seeded traffic against a made-up server, whose true prefill is known. Set the fields, {@link
 * #run} some calls, change the fields and run more. Times are in milliseconds.
 */
final class Simulation {
  static final String ENDPOINT = "llm.test:443";
  static final FloorKey KEY = FloorKey.of(ENDPOINT, "m");

  final Random random;
  final LlmLatency latency;

  String endpoint = ENDPOINT;
  String version;

  /** The calls that the server's metrics show, or null for none. */
  Double callsAtServer;

  DoubleUnaryOperator prefill = tokens -> 20 + 0.2 * tokens + 0.0001 * tokens * tokens;
  double perCachedToken;
  double noise = 0.05;
  double pace = 10;
  double paceNoise = 0.03;
  double pacePerContextToken;
  double slowdown = 1;
  int slots = 1_000;

  /** Whether prompts take turns on one accelerator while other calls go on decoding. */
  boolean batchesContinuously;

  /** Passes before a call needs a slot, and counts as prefill. */
  double gateway;

  DoubleSupplier queueOfOtherClients = () -> 0;
  DoubleSupplier betweenCalls = () -> 5_000;
  IntSupplier tokens = logUniform(30, 1_500);
  IntSupplier answerTokens = () -> random().nextInt(10, 60);
  BooleanSupplier streams = () -> true;

  /** The share of the server's calls that are this client's. */
  double ownShare = 1;

  IntSupplier cachedPrefix = () -> 0;
  boolean reportsUsage = true;
  boolean reportsCache = true;
  boolean logsOverlap = true;

  private final PriorityQueue<Double> slotsBusyUntil = new PriorityQueue<>();
  private final PriorityQueue<Double> inFlightUntil = new PriorityQueue<>();
  private double now;
  private double acceleratorBusyUntil;

  private record Call(Evidence evidence, Score.Truth truth, double end, boolean own) {}

  Simulation(long seed) {
    this(seed, LlmLatency.builder());
  }

  Simulation(long seed, LlmLatency.Builder builder) {
    random = new Random(new SplittableRandom(seed).nextLong());
    latency = builder.build();
  }

  /** A known provider that is {@link #noisy}. */
  Simulation hosted() {
    endpoint = "api.openai.com:443";
    return noisy();
  }

  /** Short prompts that are all alike, under a large and noisy overhead. */
  Simulation noisy() {
    prefill = size -> 300 + 0.05 * size;
    noise = 0.25;
    tokens = logUniform(40, 60);
    return this;
  }

  /** Takes one second for 10,000 tokens, and nine for 80,000. */
  Simulation onGpu() {
    prefill = size -> 30 + 0.095 * size + 2.15e-7 * size * size;
    tokens = logUniform(200, 80_000);
    batchesContinuously = true;
    slots = 64;
    pace = 50;
    return this;
  }

  /** Makes prefill and pace this many times as long. */
  void scale(double factor) {
    DoubleUnaryOperator before = prefill;
    prefill = size -> factor * before.applyAsDouble(size);
    pace *= factor;
  }

  private Random random() {
    return random;
  }

  IntSupplier logUniform(int least, int most) {
    return () -> (int) (least * Math.pow((double) most / least, random.nextDouble()));
  }

  DoubleSupplier exponential(double mean) {
    return () -> mean * random.nextExponential();
  }

  DoubleSupplier uniform(double least, double most) {
    return () -> random.nextDouble(least, most);
  }

  /**
   * Makes calls, hands them to the library in the order of their ends, and lets the server drain.
   */
  Score run(int count) {
    List<Call> calls = Stream.generate(this::nextCall).filter(Call::own).limit(count).toList();
    Score score = new Score();
    for (Call call : calls.stream().sorted(Comparator.comparingDouble(Call::end)).toList()) {
      score.add(latency.replay(call.evidence), call.truth);
      now = Math.max(now, call.end);
    }
    assertThat(latency.faultCount()).isZero();
    return score;
  }

  Floor floor() {
    return latency.floors().find(FloorKey.of(endpoint, "m")).orElseThrow();
  }

  /** The learned floor as a share of the true one. */
  double floorRatio(int size) {
    Duration learned = floor().at(size).orElseThrow();
    return Durations.toMillis(learned) / (gateway + prefill.applyAsDouble(size));
  }

  private Call nextCall() {
    now += betweenCalls.getAsDouble();
    inFlightUntil.removeIf(end -> end <= now);
    int cached = cachedPrefix.getAsInt();
    int input = cached + tokens.getAsInt();
    int output = answerTokens.getAsInt();
    double saved =
        prefill.applyAsDouble(cached) - prefill.applyAsDouble(0) - perCachedToken * cached;
    double work = (prefill.applyAsDouble(input) - saved) * Math.exp(noise * random.nextGaussian());

    double start =
        Math.max(now + gateway + queueOfOtherClients.getAsDouble(), acceleratorBusyUntil);
    slotsBusyUntil.removeIf(end -> end <= now);
    while (slotsBusyUntil.size() >= slots) {
      start = Math.max(start, slotsBusyUntil.remove());
    }
    double firstToken = start + work;
    double decode =
        (pace + pacePerContextToken * (input + output / 2.0))
            * (output - 1)
            * Math.exp(paceNoise * random.nextGaussian());
    double end = firstToken + slowdown * decode;
    acceleratorBusyUntil = batchesContinuously ? firstToken : 0;
    slotsBusyUntil.add(end);

    Usage usage =
        Usage.builder()
            .inputTokens((long) input)
            .outputTokens((long) output)
            .cachedTokens(reportsCache ? (long) cached : null)
            .build();
    Evidence evidence = evidence(usage, firstToken - now, end - now);
    boolean own = ownShare == 1 || random.nextDouble() < ownShare;
    if (own) {
      inFlightUntil.add(end);
    }
    return new Call(
        evidence,
        new Score.Truth(gateway + work, end - firstToken, gateway + work + decode),
        end,
        own);
  }

  private Evidence evidence(Usage usage, double firstToken, double end) {
    boolean streamed = streams.getAsBoolean();
    CallRequest request =
        CallRequest.builder(FakeClock.START.plus(Durations.ofMillis(now)))
            .endpoint(endpoint)
            .model("m")
            .streamed(streamed)
            .bytes(90 + (long) (usage.inputTokens().orElseThrow() * random.nextDouble(3.2, 3.6)))
            .inFlightAtStart(logsOverlap ? inFlightUntil.size() : null)
            .build();
    Timeline timeline =
        Timeline.builder()
            .sent(Duration.ZERO)
            .firstToken(streamed ? Durations.ofMillis(firstToken) : null)
            .lastToken(streamed ? Durations.ofMillis(end) : null)
            .end(Durations.ofMillis(end))
            .build();
    Reply reply =
        Reply.builder()
            .model(version)
            .serverLoad(
                callsAtServer == null ? null : ServerLoad.builder().running(callsAtServer).build())
            .usage(reportsUsage ? usage : Usage.builder().build())
            .outputChunks(streamed ? usage.outputTokens().orElseThrow() : null)
            .build();
    return new Evidence(request, timeline, reply, Set.of());
  }
}
