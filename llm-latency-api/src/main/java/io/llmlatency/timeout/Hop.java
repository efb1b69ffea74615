package io.llmlatency.timeout;

import com.google.auto.value.AutoValue;
import io.llmlatency.internal.Checks;
import io.llmlatency.internal.Names;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.util.Optional;

/**
 * One timeout on the way between the end user and the model.
 *
 * <pre>{@code
 * Hop.caller("checkout", Duration.ofSeconds(10));  // gives up on the whole call
 * Hop.idle("edge", Duration.ofSeconds(30));        // a gateway that cuts a silence
 * Hop.preset("envoy").forEndpoint("llm.internal:443");
 * }</pre>
 */
@AutoValue
public abstract class Hop {
  /** The name under which the HTTP client's own timeouts appear. */
  public static final String CLIENT = "client";

  static final String DEADLINE_HEADER = "deadline-header";

  /** Where a hop is, from the outside in. */
  public enum Side {
    /** In front of the HTTP client, so that its time includes retries and the dispatcher's wait. */
    CALLER,
    /** The HTTP client, which times each attempt. */
    CLIENT,
    /** Between the HTTP client and the model, where each attempt is timed anew. */
    GATEWAY
  }

  Hop() {}

  /** The name by which findings point to this hop. */
  public abstract String name();

  /** What the timeout measures. */
  public abstract LimitKind kind();

  /** The timeout. */
  public abstract Duration limit();

  /** Where the hop is. */
  public abstract Side side();

  /** The only scenario that passes this hop, if not all do. */
  public abstract Optional<String> scenario();

  /** The only endpoint that lies behind this hop, if not all do. */
  public abstract Optional<String> endpoint();

  /** Returns the deadline of the end user, or of the service that calls this one. */
  public static Hop caller(String name, Duration deadline) {
    return of(name, LimitKind.TOTAL, deadline, Side.CALLER);
  }

  /** Returns a gateway that limits the whole of a response. */
  public static Hop total(String name, Duration limit) {
    return of(name, LimitKind.TOTAL, limit, Side.GATEWAY);
  }

  /** Returns a gateway that limits each silence. */
  public static Hop idle(String name, Duration limit) {
    return of(name, LimitKind.IDLE, limit, Side.GATEWAY);
  }

  /**
   * Returns a hop with its maker's default timeout, by a name such as {@code nginx} or {@code
   * envoy}.
   */
  public static Hop preset(String name) {
    return Preset.named(name)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "preset must be one of " + Preset.names() + ", but is '" + name + "'"))
        .hop();
  }

  /**
   * Reads {@code NAME=total:10s}, {@code NAME=idle:60s} or a preset's name. A name that holds the
   * word {@code caller} or {@code user} is on the caller's side, {@code client} is the HTTP client,
   * and any other is a gateway.
   *
   * @throws IllegalArgumentException with the text and what is wrong with it
   */
  public static Hop parse(String text) {
    return HopParser.parse(text);
  }

  /** Returns this hop in another place, such as an ingress in front of the application. */
  public Hop on(Side side) {
    return new AutoValue_Hop(name(), kind(), limit(), side, scenario(), endpoint());
  }

  /** Returns this hop for one scenario only. */
  public Hop forScenario(String name) {
    Optional<String> only = Optional.of(Names.capped(Checks.notBlank("scenario", name)));
    return new AutoValue_Hop(name(), kind(), limit(), side(), only, endpoint());
  }

  /** Returns this hop for the calls to one server only, given as {@code host:port}. */
  public Hop forEndpoint(String hostAndPort) {
    if (!hostAndPort.matches("[^/\\s]+:\\d+")) {
      // A URL may hold a credential, so the message does not repeat it.
      throw new IllegalArgumentException("endpoint must be host:port, such as llm.internal:443");
    }
    Optional<String> only = Optional.of(hostAndPort);
    return new AutoValue_Hop(name(), kind(), limit(), side(), scenario(), only);
  }

  static Hop of(String name, LimitKind kind, Duration limit, Side side) {
    Checks.notBlank("a hop's name", name);
    Checks.positiveUpToAYear("the timeout of " + name, limit);
    return new AutoValue_Hop(name, kind, limit, side, Optional.empty(), Optional.empty());
  }

  /** Whether the user declared this hop, as opposed to its being read from the client. */
  boolean isDeclared() {
    return side() != Side.CLIENT && !name().equals(DEADLINE_HEADER);
  }

  /**
   * Whether this limits a user's whole request, so that it is compared with turns if there are any.
   */
  boolean limitsTurns() {
    return side() == Side.CALLER && kind() == LimitKind.TOTAL;
  }

  /** Whether the other is the same timeout, even if it was set to another length. */
  boolean isSameSetting(Hop other) {
    return kind() == other.kind() && side() == other.side() && name().equals(other.name());
  }

  long limitMicros() {
    return Micros.of(limit());
  }

  /** Returns the hop as a phrase: "the idle limit of 60 s at nginx". */
  String phrase() {
    return "the "
        + Formats.label(kind())
        + " limit of "
        + Micros.text(limitMicros())
        + " at "
        + name();
  }
}
