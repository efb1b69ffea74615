package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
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
import org.springframework.web.reactive.function.client.support.WebClientHttpServiceGroupConfigurer;
import reactor.core.publisher.Mono;

/** Measures every client that is built from a {@code WebClient.Builder} bean or service group. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(WebClient.class)
final class WebClientHook {

  @Bean
  static BeanPostProcessor llmLatencyWebClientPostProcessor(ObjectProvider<Adapters> adapters) {
    return Proxies.onBuild(
        WebClient.Builder.class, builder -> measure(builder.clone(), adapters.getObject()).build());
  }

  /** Spring 7 makes the builders of HTTP service groups itself, unless it is given one. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(WebClientHttpServiceGroupConfigurer.class)
  static class ServiceGroups {
    @Bean
    WebClientHttpServiceGroupConfigurer llmLatencyWebClientGroups(Adapters adapters) {
      return groups ->
          groups.forEachClient(
              (group, builder) -> {
                if (Proxies.isStock(builder, WebClient.Builder.class)) {
                  measure(builder, adapters);
                }
              });
    }
  }

  private static WebClient.Builder measure(WebClient.Builder builder, Adapters adapters) {
    Supplier<ExchangeFilterFunction> filter =
        adapters.deferred((request, next) -> next.exchange(request), WebClientHook::filter);
    return builder.filter((request, next) -> filter.get().filter(request, next));
  }

  private static ExchangeFilterFunction filter(Adapters.Parts parts) {
    WebClientLatency adapter = WebClientLatency.create(parts.latency());
    ExchangeFilterFunction naming = WebClientHook::nameScenario;
    return naming.andThen(parts.guard() == null ? adapter.filter() : adapter.filter(parts.guard()));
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
