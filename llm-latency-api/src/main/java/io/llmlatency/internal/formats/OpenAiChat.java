package io.llmlatency.internal.formats;

import static io.llmlatency.internal.formats.Errors.failIfAny;
import static io.llmlatency.internal.formats.WireFormats.asksForReasoning;
import static io.llmlatency.internal.formats.WireFormats.flagServerWorkIfAny;
import static io.llmlatency.internal.formats.WireFormats.mayBePrompt;
import static io.llmlatency.internal.formats.WireFormats.readChoiceIndex;

import io.llmlatency.call.CallRequest;
import io.llmlatency.call.Output;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;

/** OpenAI's Chat Completions and legacy Completions, from OpenAI and compatible servers. */
final class OpenAiChat implements WireFormat {
  private static final ModelPath AZURE = ModelPath.azure();
  private static final ModelPath MISTRAL_ON_VERTEX =
      ModelPath.google("/publishers/mistralai/models", "rawPredict|streamRawPredict");

  @Override
  public boolean matches(String path) {
    return path.endsWith("/completions") || MISTRAL_ON_VERTEX.matches(path);
  }

  @Override
  public boolean readRequest(String path, Json body, CallRequest.Builder request) {
    String deployment = AZURE.model(path);
    boolean chat = path.endsWith("/chat/completions") || body.get("messages").isPresent();
    Json reasoning = body.get("reasoning");
    request
        .provider(deployment != null ? "azure.ai.openai" : "openai")
        .operation(chat ? "chat" : "text_completion")
        .model(deployment != null ? deployment : body.get("model").text())
        .streamed(body.get("stream").isTrue())
        .maxTokens(body.get("max_completion_tokens").or(body.get("max_tokens")).count())
        .asksForReasoning(
            asksForReasoning(body.get("reasoning_effort"))
                || asksForReasoning(reasoning.get("effort").or(reasoning.get("enabled")))
                || asksForReasoning(body.get("thinking").get("type")));
    return mayBePrompt(body);
  }

  @Override
  public void readEvent(Json event, ReplySink reply) {
    if (event.get("stop").isPresent() && !event.get("choices").isPresent()) {
      LlamaCpp.read(event, reply); // It answers /completions in its own format.
    } else {
      read(event, reply);
    }
  }

  static void read(Json event, ReplySink reply) {
    reply.id(event.get("id").text());
    String model = event.get("model").text();
    reply.model(model);
    reply.serviceTier(event.get("service_tier").text());
    reply.upstream(event.get("provider").text());
    Json groq = event.get("x_groq");
    failIfAny(event.get("error").or(groq.get("error")), reply);
    Errors.failIfStatus(event, reply);
    if (!event.get("choices").hasContent()) {
      Errors.failIfCodeAndMessage(event, reply);
    }
    for (Json choice : event.get("choices").elements()) {
      readChoice(choice, reply);
    }
    ChatTimings.read(event, reply);
    Json usage = event.get("usage").or(groq.get("usage"));
    OpenAiUsage.read(usage, reply);
    if (usage.isPresent() && model != null && model.contains("gemini")) {
      OpenAiUsage.readGeminiReasoning(usage, reply);
    }
    // Perplexity, Z.ai, and Gemini through LiteLLM.
    flagServerWorkIfAny(
        reply,
        event.get("search_results"),
        event.get("citations"),
        event.get("web_search"),
        event.get("vertex_ai_grounding_metadata"));
  }

  static void readChoice(Json choice, ReplySink reply) {
    reply.output(choice.get("text"), Output.ANSWER);
    Json delta = choice.get("delta").or(choice.get("message"));
    readAnswer(delta, reply);
    readReasoning(delta, reply);
    readSearches(delta, reply);
    readChoiceIndex(choice.get("index"), reply);
    OpenAiUsage.read(choice.get("usage"), reply);
    failIfAny(choice.get("error"), reply);
    reply.finishReason(choice.get("finish_reason").text());
  }

  /** Groq's own tools, Azure's data sources, and the search models of OpenAI and OpenRouter. */
  private static void readSearches(Json delta, ReplySink reply) {
    flagServerWorkIfAny(reply, delta.get("executed_tools"), delta.get("context").get("citations"));
    for (Json annotation : delta.get("annotations").elements()) {
      flagServerWorkIfAny(reply, annotation.get("url_citation"));
    }
  }

  private static void readAnswer(Json delta, ReplySink reply) {
    Json content = delta.get("content");
    if (content.hasText()) {
      reply.output(content, Output.ANSWER);
    }
    for (Json part : content.elements()) {
      reply.output(part.get("text"), Output.ANSWER);
    }
    reply.output(delta.get("refusal"), Output.ANSWER);
    reply.output(delta.get("images"), Output.ANSWER);
    reply.output(delta.get("audio").get("data"), Output.ANSWER);
    reply.output(delta.get("audio").get("transcript"), Output.ANSWER);
    readTool(delta.get("function_call"), reply);
    for (Json call : delta.get("tool_calls").elements()) {
      readTool(call.get("function").or(call.get("custom")), reply);
    }
  }

  private static void readTool(Json tool, ReplySink reply) {
    reply.output(tool.get("name"), Output.ANSWER);
    reply.output(tool.get("arguments").or(tool.get("input")), Output.ANSWER);
  }

  private static void readReasoning(Json delta, ReplySink reply) {
    Output kind = Output.REASONING;
    for (Json detail : delta.get("reasoning_details").elements()) {
      if (detail.get("summary").hasText()) {
        kind = Output.REASONING_SUMMARY; // OpenRouter repeats the summary as plain reasoning.
      }
      reply.output(detail.get("text").or(detail.get("summary")), kind);
    }
    reply.output(delta.get("reasoning"), kind);
    reply.output(delta.get("reasoning_content"), kind);
    // Mistral nests reasoning in a part of the content as "thinking", Databricks as "summary".
    for (Json part : delta.get("content").elements()) {
      for (Json thought : part.get("thinking").or(part.get("summary")).elements()) {
        reply.output(thought.get("text"), kind);
      }
    }
  }
}
