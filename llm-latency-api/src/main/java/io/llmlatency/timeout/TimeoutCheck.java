package io.llmlatency.timeout;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallObserver;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.ClientTimeouts;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.TurnRecord;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.RuleContext;
import io.llmlatency.objective.Objective;
import io.llmlatency.objective.Objectives;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Compares the timeouts on a call's way with what calls need, and with one another. Thread-safe.
 *
 * <p>Every {@code LlmLatency} has one, which reads the HTTP client's timeouts and the objectives,
 * and logs a warning when a finding appears. To declare more, add your own as a listener, and it
 * takes that one's place:
 *
 * <pre>{@code
 * TimeoutCheck timeouts =
 *     TimeoutCheck.builder()
 *         .hop(Hop.caller("checkout", Duration.ofSeconds(10)))
 *         .hop(Hop.preset("nginx"))
 *         .expect(Expectation.builder().duration(Duration.ofSeconds(12)).build())
 *         .build();
 * timeouts.findings();  // needs no traffic
 * LlmLatency latency = LlmLatency.builder().listener(timeouts).build();
 * }</pre>
 *
 * <p>A caller's total limit is compared with whole turns, where there are any. A call that was cut
 * counts with the time that it got, as the least that it needed.
 */
public final class TimeoutCheck implements CallListener {
  private static final int MAX_SCENARIOS = 100;
  private static final String OTHER_SCENARIOS = "_OTHER";

  private static final int MAX_ENDPOINTS = 1_024;
  private static final int MAX_PAST_ERRORS = 1_000;

  private final int window;
  private final RuleContext context = new RuleContext(/* ownClock= */ null);
  private final FindingNotifier notifier;
  private final BoundedMap<String, ScenarioSamples> byScenario = new BoundedMap<>(MAX_SCENARIOS);
  private final Map<TimeoutFinding.Subject, TimeoutFinding> pastErrors = new LinkedHashMap<>();
  private final BoundedMap<String, Boolean> responded = new BoundedMap<>(MAX_ENDPOINTS);
  private final CallObserver observer = this::onCall;
  private volatile ScenarioReview.Settings settings;

  private TimeoutCheck(Builder builder) {
    this.settings =
        new ScenarioReview.Settings(
            List.copyOf(builder.hops),
            builder.client,
            List.copyOf(builder.expectations),
            builder.attempts,
            builder.backOff,
            builder.headroom);
    this.window = builder.window;
    List<Consumer<TimeoutFinding>> callbacks = new ArrayList<>(builder.callbacks);
    if (builder.wholeRun) {
      callbacks.add(this::rememberIfError);
    }
    this.notifier = new FindingNotifier(context, builder.logs, callbacks);
    reserveNamedScenarios();
  }

  /** Returns a check that knows only what HTTP adapters tell it. */
  public static TimeoutCheck create() {
    return builder().build();
  }

  /** Returns a builder. */
  public static Builder builder() {
    return new Builder();
  }

  /** Takes the objectives as expectations, and reports what can be found with no traffic. */
  @Override
  public synchronized void attach(ListenerContext latency) {
    context.attach(latency);
    settings =
        settings.alsoExpecting(
            latency.listeners(Objectives.class).stream()
                .flatMap(objectives -> objectives.list().stream())
                .flatMap(objective -> Expectation.of(objective).stream())
                .toList());
    reserveNamedScenarios();
    scenarios().forEach(recent -> review(recent, Instant.EPOCH));
  }

  /**
   * Returns the {@link #findings} and, after them, any past errors of a {@link Builder#wholeRun}.
   */
  public List<TimeoutFinding> snapshot() {
    Map<TimeoutFinding.Subject, TimeoutFinding> all = new LinkedHashMap<>();
    findings().forEach(finding -> all.put(finding.subject(), finding));
    synchronized (pastErrors) {
      pastErrors.forEach(
          (subject, error) -> {
            ScenarioSamples recent = byScenario.asMap().get(error.scenario());
            if (recent != null && recent.hasDroppedCalls()) {
              all.putIfAbsent(subject, error);
            }
          });
    }
    return List.copyOf(all.values());
  }

  /** Returns what is wrong now: the most severe first, and among those the binding limit first. */
  public List<TimeoutFinding> findings() {
    return scenarios().stream()
        .flatMap(recent -> findingsOf(recent).stream())
        .sorted(ScenarioReview.MOST_SEVERE_FIRST)
        .toList();
  }

