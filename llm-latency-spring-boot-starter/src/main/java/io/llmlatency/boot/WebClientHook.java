package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import io.llmlatency.spring.WebClientGuard;
import io.llmlatency.spring.WebClientLatency;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** Measures every client that is built from a {@code WebClient.Builder} bean. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(WebClient.class)
final class WebClientHook {

  @Bean
  static BeanPostProcessor llmLatencyWebClientPostProcessor(ObjectProvider<Adapters> adapters) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        if (!Proxies.isStock(bean, WebClient.Builder.class)) {
          return bean;
        }
        Adapters source = adapters.getObject();
        return Proxies.onBuild(
            WebClient.Builder.class,
            (WebClient.Builder) bean,
            builder -> measured(builder.clone(), source));
      }
    };
  }

  private static WebClient measured(WebClient.Builder builder, Adapters adapters) {
    Supplier<ExchangeFilterFunction> filter =
        adapters.deferred(
            (request, next) -> next.exchange(request), parts -> filter(builder, parts));
    return builder.filter((request, next) -> filter.get().filter(request, next)).build();
  }

  private static ExchangeFilterFunction filter(WebClient.Builder builder, Adapters.Parts parts) {
    ExchangeFilterFunction filter = WebClientHook::nameScenario;
    if (parts.guard() != null) {
      filter =
          filter.andThen(
              WebClientGuard.create(parts.guard(), parts.fallbackModel()).filter(builder));
    }
    return filter.andThen(WebClientLatency.create(parts.latency()).filter());
  }

  private static Mono<ClientResponse> nameScenario(ClientRequest request, ExchangeFunction next) {
    return Mono.deferContextual(
        context ->
            next.exchange(
                context
                    .<String>getOrEmpty(CurrentScenario.REACTOR_KEY)
                    .map(
                        name ->
                            ClientRequest.from(request)
                                .header(LlmLatency.SCENARIO_HEADER, name)
                                .build())
                    .orElse(request)));
  }
}
