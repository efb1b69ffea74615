package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.util.ClassUtils;

/**
 * Puts a scenario in a request's options. Spring AI 2 streams from OpenAI and Anthropic on other
 * threads and without Reactor's context, so only a header gets through.
 */
final class SdkScenarioHeader {
  private static final boolean OPENAI_SDK = isPresent(SdkHooks.OPENAI_CUSTOMIZER);
  private static final boolean ANTHROPIC_SDK = isPresent(SdkHooks.ANTHROPIC_CUSTOMIZER);

  private SdkScenarioHeader() {}

  static ChatClientRequest addTo(ChatClientRequest request, String scenario) {
    ChatOptions options = request.prompt().getOptions();
    ChatOptions named;
    if (OPENAI_SDK && options instanceof OpenAiChatOptions openAi) {
      named = openAi.mutate().customHeaders(with(openAi.getCustomHeaders(), scenario)).build();
    } else if (ANTHROPIC_SDK && options instanceof AnthropicChatOptions anthropic) {
      named = anthropic.mutate().httpHeaders(with(anthropic.getHttpHeaders(), scenario)).build();
    } else {
      return request;
    }
    return request.mutate().prompt(request.prompt().mutate().chatOptions(named).build()).build();
  }

  private static Map<String, String> with(@Nullable Map<String, String> headers, String scenario) {
    Map<String, String> all = headers == null ? new HashMap<>() : new HashMap<>(headers);
    all.put(LlmLatency.SCENARIO_HEADER, scenario);
    return all;
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, SdkScenarioHeader.class.getClassLoader());
  }
}
