package io.llmlatency.alert;

import java.time.Instant;

/**
 * A statistic that is beyond its margin.
 *
 * @param from its value in the baseline
 * @param to its value in the calls that showed the rise
 * @param high the value from which a call is a part of the rise
 * @param since the start of the first such call
 * @param calls how many calls it took to show it
 */
record Rise(Statistic statistic, double from, double to, double high, Instant since, int calls) {
  boolean covers(CallSample call) {
    return call.startMillis >= since.toEpochMilli();
  }
}
