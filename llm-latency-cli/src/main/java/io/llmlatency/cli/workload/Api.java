package io.llmlatency.cli.workload;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** The APIs for which a probe can write its own requests. */
public enum Api {
  OPENAI {
    @Override
    HttpUrl url(BaseUrl base, Question question) {
      return base.at(base.openAiRoot() + "/chat/completions");
    }

    @Override
    ObjectNode body(BaseUrl base, Question question) {
      // OpenAI's reasoning models refuse the old name, and many other servers ignore the new one.
      String cap = base.isHostedOpenAi() ? "max_completion_tokens" : "max_tokens";
      return withUsage(chat(question).put(cap, question.maxTokens()), question);
    }
  },

  RESPONSES {
    @Override
    HttpUrl url(BaseUrl base, Question question) {
      return base.at(base.openAiRoot() + "/responses");
    }

    @Override
    ObjectNode body(BaseUrl base, Question question) {
      int lowestCap = base.isHostedOpenAi() ? MIN_RESPONSES_CAP : 1;
      return withModel(question)
          .put("input", question.prompt())
          .put("max_output_tokens", Math.max(lowestCap, question.maxTokens()));
    }
  },

  COMPLETIONS {
    @Override
    HttpUrl url(BaseUrl base, Question question) {
      return base.at(base.openAiRoot() + "/completions");
    }

    @Override
    ObjectNode body(BaseUrl base, Question question) {
      ObjectNode body = withModel(question).put("prompt", question.prompt());
      return withUsage(body.put("max_tokens", question.maxTokens()), question);
    }
  },

  ANTHROPIC {
    @Override
    HttpUrl url(BaseUrl base, Question question) {
      return base.path().endsWith("/messages") ? base.at(base.path()) : base.plus("/v1/messages");
    }

    @Override
    ObjectNode body(BaseUrl base, Question question) {
      ObjectNode body = chat(question).put("max_tokens", question.maxTokens());
      if (!question.sharedText().isEmpty()) {
        // Anthropic caches only what it is asked to.
        ArrayNode blocks = body.withObject("/messages/0").putArray("content");
        ObjectNode shared =
            blocks.addObject().put("type", "text").put("text", question.sharedText());
        shared.putObject("cache_control").put("type", "ephemeral");
        blocks.addObject().put("type", "text").put("text", question.ownText());
      }
      return body;
    }
  },

  GEMINI {
    @Override
    HttpUrl url(BaseUrl base, Question question) {
      String path = base.path().replaceFirst("/models(/[^/]*)?$", "");
      String version = path.matches(".*/v\\d\\w*(/.*)?") ? "" : "/v1beta";
      String method = question.streamed() ? ":streamGenerateContent" : ":generateContent";
      HttpUrl.Builder url =
          base.at(path + version + "/models")
              .newBuilder()
              .addPathSegment(question.model().replaceFirst("^models/", "") + method);
      return (question.streamed() ? url.setQueryParameter("alt", "sse") : url).build();
    }

    @Override
    ObjectNode body(BaseUrl base, Question question) {
      ObjectNode body = JsonNodeFactory.instance.objectNode();
      ObjectNode turn = body.putArray("contents").addObject().put("role", "user");
      turn.putArray("parts").addObject().put("text", question.prompt());
      body.putObject("generationConfig").put("maxOutputTokens", question.maxTokens());
      return body;
    }
  },

  OLLAMA {
    @Override
    HttpUrl url(BaseUrl base, Question question) {
      return base.at(base.unversionedPath().replaceFirst("/api(/chat)?$", "") + "/api/chat");
    }

    @Override
    ObjectNode body(BaseUrl base, Question question) {
      ObjectNode body = chat(question);
      body.putObject("options").put("num_predict", question.maxTokens());
      return body;
    }
  };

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

  abstract HttpUrl url(BaseUrl base, Question question);

  abstract ObjectNode body(BaseUrl base, Question question);

  /** Returns the API that a URL points to. Most servers speak OpenAI's. */
  public static Api of(HttpUrl url) {
    String path = url.encodedPath().replaceAll("/+$", "");
    if (path.endsWith("/responses")) {
      return RESPONSES;
    } else if (path.endsWith("/completions")) {
      return path.endsWith("/chat/completions") ? OPENAI : COMPLETIONS;
    } else if (path.contains("/openai")) {
      return OPENAI;
    } else if (path.endsWith("/messages") || url.host().equals("api.anthropic.com")) {
      return ANTHROPIC;
    } else if (path.endsWith("enerateContent")
        || url.host().equals("generativelanguage.googleapis.com")) {
      return GEMINI;
    }
    // Ollama reports its timings only in its own API.
    boolean ollama =
        path.endsWith("/api/chat") || (url.port() == OLLAMA_PORT && !path.endsWith("/v1"));
    return ollama ? OLLAMA : OPENAI;
  }

  /** Returns the headers that this API needs, with the key if there is one. */
  public Headers headers(@Nullable String key) {
    Headers.Builder headers = new Headers.Builder();
    if (this == ANTHROPIC) {
      headers.add("anthropic-version", "2023-06-01");
    }
    if (key != null) {
      switch (this) {
        case ANTHROPIC -> headers.add("x-api-key", key);
        case GEMINI -> headers.add("x-goog-api-key", key);
        case OPENAI, RESPONSES, COMPLETIONS, OLLAMA ->
            headers.add("Authorization", "Bearer " + key);
      }
    }
    return headers.build();
  }

  private static ObjectNode chat(Question question) {
    ObjectNode body = withModel(question);
    body.putArray("messages").addObject().put("role", "user").put("content", question.prompt());
    return body;
  }

  private static ObjectNode withModel(Question question) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    return body.put("model", question.model()).put("stream", question.streamed());
  }

  private static ObjectNode withUsage(ObjectNode body, Question question) {
    if (question.streamed()) {
      body.putObject("stream_options").put("include_usage", true);
    }
    return body;
  }
}
