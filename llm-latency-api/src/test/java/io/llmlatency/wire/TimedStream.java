package io.llmlatency.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Phase;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.log.CallLogFormat;
import io.llmlatency.log.CallLogReader;
import io.llmlatency.testing.Rig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * A stream from a model that takes 100 ms for any prompt and 10 ms for a token, with each event at
 * a moment that the test names. Every call must also replay from its line in the log.
 */
final class TimedStream {
  static final int PACE = 10;

  private final Sample sample;
  private final Playback playback;
  private double now;

  TimedStream(Sample sample, String... headers) {
    this.sample = sample;
    this.playback = new Playback(rig(), sample.path, Playback.STREAMED, sample.framing, headers);
  }

  static Rig rig() {
    return new Rig(
        LlmLatency.builder().floor(FloorKey.of("llm.test:443", "m"), Floor.of(ofMillis(100))));
  }

  /** Delivers events together. */
  TimedStream at(double millis, String... events) {
    playback.exchange.awaitingBody();
    now = millis;
    playback.rig.clock.at(now);
    for (String event : events) {
      playback.bytes(sample.framing.frame(Playback.json(event)));
    }
    return this;
  }

  /** Delivers events together with the ones before. */
  TimedStream and(String... events) {
    return at(now, events);
  }

  /** Delivers one-token chunks at the model's pace. */
  TimedStream words(double firstMillis, int count) {
    for (int i = 0; i < count; i++) {
      at(firstMillis + i * PACE, sample.chunk(" word", i));
    }
    return this;
  }

  CallRecord end() {
    playback.exchange.bodyEnded();
    CallRecord call = playback.rig.onlyCall();
    assertThat(line(rig().latency.replay(read(line(call))))).isEqualTo(line(call));
    return call;
  }

  /** The phases that took any time, as in {@code "queue 20, decode 300"}. */
  static String phases(CallRecord call) {
    return call.phases().keySet().stream()
        .filter(phase -> millis(call, phase) > 0)
        .map(phase -> phase.name().toLowerCase(Locale.ROOT) + " " + millis(call, phase))
        .collect(Collectors.joining(", "));
  }

  static long millis(CallRecord call, Phase phase) {
    return Math.round(call.phase(phase).orElse(Duration.ZERO).toNanos() / 1e6);
  }

  private static String line(CallRecord call) {
    return new String(CallLogFormat.line(call), UTF_8);
  }

  private static Evidence read(String line) {
    try {
      Path file = Files.writeString(Files.createTempFile("call", ".jsonl"), line);
      try (CallLogReader log = CallLogReader.open(file, warning -> {})) {
        return log.next().orElseThrow();
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
