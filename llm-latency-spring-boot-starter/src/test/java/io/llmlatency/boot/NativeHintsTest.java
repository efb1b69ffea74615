package io.llmlatency.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;

import com.openai.client.OpenAIClientAsync;
import com.openai.services.async.ChatServiceAsync;
import com.openai.services.async.chat.ChatCompletionServiceAsync;
import io.opentelemetry.api.metrics.DoubleHistogramBuilder;
import java.util.List;
import okhttp3.EventListener;
import org.HdrHistogram.PackedHistogram;
import org.junit.jupiter.api.Test;
import org.springframework.ai.anthropic.http.okhttp.AnthropicHttpClientBuilderCustomizer;
import org.springframework.ai.chat.client.advisor.ChatModelStreamAdvisor;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.http.HttpRequest;
import org.springframework.javapoet.ClassName;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** What Spring's ahead-of-time processing tells a native image about the starter. */
class NativeHintsTest {
  private final RuntimeHints hints = process();

  @Test
  void eachProxyCanBeMadeAndCanCallItsTarget() {
    for (Class<?> type :
        List.of(
            RestClient.Builder.class,
            WebClient.Builder.class,
            OpenAIClientAsync.class,
            ChatServiceAsync.class,
            ChatCompletionServiceAsync.class)) {
      assertThat(proxies().forInterfaces(type)).accepts(hints);
      assertThat(type.getMethods())
          .allMatch(each -> reflection().onMethodInvocation(each).test(hints));
    }
  }

  /** Each predicate fails for a field that does not exist. */
  @Test
  void thePrivateFieldsCanBeReached() {
    assertThat(
            List.of(
                reflection().onFieldAccess(RestClient.create().getClass(), "clientRequestFactory"),
                reflection().onFieldAccess(ChatModelStreamAdvisor.class, "chatModel"),
                reflection().onFieldAccess(OpenAiChatModel.class, "openAiClientAsync")))
        .allMatch(hint -> hint.test(hints));
  }

  @Test
  void theChecksOfVersionsFindWhatTheyLookFor() {
    assertThat(
            List.of(
                reflection().onType(PackedHistogram.class),
                reflection().onType(OpenAiHttpClientBuilderCustomizer.class),
                reflection().onType(AnthropicHttpClientBuilderCustomizer.class),
                reflection().onMethodInvocation(HttpRequest.class, "getAttributes"),
                reflection().onMethodInvocation(EventListener.class, "canceled"),
                reflection()
                    .onMethodInvocation(
                        DoubleHistogramBuilder.class, "setExplicitBucketBoundariesAdvice")))
        .allMatch(hint -> hint.test(hints));
  }

  @Test
  void aLibraryThatIsMissingGetsNoHints() {
    RuntimeHints fewer = new RuntimeHints();
    new NativeHints()
        .registerHints(fewer, new FilteredClassLoader("com.openai", "org.springframework.ai"));

    assertThat(proxies().forInterfaces(RestClient.Builder.class)).accepts(fewer);
    assertThat(proxies().forInterfaces(OpenAIClientAsync.class)).rejects(fewer);
    assertThat(reflection().onType(OpenAiChatModel.class)).rejects(fewer);
  }

  private static RuntimeHints process() {
    GenerationContext generation =
        new DefaultGenerationContext(
            new NameGenerator(ClassName.get("com.example", "Application")),
            new InMemoryGeneratedFiles());
    try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
      context.register(LlmLatencyAutoConfiguration.class);
      new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
    }
    return generation.getRuntimeHints();
  }
}
