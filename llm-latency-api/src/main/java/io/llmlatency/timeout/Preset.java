package io.llmlatency.timeout;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A timeout as its maker documents it. A product with two timeouts has two presets of one name.
 *
 * @param remedy what to do if it is too short, with {@code %s} for the time that is needed
 */
record Preset(Hop hop, String remedy) {
  private static final String STREAM = "api-gateway-stream";
  private static final String EDGE_STREAM = "api-gateway-stream-edge";
  private static final String SHORTEN = "it cannot be raised, so shorten the answers";

  static final List<Preset> ALL =
      List.of(
          raising(Hop.idle("nginx", ofMinutes(1)), "proxy_read_timeout"),
          raising(Hop.total("envoy", ofSeconds(15)), "the route's timeout"),
          raising(Hop.idle("alb", ofMinutes(1)), "idle_timeout.timeout_seconds"),
          new Preset(
              Hop.total("api-gateway", ofSeconds(29)),
              "use its streaming mode or, on a Regional or private API, request a quota increase"
                  + " and raise timeoutInMillis to %s"),
          new Preset(Hop.idle(STREAM, ofMinutes(5)), "it cannot be raised, so send pings"),
          new Preset(Hop.total(STREAM, ofMinutes(15)), SHORTEN),
          new Preset(
              Hop.idle(EDGE_STREAM, ofSeconds(30)), "use a Regional endpoint, or send pings"),
          new Preset(Hop.total(EDGE_STREAM, ofMinutes(15)), SHORTEN),
          new Preset(
              Hop.idle("cloudflare", ofSeconds(125)),
              "stream with pings or, on an Enterprise plan, raise proxy_read_timeout to %s"),
          raising(Hop.idle("kong", ofMinutes(1)), "the service's read_timeout"),
          raising(
              Hop.idle("aws-sdk", ofSeconds(30)).on(Hop.Side.CLIENT),
              "the HTTP client's readTimeout or socketTimeout"));

  private static Preset raising(Hop hop, String setting) {
    return new Preset(hop, "raise " + setting + " to %s");
  }

  static List<String> names() {
    return ALL.stream().map(preset -> preset.hop.name()).distinct().toList();
  }

  static Optional<Preset> named(String name) {
    return allNamed(name).stream().findFirst();
  }

  static List<Preset> allNamed(String name) {
    return ALL.stream().filter(preset -> preset.hop.name().equalsIgnoreCase(name)).toList();
  }

  /** Says how to give calls the time that they need at a hop. */
  static String remedy(Hop hop, long neededMicros) {
    return allNamed(hop.name()).stream()
        .filter(preset -> preset.hop.kind() == hop.kind())
        .map(Preset::remedy)
        .findFirst()
        .orElse("raise it to %s")
        .formatted(Micros.text(neededMicros));
  }

  /** Returns " (the default of nginx, alb)" for those within 2% of a time, or nothing. */
  static String defaultsNear(long micros, Predicate<Hop> among) {
    List<String> names =
        ALL.stream()
            .map(Preset::hop)
            .filter(hop -> among.test(hop) && Math.abs(hop.limitMicros() - micros) <= micros / 50)
            .map(Hop::name)
            .toList();
    return names.isEmpty() ? "" : " (the default of " + String.join(", ", names) + ")";
  }
}