  /**
   * Returns each limit less what the latest calls need of it at P99, with a hop for each
   * {@linkplain Hop#scenario scenario}. It is zero or negative once calls are cut.
   */
  public Map<Hop, Duration> headroom() {
    Map<Hop, Duration> byHop = new LinkedHashMap<>();
    scenarios().forEach(recent -> new ScenarioReview(settings, recent).addHeadroomTo(byHop));
    return byHop;
  }

  /** Says which timeout ended a call, and in which phase. Empty if none did, as far as is known. */
  public Optional<Expiry> explain(CallRecord call) {
    TerminationCause termination = TerminationCause.of(call);
    if (termination == null || termination == TerminationCause.NONE) {
      return Optional.empty();
    }
    CallRequest request = call.request();
    HopChain chain =
        HopChain.of(
            settings.hops(), request.scenario(), request.endpoint().orElse(null), client(request));
    return Expiry.of(call, termination, chain);
  }

  /**
   * A call with no timeout on its body may never end, so a scenario's first is checked as it
   * starts.
   */
  @Override
  public CallObserver onStart(CallRequest request) {
    if (HopChain.leavesBodyUnguarded(client(request))) {
      ScenarioSamples recent = callsOf(request.scenario());
      if (recent.latestChain().isEmpty()) {
        recent.chain(request.endpoint().orElse(null), client(request));
        review(recent, request.startedAt());
      }
    }
    return observer;
  }

  @Override
  public void onCall(CallRecord call) {
    if (call.outcome() == Outcome.OK || TerminationCause.gotAByte(call.timeline())) {
      call.request().endpoint().ifPresent(name -> responded.getOrCreate(name, unused -> true));
    }
    TerminationCause termination = TerminationCause.of(call);
    Optional<Duration> timedOut = call.timeline().timedOutAttempt();
    if (termination == null && timedOut.isEmpty()) {
      return;
    }
    CallRequest request = call.request();
    ScenarioSamples recent = callsOf(request.scenario());
    HopChain chain = recent.chain(request.endpoint().orElse(null), client(request));
    timedOut.ifPresent(
        waited -> add(recent, new TimeoutSample(waited, chain), request.startedAt()));
    if (termination != null) {
      add(recent, new TimeoutSample(call, termination, chain), request.startedAt());
    }
  }

  @Override
  public void onTurn(TurnRecord turn) {
    if (settings.hops().stream().noneMatch(Hop::limitsTurns)) {
      return;
    }
    ScenarioSamples calls = callsOf(turn.scenario());
    ScenarioSamples turns = calls.turns();
    TimeoutSample sample = new TimeoutSample(turn, turns.chain(null, ClientTimeouts.UNKNOWN));
    if (sample.isRelevant()
        && turns.add(sample, sample.isAtRisk(settings.headroom()), turn.endedAt())) {
      review(calls, turn.endedAt());
    }
  }

  private void add(ScenarioSamples recent, TimeoutSample sample, Instant now) {
    if (sample.isRelevant() && recent.add(sample, sample.isAtRisk(settings.headroom()), now)) {
      review(recent, now);
    }
  }

  private void review(ScenarioSamples recent, Instant now) {
    if (notifier.hasRecipients()) {
      notifier.notifyOf(recent.scenario(), findingsOf(recent), now);
    }
  }

  private List<TimeoutFinding> findingsOf(ScenarioSamples recent) {
    return new ScenarioReview(settings, recent).findings(this::mayHaveResponded);
  }

  private boolean mayHaveResponded(String endpoint) {
    return responded.asMap().containsKey(endpoint) || responded.asMap().size() >= MAX_ENDPOINTS;
  }

  private ClientTimeouts client(CallRequest request) {
    ClientTimeouts reported = request.timeouts();
    return reported.equals(ClientTimeouts.UNKNOWN) ? settings.client() : reported;
  }

  /** Before any traffic, the settings for all scenarios are checked under the default scenario. */
  private List<ScenarioSamples> scenarios() {
    List<ScenarioSamples> all = new ArrayList<>(byScenario.asMap().values());
    boolean general = settings.expectations().stream().anyMatch(each -> each.scenario().isEmpty());
    if ((general || all.isEmpty())
        && !byScenario.asMap().containsKey(CallRequest.DEFAULT_SCENARIO)
        && all.stream().allMatch(recent -> recent.latestChain().isEmpty())) {
      all.add(new ScenarioSamples(CallRequest.DEFAULT_SCENARIO, settings.hops(), 1));
    }
    return all;
  }

