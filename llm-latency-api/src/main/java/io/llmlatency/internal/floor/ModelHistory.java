package io.llmlatency.internal.floor;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Usage;
import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.PromptSize;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** What the finished calls to one model at one endpoint have shown. Thread-safe. */
public final class ModelHistory {
  /** The kind of a request that comes after a long pause. */
  public static final String AFTER_IDLE = "\0idle";

  private static final System.Logger LOG = System.getLogger("io.llmlatency");
  private static final int MAX_FLOORS = 32;

  /** Providers' names for the tier that a call gets unless it asks for another. */
  private static final Set<String> USUAL_TIERS = Set.of("default", "standard", "on_demand", "auto");

  /** Servers unload a model, and caches expire, after about this long. */
  private static final double LONG_IDLE_MILLIS = 300_000;

  /** Stands for every prompt of a scenario whose prompts are alike. */
  private static final PromptSize ALIKE = new PromptSize(1, 0, true);

  private final Map<FloorKey, Floor> given;
  private final Set<String> alikeScenarios;
  private final Server server;
  private final BoundedMap<FloorKey, FloorLearner> learners = new BoundedMap<>(MAX_FLOORS);
  private final BytesPerToken bytesPerToken;
  private final ReasoningHabit habit = new ReasoningHabit();

  /** The tier and upstream of the latest call, which stand in for those of a call in flight. */
  private volatile FloorKey latestRoute;

  /** When this was last used, counted in models that have been started. */
  volatile long lastUsed;

  ModelHistory(
      FloorKey key, Map<FloorKey, Floor> given, Set<String> alikeScenarios, Server server) {
    this.given = given;
    this.alikeScenarios = alikeScenarios;
    this.server = server;
    this.latestRoute = key;
    Floor declared = given.get(key);
    this.bytesPerToken =
        new BytesPerToken(declared == null ? PromptSize.BYTES_PER_TOKEN : declared.bytesPerToken());
  }

  /** Places a call in time, given when its first output arrived. */
  public static Sample.When when(Evidence call, Duration output) {
    Instant at = call.request().startedAt();
    double start = at.getEpochSecond() * 1e3 + at.getNano() / 1e6;
    return new Sample.When(
        start + call.timeline().attemptStart().orElse(Duration.ZERO).toNanos() / 1e6,
        start + output.toNanos() / 1e6,
        start + call.timeline().end().toNanos() / 1e6,
        call.request().inFlightAtStart().orElse(0));
  }

  /** Held while a call is attributed, so that the calls to its endpoint have one order. */
  public Lock lock() {
    return server.lock();
  }

  /** Returns the next place in that order for a call that ended at this time, in microseconds. */
  public long nextPlace(long end) {
    return server.lastPlace().updateAndGet(last -> Math.max(last + 1, end));
  }

  /**
   * Adds what needs the calls before it to a sample: the size of its prompt, and any property of
   * its request that a delay could follow sooner than its scenario.
   */
  public Sample withPrompt(Evidence call, Sample sample) {
    PromptSize prompt = promptSize(call.request(), call.reply().usage());
    Size size = sample.size();
    Sample.Clues clues = sample.clues();
    if (!BytesPerToken.isText(call.request().bytes().orElse(0L), prompt.tokens())) {
      clues = clues.ofKind("\0media");
    } else if (server.calls().idleBefore(sample.when()) >= LONG_IDLE_MILLIS) {
      clues = clues.ofKind(AFTER_IDLE);
    }
    return new Sample(
        sample.when(),
        new Size(prompt.uncachedTokens(), prompt.cachedTokens(), size.unseen(), size.seen()),
        sample.untilOutput(),
        sample.afterOutput(),
        clues);
  }

  /** Whether this model has lately reasoned without streaming it. */
  public boolean reasonsUnseen() {
    return habit.reasonsUnseen();
  }

