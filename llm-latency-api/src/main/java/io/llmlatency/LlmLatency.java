package io.llmlatency;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.ListenerContext;
import io.llmlatency.call.Turn;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import io.llmlatency.floor.ServerMetrics;
import io.llmlatency.http.HttpRecorder;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.Dependencies;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.floor.FloorCache;
import io.llmlatency.internal.floor.Histories;
import io.llmlatency.internal.floor.UnmatchedNames;
import io.llmlatency.internal.formats.PathAlias;
import io.llmlatency.internal.recording.DefaultHttpRecorder;
import io.llmlatency.internal.recording.Exclusion;
import io.llmlatency.internal.recording.OpenTurn;
import io.llmlatency.internal.recording.Pipeline;
import io.llmlatency.report.Snapshot;
import io.llmlatency.wire.WireFormat;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures where the time of LLM calls goes. Make one for the process, give it to an HTTP adapter
 * or wrap calls with {@link #call}, and close it at shutdown. Thread-safe.
 *
 * <pre>{@code
 * LlmLatency latency =
 *     LlmLatency.builder().defaultRules().listener(OtelListener.create(openTelemetry)).build();
 *
 * try (var tokens = latency.call("my-model").iterate(() -> model.tokenIterator(prompt))) {
 *   tokens.forEachRemaining(System.out::print);
 * }
 * System.out.println(latency.snapshot());
 * }</pre>
 *
 * <p>Measuring never changes a call, and nothing about one leaves the process except through a
 * listener.
 */
public final class LlmLatency implements AutoCloseable {

  /** A request header that names the call's scenario. Adapters strip it. */
  public static final String SCENARIO_HEADER = Names.SCENARIO_HEADER;

  /**
   * A request header that joins the request to a wrapped call or a turn, by its handle. Adapters
   * strip it.
   */
  public static final String CALL_HEADER = Names.CALL_HEADER;

  private final Histories histories;
  private final Pipeline pipeline;

  private final HttpRecorder http;

  private LlmLatency(Builder builder) {
    Path cache = builder.floorCache;
    Map<FloorKey, Floor> floors = new HashMap<>(cache == null ? Map.of() : FloorCache.load(cache));
    floors.putAll(builder.floors);
    this.histories = new Histories(floors, builder.alikeScenarios);
    List<CallListener> listeners = builder.rules.addTo(builder.listeners);
    if (!builder.floors.isEmpty()) {
      listeners.add(UnmatchedNames.ofFloors(builder.floors.keySet()));
    }
    if (!builder.serverMetrics.isEmpty()) {
      listeners.add(UnmatchedNames.ofServerMetrics(builder.serverMetrics.keySet()));
    }
    this.pipeline =
        new Pipeline(
            listeners,
            builder.scenariosByLength,
            histories,
            builder.serverMetrics.values(),
            builder.wallClock,
            builder.ticker);
    this.http = new DefaultHttpRecorder(pipeline, builder.formats, builder.exclusions);
    pipeline.runCallbacks(
        pipeline.listeners(CallListener.class), listener -> listener.attach(pipeline));
    if (cache != null) {
      pipeline.whenClosed(() -> FloorCache.save(cache, histories.learned()));
    }
  }

  /**
   * Returns a builder whose only rule is the timeout check.
   *
   * @throws IllegalStateException if Jackson or HdrHistogram is too old
   */
  public static Builder builder() {
    Dependencies.check();
    return new Builder();
  }

  /** Begins to describe a call to a model. */
  public CallBuilder call(String model) {
    return new CallBuilder(pipeline, model);
  }

  /**
   * Starts a turn, the whole of what a user waits for, and makes it current on this thread until it
   * is closed there. Within another turn, it takes the calls that are made meanwhile.
   *
   * @param name the kind of request, of which there should be few
   */
  public Turn turn(String name) {
    return new OpenTurn(pipeline, name, /* makeCurrent= */ true);
  }

  /** Starts a turn that is current on no thread yet, for a request that ends on another thread. */
  public Turn startTurn(String name) {
    return new OpenTurn(pipeline, name, /* makeCurrent= */ false);
  }

  /**
   * Returns the {@link #CALL_HEADER} value for the call whose source this thread is opening, for an
   * SDK that sends from another thread. Elsewhere it is empty, and joins nothing.
   */
  public String currentHandle() {
    return pipeline.currentHandle();
  }

  /** Returns the entry point for HTTP adapters. */
  public HttpRecorder http() {
    return http;
  }

  /**
   * Attributes a logged call as if it had just ended, and passes it to the listeners, with any turn
   * that it ends.
   */
  public CallRecord replay(Evidence evidence) {
    return pipeline.replay(evidence);
  }

  /** Returns the current floors, learned or given, to be read or saved. */
  public Floors floors() {
    return histories.floors();
  }

  /**
   * Returns what the rules say now, as one value that prints as a report and has {@code toJson()}.
   */
  public Snapshot snapshot() {
    return Snapshot.of(pipeline.listeners(CallListener.class));
  }

  /** Returns what listeners get in {@link CallListener#attach}, for extensions that come later. */
  public ListenerContext context() {
    return pipeline;
  }

  /**
   * Returns how often a listener, reader or callback has thrown. Each kind is also logged, once.
   */
  public long faultCount() {
    return pipeline.faults().count();
  }

  /**
   * Records the calls and turns still in flight as abandoned, without harming them, waits up to
   * three seconds for those that other threads are recording, saves any floor cache, and closes the
   * listeners.
   */
  @Override
  public void close() {
    pipeline.close();
  }

  /** Builds an {@link LlmLatency}. */
  public static final class Builder {
    private final List<CallListener> listeners = new ArrayList<>();
    private final RuleSet rules = new RuleSet();
    private final List<WireFormat> formats = new ArrayList<>();
    private final List<Exclusion> exclusions = new ArrayList<>();
    private final Map<FloorKey, Floor> floors = new HashMap<>();
    private final Map<String, ServerMetrics> serverMetrics = new HashMap<>();
    private final Set<String> alikeScenarios = new HashSet<>();
    private final Map<Long, String> scenariosByLength = new HashMap<>();
    private @Nullable Path floorCache;
    private InstantSource wallClock = InstantSource.system();
    private LongSupplier ticker = System::nanoTime;

    private Builder() {}

    /** Adds a listener. Listeners are called in the order of adding, after any default rules. */
    public Builder listener(CallListener listener) {
      listeners.add(requireNonNull(listener, "listener"));
      return this;
    }

    /**
     * Adds percentiles, trend alerts, the diagnosis and turns, with their default settings. To
     * change one, add your own as a {@link #listener}, and it takes the default's place.
     */
    public Builder defaultRules() {
      rules.addDefaults();
      return this;
    }

    /**
     * Adds objectives, such as {@code ttft.p95<1.5s} or {@code chat:duration.p99<20s}, which are
     * judged over the last hour. For another window, add an {@code Objectives} listener instead.
     *
     * @throws IllegalArgumentException if one is malformed
     */
    public Builder objectives(String... objectives) {
      rules.addObjectives(objectives);
      return this;
    }

    /** Adds a wire format, which is tried before the built-in ones. */
    public Builder format(WireFormat format) {
      formats.add(requireNonNull(format, "format"));
      return this;
    }

    /**
     * Reads requests whose path ends with {@code ending} as if they went to a standard path, for a
     * gateway that serves a known API under a path of its own: {@code pathAlias("/ask",
     * "/v1/messages")}.
     *
     * @throws IllegalArgumentException if no built-in format knows {@code standardPath}
     */
    public Builder pathAlias(String ending, String standardPath) {
      return format(
          new PathAlias(
              requireNonNull(ending, "ending"), requireNonNull(standardPath, "standardPath")));
    }

    /**
     * Leaves requests to a host, a path or both unmeasured and unguarded: {@code mail.example.com},
     * {@code localhost:8081/v1} or {@code /courses}. A path covers those below it, and {@code *}
     * stands for any text.
     *
     * @throws IllegalArgumentException if the pattern is malformed, or has a scheme or a query
     */
    public Builder exclude(String pattern) {
      exclusions.add(Exclusion.parse(requireNonNull(pattern, "pattern")));
      return this;
    }

    /**
     * Declares a floor, so that the first call is split too. Learning goes on from there. A floor
     * that matches none of the first calls is logged.
     */
    public Builder floor(FloorKey key, Floor floor) {
      floors.put(requireNonNull(key, "key"), requireNonNull(floor, "floor"));
      return this;
    }

    /** Declares each of these floors, such as those that an earlier run saved. */
    public Builder floors(Floors saved) {
      floors.putAll(saved.byKey());
      return this;
    }

    /**
     * Keeps learned floors in a file that instances may share. It is loaded at {@link #build}, and
     * at {@link LlmLatency#close} the better-founded floor of each model is kept. A declared floor
     * wins over a cached one. A file that cannot be read or written is logged and left as it is.
     */
    public Builder floorCache(Path file) {
      this.floorCache = requireNonNull(file, "file");
      return this;
    }

    /**
     * Reads an endpoint's own metrics while it has calls, which shows its load even if it is never
     * idle. Nothing is polled that is not named here.
     */
    public Builder serverMetrics(ServerMetrics metrics) {
      serverMetrics.put(metrics.endpoint(), metrics);
      return this;
    }

    /** Declares a scenario's prompts alike in size, so that calls of unknown size are split too. */
    public Builder promptsAlike(String scenario) {
      alikeScenarios.add(Names.capped(Checks.notBlank("scenario", scenario)));
      return this;
    }

    /**
     * Gives a scenario to calls that have none and whose prompt has at least this many tokens, up
     * to the next such rule. It is decided when the call ends: by the server's count, or else the
     * declared one, or else a token for every four bytes of the request.
     */
    public Builder scenarioForPromptsFrom(long tokens, String scenario) {
      if (tokens < 0) {
        throw new IllegalArgumentException("tokens must not be negative, but is " + tokens);
      }
      scenariosByLength.put(tokens, Names.capped(Checks.notBlank("scenario", scenario)));
      return this;
    }

    /**
     * Replaces the wall clock, which dates calls and moves the rules' windows, and the nanosecond
     * ticker, which times calls.
     */
    public Builder clock(InstantSource wallClock, LongSupplier ticker) {
      this.wallClock = requireNonNull(wallClock, "wallClock");
      this.ticker = requireNonNull(ticker, "ticker");
      return this;
    }

    /** Returns a new instance. */
    public LlmLatency build() {
      return new LlmLatency(this);
    }
  }
}
