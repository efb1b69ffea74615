package io.llmlatency.diagnosis;

import static io.llmlatency.diagnosis.WhatIf.millis;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Phase;
import io.llmlatency.call.Split;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * The parts of one call's network phase, in milliseconds.
 *
 * @param connecting opening a connection, failed attempts included
 * @param sending the rest of the time until the request was written
 * @param there what is left: the way there and back, and any wait that the client does not show
 * @param outside the same, or more if the server's own total leaves more over
 * @param roundTrip the round trip, which a server's total may overstate by such a wait
 * @param handshake whether the round trip was timed on a handshake, and so is only distance
 * @param trips how many round trips the call needed
 */
record NetworkTime(
    String endpoint,
    double dns,
    double connecting,
    double sending,
    double there,
    double outside,
    double roundTrip,
    boolean handshake,
    int trips) {

  /** No two places on earth are further apart. */
  private static final double LONGEST_ROUND_TRIP = 500;

  /** A smaller request is written at once. */
  private static final long LARGE_REQUEST_BYTES = 64_000;

  static NetworkTime of(CallRecord call) {
    Timeline timeline = call.timeline();
    double untilSent = Math.max(0, millis(timeline.sent()) - millis(timeline.attemptStart()));
    double dns = millis(timeline.dns());
    double connecting = millis(timeline.connect()) + millis(timeline.tls());
    if (timeline.connect().isPresent() && call.request().bytes().orElse(0L) < LARGE_REQUEST_BYTES) {
      connecting = Math.max(connecting, untilSent - dns);
    }
    double there = Math.max(0, millis(call.phase(Phase.NETWORK)) - untilSent);
    double beyondTotal =
        call.reply()
            .reported()
            .total()
            .filter(total -> call.split() != Split.REPORTED)
            .map(total -> there + Durations.toMillis(call.serverTime()) - Durations.toMillis(total))
            .orElse(0.0);
    return new NetworkTime(
        call.request().endpoint().orElse(""),
        dns,
        connecting,
        Math.max(0, untilSent - dns - connecting),
        there,
        Math.max(there, beyondTotal),
        millis(call.roundTrip()),
        timeline.handshake().isPresent(),
        1 + (timeline.connect().isPresent() ? 1 : 0) + (timeline.tls().isPresent() ? 1 : 0));
  }

  /** Returns how much of one round trip is distance, which is the same for every call to a host. */
  static ToDoubleFunction<SampledCall> distanceAmong(List<SampledCall> calls) {
    Map<String, Double> shortest =
        calls.stream()
            .map(call -> call.network)
            .filter(time -> time.roundTrip > 0)
            .collect(Collectors.toMap(NetworkTime::endpoint, NetworkTime::roundTrip, Math::min));
    return call -> {
      NetworkTime time = call.network;
      double least = shortest.getOrDefault(time.endpoint, 0.0);
      return time.handshake
          ? time.roundTrip
          : least <= LONGEST_ROUND_TRIP ? Math.min(least, time.roundTrip) : 0;
    };
  }

  /** The part of the phase that round trips of this length explain. */
  double explainedBy(double distance) {
    return Math.min(there, distance) + Math.min(connecting, (trips - 1) * distance);
  }
}
