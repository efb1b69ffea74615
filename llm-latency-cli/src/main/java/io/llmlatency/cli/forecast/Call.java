package io.llmlatency.cli.forecast;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Figure;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Phase;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.floor.ModelHistory;
import io.llmlatency.internal.floor.Reading;
import io.llmlatency.internal.floor.Sample;
import io.llmlatency.internal.floor.Size;
import java.time.Duration;

/**
 * A logged call, as a forecast needs it. Times are in milliseconds.
 *
 * @param sample its time at the server. It has no tokens if the log does not show them
 * @param ttft NaN if it was not streamed
 * @param inClient how long it waited before it was sent
 */
record Call(
    String endpoint,
    String model,
    String scenario,
    Sample sample,
    boolean completed,
    double duration,
    double ttft,
    double inClient) {

  static Call of(CallRecord call) {
    Reading reading = Reading.of(call);
    Sample read =
        reading == null
            ? Sample.of(
                ModelHistory.when(call.evidence(), call.duration()), Size.NONE, Sample.Clues.NONE)
            : reading.sample();
    double output = read.when().output();
    double end = output + read.afterOutput();
    Sample sample =
        Sample.of(
            new Sample.When(end - read.total(), output, end, read.when().inFlight()),
            read.size(),
            read.clues());
    return new Call(
        call.request().endpoint().orElse("?"),
        call.request().model().orElse("?"),
        call.request().scenario(),
        sample.size().unseen() > 0 ? sample.whole() : sample, // Hidden reasoning is decoded too.
        call.outcome() == Outcome.OK,
        Durations.toMillis(call.duration()),
        Figure.TTFT.in(call).map(Durations::toMillis).orElse(Double.NaN),
        Durations.toMillis(call.phase(Phase.CLIENT).orElse(Duration.ZERO)));
  }

  String target() {
    return model + " at " + endpoint;
  }

  boolean showsDecode() {
    return size().seen() > 0;
  }

  Size size() {
    return sample.size();
  }

  /** Its mean context while it is decoded. */
  double context() {
    return size().prompt() + size().generated() / 2.0;
  }

  double start() {
    return sample.when().start();
  }

  double end() {
    return sample.when().end();
  }

  double atServer() {
    return end() - start();
  }
}
