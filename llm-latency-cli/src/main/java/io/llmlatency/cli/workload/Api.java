package io.llmlatency.cli.workload;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** The APIs for which a probe can write its own requests. */
public enum Api {
  OPENAI,
  RESPONSES,
  COMPLETIONS,
  ANTHROPIC,
  GEMINI,
  OLLAMA;

  private static final int OLLAMA_PORT = 11434;

  /** OpenAI refuses a lower {@code max_output_tokens}. */
  private static final int MIN_RESPONSES_CAP = 16;

  /** What a generated request asks, in any API. */
  record Question(
      String model, String sharedText, String ownText, int maxTokens, boolean streamed) {
    String prompt() {
      return sharedText + ownText;
    }
  }

  /** Returns the API that a URL points to. Most servers speak OpenAI's. */
  public static Api of(HttpUrl url) {
    String path = url.encodedPath().replaceAll("/+$", "");
    if (path.endsWith("/responses")) {
      return RESPONSES;
    } else if (path.endsWith("/completions")) {
      return path.endsWith("/chat/completions") ? OPENAI : COMPLETIONS;
    } else if (path.endsWith("/messages")) {
      return ANTHROPIC;
    } else if (path.endsWith("enerateContent")) {
      return GEMINI;
    } else if (path.contains("/openai")) {
      return OPENAI;
    } else if (url.host().equals("api.anthropic.com")) {
      return ANTHROPIC;
    } else if (url.host().equals("generativelanguage.googleapis.com")) {
      return GEMINI;
    }
    // Ollama reports its timings only in its own API.
    boolean ollama =
        path.endsWith("/api/chat") || (url.port() == OLLAMA_PORT && !path.endsWith("/v1"));
    return ollama ? OLLAMA : OPENAI;
  }

  /** Returns the headers that this API needs, with the key if there is one. */
  Map<String, String> headers(@Nullable String key) {
    Map<String, String> headers = new HashMap<>();
    if (this == ANTHROPIC) {
      headers.put("anthropic-version", "2023-06-01");
    }
    if (key != null) {
      switch (this) {
        case ANTHROPIC -> headers.put("x-api-key", key);
        case GEMINI -> headers.put("x-goog-api-key", key);
        default -> headers.put("Authorization", "Bearer " + key);
      }
    }
    return headers;
  }

  HttpUrl url(BaseUrl base, Question question) {
    return switch (this) {
      case OPENAI -> base.at(base.openAiRoot() + "/chat/completions");
      case RESPONSES -> base.at(base.openAiRoot() + "/responses");
      case COMPLETIONS -> base.at(base.openAiRoot() + "/completions");
      case ANTHROPIC ->
          base.path().endsWith("/messages") ? base.at(base.path()) : base.plus("/v1/messages");
      case GEMINI -> geminiUrl(base, question);
      case OLLAMA ->
          base.at(base.unversionedPath().replaceFirst("/api(/chat)?$", "") + "/api/chat");
    };
  }

  ObjectNode body(BaseUrl base, Question question) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    if (this != GEMINI) {
      body.put("model", question.model()).put("stream", question.streamed());
    }
    int cap = question.maxTokens();
    boolean mistral = base.isMistral(question.model());
    switch (this) {
      case OPENAI -> {
        userTurn(body, "messages").put("content", question.prompt());
        // OpenAI's reasoning models refuse the old name, and many other servers ignore the new one.
        body.put(base.isHostedOpenAi() && !mistral ? "max_completion_tokens" : "max_tokens", cap);
      }
      case RESPONSES -> {
        body.put("input", question.prompt());
        body.put("max_output_tokens", Math.max(cap, base.isHostedOpenAi() ? MIN_RESPONSES_CAP : 1));
      }
      case COMPLETIONS -> body.put("prompt", question.prompt()).put("max_tokens", cap);
      case ANTHROPIC -> {
        putCacheable(userTurn(body, "messages"), question);
        body.put("max_tokens", cap);
      }
      case GEMINI -> {
        userTurn(body, "contents").putArray("parts").addObject().put("text", question.prompt());
        body.putObject("generationConfig").put("maxOutputTokens", cap);
      }
      case OLLAMA -> {
        userTurn(body, "messages").put("content", question.prompt());
        body.putObject("options").put("num_predict", cap);
      }
    }
    if (question.streamed() && !mistral && (this == OPENAI || this == COMPLETIONS)) {
      body.putObject("stream_options").put("include_usage", true);
    }
    return body;
  }

  private static HttpUrl geminiUrl(BaseUrl base, Question question) {
    String path = base.path().replaceFirst("/models(/[^/]*)?$", "");
    String version = path.matches(".*/v\\d\\w*(/.*)?") ? "" : "/v1beta";
    String method = question.streamed() ? ":streamGenerateContent" : ":generateContent";
    HttpUrl.Builder url = base.at(path + version + "/models").newBuilder();
    url.addPathSegment(question.model().replaceFirst("^models/", "") + method);
    return (question.streamed() ? url.setQueryParameter("alt", "sse") : url).build();
  }

  private static ObjectNode userTurn(ObjectNode body, String field) {
    return body.putArray(field).addObject().put("role", "user");
  }

  /** Anthropic caches only what it is asked to. */
  private static void putCacheable(ObjectNode turn, Question question) {
    if (question.sharedText().isEmpty()) {
      turn.put("content", question.prompt());
      return;
    }
    ArrayNode blocks = turn.putArray("content");
    ObjectNode shared = blocks.addObject().put("type", "text").put("text", question.sharedText());
    shared.putObject("cache_control").put("type", "ephemeral");
    blocks.addObject().put("type", "text").put("text", question.ownText());
  }
}
