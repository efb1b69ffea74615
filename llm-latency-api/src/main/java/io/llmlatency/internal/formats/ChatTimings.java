package io.llmlatency.internal.formats;

import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Objects.requireNonNullElse;

import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Usage;
import io.llmlatency.internal.Durations;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import java.time.Duration;
import java.util.function.Function;

/** The timings that servers add to OpenAI's formats, each in a field of its own. */
final class ChatTimings {
  private ChatTimings() {}

  static void read(Json event, ReplySink reply) {
    for (Json member : event.members()) {
      readMember(member, reply);
    }
  }

  /** Reads one member of an event, if it is a server's timings. */
  static void readMember(Json member, ReplySink reply) {
    switch (member.name()) {
      case "timings" -> readLlamaCpp(member, reply);
      case "metrics" -> readVllm(member, reply);
      case "x_groq" -> readGroq(member.get("usage"), reply);
      case "usage" -> readGroq(member, reply);
      case "time_info" -> readCerebras(member, reply);
      case "perf_metrics" -> reply.timings(fireworks(member::get));
      case "Server-Timing" -> reply.timings(HeaderTimings.tensorRt(member.text()).build());
      default -> {}
    }
  }

  private static void readLlamaCpp(Json timings, ReplySink reply) {
    reply.timings(
        ServerTimings.builder()
            .prefill(timings.get("prompt_ms").duration(MILLIS))
            .decode(timings.get("predicted_ms").duration(MILLIS))
            .build());
    Long processed = timings.get("prompt_n").count();
    Long cached = timings.get("cache_n").count();
    reply.usage(
        Usage.builder()
            .inputTokens(processed == null ? null : processed + requireNonNullElse(cached, 0L))
            .cachedTokens(cached)
            .outputTokens(timings.get("predicted_n").count())
            .build());
  }

  private static void readVllm(Json metrics, ReplySink reply) {
    reply.timings(
        ServerTimings.builder()
            .queue(metrics.get("queue_time_ms").duration(MILLIS))
            // Despite its name, this starts when the request leaves the queue.
            .prefill(metrics.get("time_to_first_token_ms").duration(MILLIS))
            .decode(metrics.get("generation_time_ms").duration(MILLIS))
            .build());
  }

  /** Groq's total leaves the queue out, so it is not a total in this library's sense. */
  private static void readGroq(Json usage, ReplySink reply) {
    if (usage.get("queue_time").or(usage.get("prompt_time")).isPresent()) {
      reply.timings(phasesInSeconds(usage).build());
    }
  }

  private static void readCerebras(Json timeInfo, ReplySink reply) {
    reply.timings(
        phasesInSeconds(timeInfo).total(timeInfo.get("total_time").duration(SECONDS)).build());
  }

  /** Only dedicated deployments report more than the time to the first token and the total. */
  static ServerTimings fireworks(Function<String, Json> metrics) {
    Duration total = metrics.apply("server-processing-time").duration(SECONDS);
    Duration firstToken = metrics.apply("server-time-to-first-token").duration(SECONDS);
    Duration decode = metrics.apply("generation-duration").duration(SECONDS);
    if (decode == null && total != null && firstToken != null) {
      decode = Durations.excess(total, firstToken);
    }
    return ServerTimings.builder()
        .queue(metrics.apply("prefill-queue-duration").duration(SECONDS))
        .prefill(metrics.apply("prefill-duration").duration(SECONDS))
        .decode(decode)
        .total(total)
        .build();
  }

  private static ServerTimings.Builder phasesInSeconds(Json times) {
    return ServerTimings.builder()
        .queue(times.get("queue_time").duration(SECONDS))
        .prefill(times.get("prompt_time").duration(SECONDS))
        .decode(times.get("completion_time").duration(SECONDS));
  }
}
