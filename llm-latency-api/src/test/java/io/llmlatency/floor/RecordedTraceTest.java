package io.llmlatency.floor;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.Reply;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Timeline;
import io.llmlatency.internal.Durations;
import io.llmlatency.log.CallLogFormat;
import io.llmlatency.log.CallLogReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Traffic against real servers, replayed without their timings and judged by them. */
class RecordedTraceTest {
  private static final int LEARNING_CALLS = 30;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "llamacpp-1-slot-busy-start",
        "llamacpp-2-slots-steady",
        "llamacpp-4-slots-peaks",
        "llamacpp-4-slots-6-clients",
        "ollama-1-slot-hidden-cache",
        "ollama-1-slot-3-clients"
      })
  void estimatesAgreeWithTheServersOwnTimings(String trace) throws IOException {
    Score score = estimate(trace, true).after(LEARNING_CALLS);
    Score whole = estimate(trace, false).after(LEARNING_CALLS);

    System.out.printf(
        Locale.ROOT,
        "%s: %.1f%% misattributed, %.1f%% right; whole: %.1f%% misattributed%n",
        trace,
        100 * score.misattributed(),
        100 * score.right(),
        100 * whole.misattributedOfCall());
    assertThat(score.misattributed()).isLessThan(0.1);
    assertThat(score.right()).isGreaterThan(0.9);
    assertThat(whole.misattributedOfCall()).isLessThan(0.2);
  }

  @Test
  void aLogOfEstimatesReplaysToTheSameFigures() throws IOException {
    List<CallRecord> live = estimate("ollama-1-slot-hidden-cache", true).records();
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    live.forEach(call -> log.writeBytes(CallLogFormat.line(call)));

    LlmLatency latency = LlmLatency.builder().build();
    assertThat(read(log.toByteArray()).stream().map(call -> latency.replay(call).phases()))
        .containsExactlyElementsOf(live.stream().map(CallRecord::phases).toList());
  }

  private Score estimate(String trace, boolean streamed) throws IOException {
    LlmLatency latency = LlmLatency.builder().build();
    Score score = new Score();
    try (InputStream in =
        new GZIPInputStream(getClass().getResourceAsStream("/traces/" + trace + ".jsonl.gz"))) {
      for (Evidence call : read(in.readAllBytes())) {
        Reply blind = call.reply().toBuilder().reported(ServerTimings.builder().build()).build();
        Timeline seen = call.timeline();
        Timeline whole = Timeline.builder().sent(seen.sent().orElseThrow()).end(seen.end()).build();
        CallRequest request = call.request().toBuilder().streamed(streamed).build();
        score.add(
            latency.replay(new Evidence(request, streamed ? seen : whole, blind, call.flags())),
            new Score.Truth(
                Durations.toMillis(call.reply().reported().prefill().orElseThrow()),
                Durations.toMillis(seen.end().minus(seen.firstToken().orElseThrow())),
                Double.NaN));
      }
    }
    return score;
  }

  private List<Evidence> read(byte[] log) throws IOException {
    List<Evidence> calls = new ArrayList<>();
    Path file = Files.write(folder.resolve("calls.jsonl"), log);
    try (CallLogReader reader = CallLogReader.open(file, Assertions::fail)) {
      for (var call = reader.next(); call.isPresent(); call = reader.next()) {
        calls.add(call.get());
      }
    }
    return calls;
  }
}
