package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.WireFormats.asksForReasoning;
import static io.llmlatency.internal.formats.WireFormats.mayBePrompt;
import static java.time.temporal.ChronoUnit.MILLIS;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Output;
import io.llmlatency.call.ServerTimings;
import io.llmlatency.call.Usage;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Amazon Bedrock's InvokeModel, where each family of models speaks a format of its own. */
final class BedrockInvoke implements WireFormat {
  private static final ModelPath PATH = ModelPath.bedrock("invoke|invoke-with-response-stream");
  private static final Pattern OTHER_KIND_OF_MODEL =
      Pattern.compile("embed|rerank|image|canvas|stability");

  @Override
  public boolean matches(String path) {
    return PATH.matches(path);
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    String model = PATH.model(path);
    Json config = body.get("inferenceConfig").or(body.get("textGenerationConfig")).or(body);
    Json cap =
        config
            .get("max_tokens")
            .or(config.get("max_completion_tokens"))
            .or(config.get("max_tokens_to_sample"))
            .or(config.get("max_new_tokens"))
            .or(config.get("max_gen_len"))
            .or(config.get("maxTokens"))
            .or(config.get("maxTokenCount"));
    boolean completes = body.get("prompt").or(body.get("inputText")).isPresent();
    request
        .provider("aws.bedrock")
        .operation(completes ? "text_completion" : "chat")
        .model(model)
        .streamed(path.endsWith("-stream"))
        .maxTokens(cap.count())
        .asksForReasoning(asksForReasoning(body.get("thinking").get("type")));
    return model == null || mayBeLanguageModel(model, body);
  }

  /** The same route serves embeddings and images. An ARN may not show the kind of model. */
  private static boolean mayBeLanguageModel(String model, Json body) {
    boolean hasPrompt =
        mayBePrompt(body) || body.get("message").or(body.get("textGenerationConfig")).isPresent();
    return !OTHER_KIND_OF_MODEL.matcher(model).find() && (hasPrompt || !model.startsWith("arn:"));
  }

  /** An answer that is not streamed has its token counts in the headers, whatever the model. */
  @Override
  public void readHeaders(Function<String, @Nullable String> headers, ReplySink reply) {
    Function<String, @Nullable Long> count =
        kind ->
            HeaderTimings.number(headers.apply("x-amzn-bedrock-" + kind + "-token-count")).count();
    reply.usageWithCacheApart(
        Usage.builder()
            .inputTokens(count.apply("input"))
            .cachedTokens(count.apply("cache-read-input"))
            .cacheWriteTokens(count.apply("cache-write-input"))
            .outputTokens(count.apply("output"))
            .build());
    String latency = headers.apply("x-amzn-bedrock-performanceconfig-latency");
    reply.serviceTier(
        "optimized".equals(latency) ? latency : headers.apply("x-amzn-bedrock-service-tier"));
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    if (event.get("choices").isPresent()) {
      OpenAiChat.read(event, reply);
    } else {
      Anthropic.read(event, reply);
      readNova(event, reply);
      readCompletion(event, reply);
    }
    if ("INTERVENED".equals(event.get("amazon-bedrock-guardrailAction").text())) {
      reply.finishReason("guardrail_intervened");
    }
    Json metrics = event.get("amazon-bedrock-invocationMetrics");
    if (metrics.isPresent()) {
      BedrockConverse.readUsage(metrics, reply);
      reply.timings(
          ServerTimings.builder().total(metrics.get("invocationLatency").duration(MILLIS)).build());
      reply.done();
    }
  }

  /** Nova sends the events of Converse, each under its name. */
  private static void readNova(Json event, ReplySink reply) {
    Json named =
        event
            .get("contentBlockDelta")
            .or(event.get("contentBlockStart"))
            .or(event.get("messageStop"))
            .or(event.get("metadata"));
    if (named.isPresent() || event.get("output").isPresent()) {
      BedrockConverse.read(named.or(event), reply);
    }
  }

  /**
   * Titan, Llama, Mistral, Cohere and early Claude: events with text, and a finish reason in the
   * last.
   */
  private static void readCompletion(Json event, ReplySink reply) {
    Json text =
        event
            .get("outputText")
            .or(event.get("generation"))
            .or(event.get("completion"))
            .or(event.get("text"));
    reply.output(text, Output.ANSWER);
    Json reason =
        event.get("completionReason").or(event.get("stop_reason")).or(event.get("finish_reason"));
    reply.finishReason(reason.text());
    Json several = event.get("outputs").or(event.get("generations")).or(event.get("results"));
    for (Json completion : several.elements()) {
      readCompletion(completion, reply);
    }
  }
}