  /** Returns the key of a call's model, with the tier and the upstream that served it. */
  static FloorKey routeOf(Evidence call) {
    String tier =
        call.reply()
            .serviceTier()
            .map(name -> name.toLowerCase(Locale.ROOT))
            .filter(name -> !USUAL_TIERS.contains(name))
            .orElse(null);
    return FloorKey.of(call.request()).servedBy(tier, call.reply().upstream().orElse(null));
  }

  /** Returns the learner of a call's floor, unless nothing shows the size of its prompt. */
  public Optional<FloorLearner> learnerFor(Evidence call) {
    FloorKey route = routeOf(call);
    if (!route.equals(latestRoute)) {
      latestRoute = route;
    }
    boolean sized = PromptSize.of(call).isPresent();
    return learnerFor(route, call.request(), sized, call.flags().contains(Flag.PROMPTS_ALIKE));
  }

  /** Returns a prompt's size for its floor: by this model's bytes per token, if it has no count. */
  private PromptSize promptSize(CallRequest request, Usage usage) {
    PromptSize size = PromptSize.of(request, usage).orElse(ALIKE);
    return size.counted()
        ? size
        : new PromptSize(Math.round(request.bytes().orElse(0L) / bytesPerToken.get()), 0, false);
  }

  /** Notes the end of any call, since even a failed one makes way for the next. */
  public void ended(Evidence call, @Nullable Sample sample, Reasoning reasoning) {
    server
        .calls()
        .add(
            sample == null ? when(call, Duration.ZERO) : sample.when(),
            sample == null ? Size.NONE : sample.size());
    habit.note(reasoning);
    long tokens = call.reply().usage().inputTokens().orElse(0L);
    if (tokens > 0) {
      bytesPerToken.add(call.request().bytes().orElse(0L), tokens);
    }
  }

  public Optional<Duration> unqueuedWait(CallRequest request) {
    boolean sized = PromptSize.of(request, Usage.NONE).isPresent();
    long tokens = promptSize(request, Usage.NONE).tokens();
    return learnerFor(latestRoute, request, sized, /* alike= */ false)
        .flatMap(learner -> learner.forKind(request.scenario()).floorFor(tokens))
        .flatMap(floor -> floor.at(tokens));
  }

  public boolean mayReasonUnseen(CallRequest request) {
    return habit.reasonsUnseen() || (request.asksForReasoning() && !habit.streams());
  }

  void addFloorsTo(Map<FloorKey, Floor> floors) {
    learners
        .asMap()
        .forEach(
            (name, learner) ->
                learner
                    .floorNow()
                    .map(floor -> floor.toBuilder().bytesPerToken(bytesPerToken.get()).build())
                    .ifPresent(floor -> floors.put(name, floor)));
  }

  private Optional<FloorLearner> learnerFor(
      FloorKey route, CallRequest request, boolean sized, boolean alike) {
    if (!sized && !alike && !alikeScenarios.contains(request.scenario())) {
      return Optional.empty();
    }
    FloorKey floor = sized ? route : route.inScenario(request.scenario());
    return Optional.ofNullable(
        learners.getOrCreate(floor, name -> newLearner(name, request.startedAt())));
  }

  private FloorLearner newLearner(FloorKey name, Instant now) {
    Floor floor = givenFor(name);
    if (floor != null
        && floor.basis().isUnloaded()
        && !server.isHosted()
        && Judge.hasLapsed(floor, now, /* hosted= */ false)) {
      LOG.log(
          System.Logger.Level.WARNING,
          Formats.printable(
              "The floor for %s is over %d days old, so it gives way if no call comes near it. Measure it again, or delete its confirmed_at if the server has not changed."
                  .formatted(Histories.name(name), Judge.LONGEST_HOLD.toDays())));
    }
    return new FloorLearner(floor, server);
  }

  /** A floor that was declared for a model serves each of its tiers until they show their own. */
  private @Nullable Floor givenFor(FloorKey name) {
    Floor ofModel = given.get(name.servedBy(null, null));
    return given.getOrDefault(
        name, ofModel != null && ofModel.basis() == Basis.DECLARED ? ofModel : null);
  }
}
