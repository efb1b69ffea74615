package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import io.llmlatency.okhttp.OkHttpGuard;
import io.llmlatency.okhttp.OkHttpLatency;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.Response;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.anthropic.http.okhttp.AnthropicHttpClientBuilderCustomizer;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Measures Spring AI 2's OpenAI and Anthropic models, which run the vendors' SDKs over OkHttp. */
final class SdkHooks {
  static final String OPENAI_CUSTOMIZER =
      "org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer";
  static final String ANTHROPIC_CUSTOMIZER =
      "org.springframework.ai.anthropic.http.okhttp.AnthropicHttpClientBuilderCustomizer";

  private SdkHooks() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = OPENAI_CUSTOMIZER)
  static class OpenAi {
    @Bean
    OpenAiStreamParents llmLatencyOpenAiStreamParents(
        ObjectProvider<ObservationRegistry> registry) {
      return new OpenAiStreamParents(registry);
    }

    @Bean
    static BeanPostProcessor llmLatencyOpenAiPostProcessor(
        ObjectProvider<OpenAiStreamParents> parents, ConfigurableListableBeanFactory beans) {
      return onAutoConfigured(
          OpenAiChatModel.class,
          beans,
          model -> {
            SdkScenarioHeader.allowFor(model);
            parents.getObject().install(model);
          });
    }

    @Bean
    OpenAiHttpClientBuilderCustomizer llmLatencyOpenAiCustomizer(
        Adapters adapters, OpenAiStreamParents parents) {
      return http -> {
        http.interceptor(parents::restore);
        interceptors(adapters).forEach(http::interceptor);
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = ANTHROPIC_CUSTOMIZER)
  static class Anthropic {
    @Bean
    static BeanPostProcessor llmLatencyAnthropicPostProcessor(
        ConfigurableListableBeanFactory beans) {
      return onAutoConfigured(AnthropicChatModel.class, beans, SdkScenarioHeader::allowFor);
    }

    @Bean
    AnthropicHttpClientBuilderCustomizer llmLatencyAnthropicCustomizer(Adapters adapters) {
      return http -> interceptors(adapters).forEach(http::interceptor);
    }
  }

  /** A model that the application built may lack the interceptors that strip our headers. */
  private static <M> BeanPostProcessor onAutoConfigured(
      Class<M> type, ConfigurableListableBeanFactory beans, Consumer<M> action) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessBeforeInitialization(Object bean, String name) {
        if (type.isInstance(bean)
            && beans.containsBeanDefinition(name)
            && String.valueOf(beans.getBeanDefinition(name).getFactoryBeanName())
                .startsWith("org.springframework.ai.")) {
          action.accept(type.cast(bean));
        }
        return bean;
      }
    };
  }

  private static List<Interceptor> interceptors(Adapters adapters) {
    return List.of(
        chain -> chain.proceed(withScenario(chain.request())),
        deferred(adapters, SdkHooks::proceed, SdkHooks::guard),
        deferred(
            adapters,
            chain -> chain.proceed(withoutScenario(chain.request())),
            parts -> OkHttpLatency.create(parts.latency()).interceptor()));
  }

  private static Request withScenario(Request request) {
    return CurrentScenario.onThread()
        .map(name -> request.newBuilder().header(LlmLatency.SCENARIO_HEADER, name).build())
        .orElse(request);
  }

  private static Request withoutScenario(Request request) {
    return request.newBuilder().removeHeader(LlmLatency.SCENARIO_HEADER).build();
  }

  private static Interceptor guard(Adapters.Parts parts) {
    return parts.guard() == null ? SdkHooks::proceed : OkHttpGuard.create(parts.guard());
  }

  private static Interceptor deferred(
      Adapters adapters, Interceptor unmeasured, Function<Adapters.Parts, Interceptor> adapter) {
    Supplier<Interceptor> current = adapters.deferred(unmeasured, adapter);
    return chain -> current.get().intercept(chain);
  }

  private static Response proceed(Interceptor.Chain chain) throws IOException {
    return chain.proceed(chain.request());
  }
}
