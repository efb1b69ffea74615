package io.llmlatency.internal.formats;

import io.llmlatency.call.Flag;
import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import io.llmlatency.wire.WireFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The list of built-in formats, and what they share. */
public final class WireFormats {
  private static final List<String> ONLY_FOR_MODELS =
      List.of("/chat/completions", "enerateContent", "/converse", "/converse-stream");

  private static final Set<String> STANDARD_PATHS =
      Set.of(
          "/v1/completions",
          "/v1/responses",
          "/v1/messages",
          "/v1beta/interactions",
          "/v1/chat",
          "/v2/chat",
          "/api/chat",
          "/api/generate",
          "/completion",
          "/infill");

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

  /** Whether a path that a format matches is unlike any other service's. */
  public static boolean isOnlyForModels(String path) {
    for (String ending : ONLY_FOR_MODELS) {
      if (path.endsWith(ending)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a path is the one that an API's own server has, with nothing before it. */
  public static boolean isStandard(String path) {
    return STANDARD_PATHS.contains(path);
  }

  /** Whether a body has a prompt, or asks for a stream or a number of tokens. */
  public static boolean asksForText(Json body) {
    return body.get("messages").or(body.get("prompt")).or(body.get("input")).isPresent()
        || body.get("stream").isTrue()
        || body.get("max_tokens").isPresent();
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
