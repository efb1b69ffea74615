package io.llmlatency.boot;

import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_METHODS;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.util.ClassUtils;

/** Tells a native image what the starter, and the modules that it brings, reach by reflection. */
final class NativeHints implements RuntimeHintsRegistrar {
  /** What {@link Proxies} stands in for. */
  private static final List<String> PROXIED =
      List.of(
          "org.springframework.web.client.RestClient$Builder",
          "org.springframework.web.reactive.function.client.WebClient$Builder",
          "com.openai.client.OpenAIClientAsync",
          "com.openai.services.async.ChatServiceAsync",
          "com.openai.services.async.chat.ChatCompletionServiceAsync");

  /** What {@link PrivateFields} finds, by owner. */
  private static final Map<String, String> FIELDS =
      Map.of(
          "org.springframework.web.client.DefaultRestClient",
          "clientRequestFactory",
          "org.springframework.ai.chat.client.advisor.ChatModelStreamAdvisor",
          "chatModel",
          "org.springframework.ai.openai.OpenAiChatModel",
          "openAiClientAsync",
          ReactorTurns.PROPAGATION_SUPPORT,
          "propagateContextToThreadLocals");

  /** Types whose public methods tell a library's version, and are called if they are there. */
  private static final List<String> SEARCHED =
      List.of(
          "okhttp3.Call",
          "okhttp3.EventListener",
          "io.opentelemetry.api.metrics.DoubleHistogramBuilder",
          "org.springframework.http.HttpRequest");

  /** Types that are only looked up by name. */
  private static final List<String> NAMED =
      List.of(
          "org.HdrHistogram.PackedHistogram",
          SdkHooks.OPENAI_CUSTOMIZER,
          SdkHooks.ANTHROPIC_CUSTOMIZER);

  @Override
  public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
    for (String type : PROXIED) {
      if (ClassUtils.isPresent(type, loader)) {
        hints.proxies().registerJdkProxy(TypeReference.of(type));
        hints.reflection().registerType(TypeReference.of(type), INVOKE_PUBLIC_METHODS);
      }
    }
    FIELDS.forEach(
        (owner, field) ->
            hints.reflection().registerTypeIfPresent(loader, owner, hint -> hint.withField(field)));
    SEARCHED.forEach(
        type -> hints.reflection().registerTypeIfPresent(loader, type, INVOKE_PUBLIC_METHODS));
    NAMED.forEach(type -> hints.reflection().registerTypeIfPresent(loader, type));
  }
}
