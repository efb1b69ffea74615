package io.llmlatency.cli.forecast;

import io.llmlatency.call.Figure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a log shows of its server's capacity.
 *
 * @param reason why it shows nothing
 * @param subject the model and endpoint that the forecast is of, if the log has others too
 * @param slots the most calls that the server runs at once, if the log shows a limit
 * @param p95Ms the P95 of its calls today
 * @param curve the forecast over a range of scales
 * @param doubled the forecast for twice the replicas, which halve other tenants' load too
 * @param objectives how each objective fares
 */
public record Capacity(
    @Nullable String reason,
    @Nullable String subject,
    @Nullable Integer slots,
    @Nullable Double p95Ms,
    List<Forecast> curve,
    @Nullable Forecast doubled,
    List<Headroom> objectives) {

  /**
   * How an objective fares. It counts as met only where the whole interval is within its limit.
   *
   * @param figure its figure
   * @param limitMs its limit
   * @param holdsUpTo if it is met today, the multiple of the traffic up to which it stays met
   * @param missedAt the least multiple at which it is then forecast to be missed
   * @param capacityNeeded if it is missed today, the multiple of the capacity that meets it
   * @param reason why none of these is known
   */
  public record Headroom(
      String objective,
      @Nullable Figure figure,
      double limitMs,
      @Nullable Double holdsUpTo,
      @Nullable Double missedAt,
      @Nullable Double capacityNeeded,
      @Nullable String reason) {}
}
