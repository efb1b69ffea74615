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

  /** The order of an event's members must not matter, so those that depend on others come last. */
  static void read(Json event, ReplySink reply) {
    String model = null;
    Json usage = event.get("usage");
    for (Json member : event.members()) {
      switch (member.name()) {
        case "id" -> reply.id(member.text());
        case "model" -> model = member.text();
        case "service_tier" -> reply.serviceTier(member.text());
        case "provider" -> reply.upstream(member.text());
        case "error" -> failIfAny(member, reply);
        case "base_resp" -> Errors.failIfStatus(member, reply);
        case "x_groq" -> {
          failIfAny(member.get("error"), reply);
          usage = usage.or(member.get("usage"));
        }
        // Perplexity, Z.ai, and Gemini through LiteLLM.
        case "search_results", "citations", "web_search", "vertex_ai_grounding_metadata" ->
            flagServerWorkIfAny(reply, member);
        default -> {}
      }
      ChatTimings.readMember(member, reply);
    }
    reply.model(model);
    Json choices = event.get("choices");
    if (!choices.hasContent()) {
      Errors.failIfCodeAndMessage(event, reply);
    }
    for (Json choice : choices.elements()) {
      readChoice(choice, reply);
    }
    OpenAiUsage.read(usage, reply);
    if (usage.isPresent() && model != null && model.contains("gemini")) {
      OpenAiUsage.readGeminiReasoning(usage, reply);
    }
  }

  static void readChoice(Json choice, ReplySink reply) {
    reply.output(choice.get("text"), Output.ANSWER);
    readDelta(choice.get("delta").or(choice.get("message")), reply);
    readChoiceIndex(choice.get("index"), reply);
    OpenAiUsage.read(choice.get("usage"), reply);
    failIfAny(choice.get("error"), reply);
    reply.finishReason(choice.get("finish_reason").text());
  }

  private static void readDelta(Json delta, ReplySink reply) {
    for (Json member : delta.members()) {
      switch (member.name()) {
        case "content" -> readContent(member, reply);
        case "refusal", "images" -> reply.output(member, Output.ANSWER);
        case "audio" -> {
          reply.output(member.get("data"), Output.ANSWER);
          reply.output(member.get("transcript"), Output.ANSWER);
        }
        case "function_call" -> readTool(member, reply);
        case "tool_calls" ->
            member
                .elements()
                .forEach(call -> readTool(call.get("function").or(call.get("custom")), reply));
        case "reasoning", "reasoning_content", "reasoning_details" -> readReasoning(delta, reply);
        // Groq's own tools, Azure's data sources, and the search models of OpenAI and OpenRouter.
        case "executed_tools" -> flagServerWorkIfAny(reply, member);
        case "context" -> flagServerWorkIfAny(reply, member.get("citations"));
        case "annotations" ->
            member.elements().forEach(each -> flagServerWorkIfAny(reply, each.get("url_citation")));
        default -> {}
      }
    }
  }

  private static void readContent(Json content, ReplySink reply) {
    if (content.hasText()) {
      reply.output(content, Output.ANSWER);
    }
    for (Json part : content.elements()) {
      reply.output(part.get("text"), Output.ANSWER);
      // Mistral nests reasoning in a part of the content as "thinking", Databricks as "summary".
      for (Json thought : part.get("thinking").or(part.get("summary")).elements()) {
        reply.output(thought.get("text"), Output.REASONING);
      }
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
  }
}
