package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import io.llmlatency.spring.RestClientLatency;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;

/** Measures every client that is built from a {@code RestClient.Builder} bean or service group. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(RestClient.class)
final class RestClientHook {

  /** Boot 3 has none in a reactive application, where Spring AI then makes one just like this. */
  @Bean
  @Scope(BeanDefinition.SCOPE_PROTOTYPE)
  @ConditionalOnMissingBean
  RestClient.Builder llmLatencyRestClientBuilder() {
    return RestClient.builder();
  }

  @Bean
  static BeanPostProcessor llmLatencyRestClientPostProcessor(ObjectProvider<Adapters> adapters) {
    return Proxies.onBuild(
        RestClient.Builder.class,
        builder -> measure(builder.clone(), adapters.getObject()).build());
  }

  /** Spring 7 makes the builders of HTTP service groups itself, unless it is given one. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(RestClientHttpServiceGroupConfigurer.class)
  static class ServiceGroups {
    @Bean
    RestClientHttpServiceGroupConfigurer llmLatencyRestClientGroups(Adapters adapters) {
      return groups ->
          groups.forEachClient(
              (group, builder) -> {
                if (Proxies.isStock(builder, RestClient.Builder.class)) {
                  measure(builder, adapters);
                }
              });
    }
  }

  /** Only a built client knows its factory, and an interceptor would buffer every upload. */
  private static RestClient.Builder measure(RestClient.Builder builder, Adapters adapters) {
    RestClient client = builder.build();
    PrivateFields.find(
            client.getClass(),
            "clientRequestFactory",
            ClientHttpRequestFactory.class,
            "its LLM calls are not measured")
        .map(field -> (ClientHttpRequestFactory) ReflectionUtils.getField(field, client))
        .map(factory -> adapters.deferred(factory, parts -> instrument(factory, parts)))
        .ifPresent(
            factory ->
                builder.requestFactory((uri, method) -> factory.get().createRequest(uri, method)));
    return builder;
  }

  private static ClientHttpRequestFactory instrument(
      ClientHttpRequestFactory factory, Adapters.Parts parts) {
    RestClientLatency adapter = RestClientLatency.create(parts.latency());
    ClientHttpRequestFactory measured =
        parts.guard() == null
            ? adapter.instrument(factory)
            : adapter.instrument(factory, parts.guard());
    return (uri, method) -> {
      ClientHttpRequest request = measured.createRequest(uri, method);
      CurrentScenario.onThread()
          .ifPresent(name -> request.getHeaders().set(LlmLatency.SCENARIO_HEADER, name));
      return request;
    };
  }
}