  private ScenarioSamples callsOf(String scenario) {
    ScenarioSamples recent = byScenario.getOrCreate(scenario, this::newScenario);
    return recent != null ? recent : byScenario.reserve(OTHER_SCENARIOS, this::newScenario);
  }

  /** Scenarios that the settings name are checked before their first call, and always have room. */
  private void reserveNamedScenarios() {
    Stream.concat(
            settings.hops().stream().map(Hop::scenario),
            settings.expectations().stream().map(Expectation::scenario))
        .flatMap(Optional::stream)
        .forEach(scenario -> byScenario.reserve(scenario, this::newScenario));
  }

  private ScenarioSamples newScenario(String name) {
    return new ScenarioSamples(name, settings.hops(), window);
  }

  private void rememberIfError(TimeoutFinding finding) {
    synchronized (pastErrors) {
      if (finding.severity() == TimeoutFinding.Severity.ERROR
          && pastErrors.size() < MAX_PAST_ERRORS) {
        pastErrors.put(finding.subject(), finding.toBuilder().isCurrent(false).build());
      }
    }
  }

  /** Builds a {@link TimeoutCheck}. */
  public static final class Builder {
    private static final int LARGEST_WINDOW = 1_000_000;

    private final List<Hop> hops = new ArrayList<>();
    private final List<Expectation> expectations = new ArrayList<>();
    private final List<Consumer<TimeoutFinding>> callbacks = new ArrayList<>();
    private ClientTimeouts client = ClientTimeouts.UNKNOWN;
    private int attempts = 1;
    private Duration backOff = Duration.ZERO;
    private double headroom = 0.2;
    private int window = 1_000;
    private boolean wholeRun;
    private boolean logs = true;

    private Builder() {}

    /** Declares a timeout. Among the hops of one side, add the outermost first. */
    public Builder hop(Hop hop) {
      hops.add(requireNonNull(hop, "hop"));
      return this;
    }

    /** States the client's timeouts, for a check with no traffic and for calls that report none. */
    public Builder client(ClientTimeouts timeouts) {
      HopChain.of(List.of(), "", null, requireNonNull(timeouts, "client")); // Refuses bad values.
      this.client = timeouts;
      return this;
    }

    /**
     * States how the caller retries. By default, the attempts are those that the SDK announces or
     * has been seen to make.
     *
     * @param attempts the most that are made, the first included
     * @param backOff all the pauses between them, added up
     */
    public Builder retries(int attempts, Duration backOff) {
      this.attempts = (int) Checks.positive("attempts", attempts);
      this.backOff = backOff.isZero() ? backOff : Checks.positiveUpToAYear("backOff", backOff);
      return this;
    }

    /** States what a healthy call may take. */
    public Builder expect(Expectation expectation) {
      expectations.add(requireNonNull(expectation, "expectation"));
      return this;
    }

    /**
     * Takes an objective on TTFT or duration as an expectation. Those of the {@code LlmLatency} are
     * taken without this.
     */
    public Builder objective(Objective objective) {
      Expectation.of(objective).ifPresent(expectations::add);
      return this;
    }

    /** Sets the share of a limit that should be left over at P99. The default is 0.2. */
    public Builder headroom(double share) {
      if (!(share > 0 && share < 1)) {
        throw new IllegalArgumentException("headroom must be between 0 and 1, but is " + share);
      }
      this.headroom = share;
      return this;
    }

    /** Sets how many of each scenario's latest calls are judged. The default is 1,000. */
    public Builder window(int calls) {
      if (Checks.positive("window", calls) > LARGEST_WINDOW) {
        throw new IllegalArgumentException("window must be at most a million, but is " + calls);
      }
      this.window = calls;
      return this;
    }

    /**
     * Keeps errors in the {@link #snapshot} after their calls have left the window, as for a
     * replay.
     */
    public Builder wholeRun() {
      this.wholeRun = true;
      return this;
    }

    /**
     * Adds a callback for each finding as it appears. It runs on the thread of a call, or as the
     * {@code LlmLatency} is built, and must not block.
     */
    public Builder onFinding(Consumer<TimeoutFinding> callback) {
      callbacks.add(requireNonNull(callback, "callback"));
      return this;
    }

    /**
     * Sets whether warnings and errors go to the logger {@code io.llmlatency.timeout}, as by
     * default.
     */
    public Builder logWarnings(boolean logs) {
      this.logs = logs;
      return this;
    }

    /** Returns a new instance. */
    public TimeoutCheck build() {
      return new TimeoutCheck(this);
    }
  }
}
