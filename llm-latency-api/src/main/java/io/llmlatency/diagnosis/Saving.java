package io.llmlatency.diagnosis;

import java.time.Duration;
import java.util.Optional;

/**
 * What a lever would have done to the recorded calls, with all else as it was. It is an estimate.
 *
 * @param lever the change
 * @param p50 the median duration with it; absent if there is load, but nothing shows how much
 * @param p95 the P95 duration with it; absent then too, and with fewer than 20 calls
 * @param advised whether the evidence speaks for it
 * @param text the saving in a sentence, with the reason if it is not advised
 */
public record Saving(
    Lever lever, Optional<Duration> p50, Optional<Duration> p95, boolean advised, String text) {}
