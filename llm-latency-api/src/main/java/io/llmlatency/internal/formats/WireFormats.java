package io.llmlatency.internal.formats;

import io.llmlatency.call.Flag;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.List;
import java.util.Objects;

/** The list of built-in formats, and what they share. */
public final class WireFormats {
  private WireFormats() {}

  /** Returns them in the order in which they are tried. */
  public static List<WireFormat> builtIn() {
    return List.of(
        new OpenAiChat(),
        new OpenAiResponses(),
        new Anthropic(),
        new Gemini(),
        new GeminiInteractions(),
        new BedrockConverse(),
        new BedrockInvoke(),
        new Cohere(),
        new DashScope(),
        new Ollama(),
        new LlamaCpp());
  }

  /** Paths such as {@code /v1/chat} are common: a readable body must also look like a prompt. */
  static boolean mayBePrompt(Json body) {
    return !body.isPresent()
        || body.get("model").or(body.get("messages")).or(body.get("prompt")).isPresent();
  }

  /** Reads a setting such as {@code "high"}, which asks for reasoning unless it turns it off. */
  static boolean asksForReasoning(Json setting) {
    String level = setting.text();
    return level == null
        ? setting.isTrue()
        : !level.equalsIgnoreCase("none") && !level.equalsIgnoreCase("disabled");
  }

  /** Returns the event's type, or an empty string, for a switch. */
  static String typeOf(Json event) {
    return Objects.requireNonNullElse(event.get("type").text(), "");
  }

  /** Flags the call if any of these shows that the server searched or ran a tool. */
  static void flagServerWorkIfAny(ReplySink reply, Json... signs) {
    for (Json sign : signs) {
      if (sign.hasContent() && !Objects.equals(sign.count(), 0L)) {
        reply.flag(Flag.SERVER_WORK);
      }
    }
  }

  /** Reads the counts of the server's own tools, as Anthropic, OpenRouter and others spell them. */
  static void readToolCounts(Json usage, ReplySink reply) {
    for (Json member : usage.members()) {
      switch (member.name()) {
        case "server_tool_use", "server_tool_use_details" -> readToolCounts(member, reply);
        case "web_search_requests",
            "web_fetch_requests",
            "tool_calls_executed",
            "num_server_side_tools_used",
            "num_sources_used",
            "num_search_queries" ->
            flagServerWorkIfAny(reply, member);
        default -> {}
      }
    }
  }

  /** Flags a call that generates several answers at once, which an index above zero shows. */
  static void readChoiceIndex(Json index, ReplySink reply) {
    if (Objects.requireNonNullElse(index.count(), 0L) > 0) {
      reply.flag(Flag.MULTIPLE_CHOICES);
    }
  }
}
