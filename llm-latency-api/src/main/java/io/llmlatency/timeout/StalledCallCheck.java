package io.llmlatency.timeout;

import io.llmlatency.timeout.TimeoutFinding.Basis;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Separates the calls that ran out of time while they waited for something that may never come: a
 * reply from a server that has not sent one yet, or the end of a stream whose answer is complete.
 */
final class StalledCallCheck {
  private final String scenario;
  private final int calls;
  private final List<TimeoutSample> unanswered = new ArrayList<>();
  private final List<TimeoutSample> leftOpen = new ArrayList<>();
  private final List<TimeoutSample> others = new ArrayList<>();

  StalledCallCheck(String scenario, List<TimeoutSample> samples, Predicate<String> hasResponded) {
    this.scenario = scenario;
    this.calls = samples.size();
    for (TimeoutSample sample : samples) {
      String endpoint = sample.chain.endpoint();
      if (sample.gotNoByte && endpoint != null && !hasResponded.test(endpoint)) {
        unanswered.add(sample);
      } else if (sample.overranAfterAnswer()) {
        leftOpen.add(sample);
      } else {
        others.add(sample);
      }
    }
  }

  /** The calls that show how long a limit should be. */
  List<TimeoutSample> others() {
    return others;
  }

  Optional<TimeoutFinding> noResponse() {
    if (unanswered.isEmpty()) {
      return Optional.empty();
    }
    TimeoutSample latest = unanswered.get(0);
    String endpoint = Objects.requireNonNull(latest.chain.endpoint());
    long count =
        unanswered.stream().filter(sample -> endpoint.equals(sample.chain.endpoint())).count();
    String upgrade =
        endpoint.endsWith(":443")
            ? ""
            : "some servers, such as LM Studio, never answer the h2c upgrade that the JDK's client"
                + " asks for over plain HTTP, so set its version to HTTP_1_1, or else ";
    return Optional.of(
        finding(Kind.NO_RESPONSE, latest, count)
            .withMessage(
                ("no call to %s has had a byte in reply, and %s ran into %s; %stime the same"
                        + " request with curl, to see whether waiting longer would help")
                    .formatted(endpoint, count, limitPhrase(latest), upgrade)));
  }

  Optional<TimeoutFinding> streamLeftOpen() {
    if (leftOpen.size() <= calls / 100) {
      return Optional.empty();
    }
    TimeoutSample latest = leftOpen.get(0);
    long answered =
        leftOpen.stream().mapToLong(sample -> sample.attempt - sample.tail).max().orElseThrow();
    return Optional.of(
        finding(Kind.STREAM_LEFT_OPEN, latest, leftOpen.size())
            .needed(Micros.duration(answered))
            .withMessage(
                ("%s of %s calls had finished their answer within %s, but the stream stayed open"
                        + " and ran into %s; stop reading at the finish reason, or fix the server"
                        + " or proxy that does not end the stream")
                    .formatted(
                        leftOpen.size(), calls, Micros.text(answered), limitPhrase(latest))));
  }

  private TimeoutFinding.Builder finding(Kind kind, TimeoutSample example, long atRisk) {
    TimeoutFinding.Builder finding =
        TimeoutFinding.builder(kind, Severity.ERROR, scenario)
            .basis(Basis.OBSERVED)
            .atRisk(atRisk, calls);
    return limitOf(example)
        .map(finding::at)
        .orElseGet(() -> finding.hop(TimeoutFinding.UNDECLARED));
  }

  private static Optional<Hop> limitOf(TimeoutSample sample) {
    return sample
        .firedHop()
        .or(
            () ->
                sample.chain.hops().stream()
                    .filter(sample::exceeds)
                    .min(Comparator.comparing(Hop::limit)));
  }

  private static String limitPhrase(TimeoutSample sample) {
    return limitOf(sample)
        .map(Hop::phrase)
        .orElse(
            "an undeclared limit after a silence of "
                + Micros.text(sample.silence)
                + Preset.defaultsNear(
                    sample.silence, hop -> sample.termination.canComeFrom(hop.side())));
  }
}
