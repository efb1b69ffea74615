package io.llmlatency.internal.metrics;

import java.util.Map;

/** The names of the metrics' labels, which spans share. */
public final class Labels {
  public static final String OPERATION = "gen_ai.operation.name";
  public static final String PROVIDER = "gen_ai.provider.name";
  public static final String REQUEST_MODEL = "gen_ai.request.model";
  public static final String RESPONSE_MODEL = "gen_ai.response.model";
  public static final String MODALITY = "gen_ai.token.modality";
  public static final String SERVER_ADDRESS = "server.address";
  public static final String SERVER_PORT = "server.port";
  public static final String ERROR_TYPE = "error.type";
  public static final String SCENARIO = "llm.latency.scenario";
  public static final String OUTCOME = "llm.latency.outcome";
  public static final String PHASE = "llm.latency.phase";
  public static final String SPLIT = "llm.latency.split";
  public static final String OBJECTIVE = "llm.latency.objective";
  public static final String GUARD_DECISION = "llm.latency.guard.decision";
  public static final String GUARD_REASON = "llm.latency.guard.reason";
  public static final String TIMEOUT_HOP = "llm.latency.timeout.hop";
  public static final String TIMEOUT_KIND = "llm.latency.timeout.kind";
  static final String TURN_NAME = "llm.latency.turn.name";
  static final String TURN_PART = "llm.latency.turn.part";
  static final String FLOOR_BASIS = "llm.latency.floor.basis";
  static final String SERVICE_TIER = "llm.latency.service_tier";
  static final String UPSTREAM = "llm.latency.upstream";

  /** What OpenTelemetry's conventions call a value that is unknown or beyond a cap. */
  public static final String OTHER = "_OTHER";

  private static final int MAX_PORT_DIGITS = 5;

  private Labels() {}

  /**
   * Returns {@code host:port} as an address without brackets and a {@code Long} port. A user's own
   * name for a server may have no port.
   */
  public static Map<String, Object> ofEndpoint(String endpoint) {
    int colon = endpoint.lastIndexOf(':');
    if (colon < 0 || !isPort(endpoint, colon + 1)) {
      return Map.of(SERVER_ADDRESS, endpoint);
    }
    int bracket = endpoint.startsWith("[") && endpoint.startsWith("]", colon - 1) ? 1 : 0;
    return Map.of(
        SERVER_ADDRESS, endpoint.substring(bracket, colon - bracket),
        SERVER_PORT, Long.parseLong(endpoint, colon + 1, endpoint.length(), 10));
  }

  private static boolean isPort(String text, int from) {
    for (int i = from; i < text.length(); i++) {
      if (!Character.isDigit(text.charAt(i))) {
        return false;
      }
    }
    return from < text.length() && text.length() - from <= MAX_PORT_DIGITS;
  }
}
