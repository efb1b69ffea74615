package io.llmlatency.boot;

import static java.util.Collections.newSetFromMap;
import static java.util.Collections.synchronizedSet;

import io.llmlatency.LlmLatency;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.advisor.ChatModelStreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Puts a scenario in a request's options. Spring AI 2 streams from OpenAI and Anthropic on other
 * threads and without Reactor's context, so only a header gets through. It is set only for the
 * models whose client strips it again.
 */
final class SdkScenarioHeader {
  private static final boolean OPENAI_SDK = isPresent(SdkHooks.OPENAI_CUSTOMIZER);
  private static final boolean ANTHROPIC_SDK = isPresent(SdkHooks.ANTHROPIC_CUSTOMIZER);

  /** Static, since an advisor is no bean and knows no application context. */
  private static final Set<ChatModel> MEASURED =
      synchronizedSet(newSetFromMap(new WeakHashMap<>()));

  private SdkScenarioHeader() {}

  static void allowFor(ChatModel measured) {
    MEASURED.add(measured);
  }

  static ChatClientRequest addTo(
      ChatClientRequest request, StreamAdvisorChain chain, String scenario) {
    if (MEASURED.isEmpty() || !modelOf(chain).map(SdkScenarioHeader::isMeasured).orElse(false)) {
      return request;
    }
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

  private static Optional<ChatModel> modelOf(StreamAdvisorChain chain) {
    return chain.getStreamAdvisors().stream()
        .filter(ChatModelStreamAdvisor.class::isInstance)
        .findFirst()
        .flatMap(
            last ->
                ModelField.FOUND.map(field -> (ChatModel) ReflectionUtils.getField(field, last)));
  }

  /** A model that wraps a measured one is known by passing on that one's options. */
  @SuppressWarnings("ReferenceEquality") // Equal options say nothing of the client.
  private static boolean isMeasured(ChatModel model) {
    return List.copyOf(MEASURED).stream()
        .anyMatch(
            measured ->
                measured.getClass() == model.getClass()
                    ? measured == model
                    : measured.getOptions() == model.getOptions());
  }

  private static Map<String, String> with(@Nullable Map<String, String> headers, String scenario) {
    Map<String, String> all = headers == null ? new HashMap<>() : new HashMap<>(headers);
    all.put(LlmLatency.SCENARIO_HEADER, scenario);
    return all;
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, SdkScenarioHeader.class.getClassLoader());
  }

  /** Sought on first use, so that an application without these models gets no warning. */
  private static final class ModelField {
    static final Optional<Field> FOUND =
        PrivateFields.find(
            ChatModelStreamAdvisor.class,
            "chatModel",
            ChatModel.class,
            "streams from OpenAI and Anthropic get no scenario");
  }
}
