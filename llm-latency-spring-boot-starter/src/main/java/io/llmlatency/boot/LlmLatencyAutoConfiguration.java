package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallListener;
import io.llmlatency.micrometer.MicrometerListener;
import io.llmlatency.otel.OtelListener;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Sets up an {@link LlmLatency} with the default rules, connects it to the application's tracing
 * and metrics, and puts it under the auto-configured HTTP clients. Each part needs only what the
 * application already has.
 */
@AutoConfiguration
// Last, because the configurations that it follows have other names in Boot 3 than in Boot 4.
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@Conditional(LlmLatencyAutoConfiguration.Enabled.class)
@EnableConfigurationProperties(LlmLatencyProperties.class)
@Import({
  RestClientHook.class,
  WebClientHook.class,
  WebTurns.class,
  SdkHooks.OpenAi.class,
  SdkHooks.Anthropic.class
})
public final class LlmLatencyAutoConfiguration {
  LlmLatencyAutoConfiguration() {}

  @Bean
  Adapters llmLatencyAdapters(ObjectProvider<LlmLatency> latency, LlmLatencyProperties properties) {
    return new Adapters(latency, properties.guard());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnMissingBean(LlmLatency.class)
  static class Core {
    /** Never lazy, so that a bad property stops start-up. */
    @Bean
    @Lazy(false)
    LlmLatency llmLatency(
        LlmLatencyProperties properties,
        ObjectProvider<CallListener> listeners,
        ObjectProvider<LlmLatencyCustomizer> customizers,
        ResourceLoader resources,
        ListableBeanFactory beans) {
      System.getLogger("io.llmlatency")
          .log(
              System.Logger.Level.INFO,
              "Measuring LLM calls through Spring AI and the auto-configured RestClient and WebClient. "
                  + whereToRead(properties, beans));
      List<CallListener> own = listeners.orderedStream().toList();
      LlmLatency.Builder builder = LlmLatency.builder().defaultRules();
      own.forEach(builder::listener);
      Settings.apply(properties, own, resources, builder);
      customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
      return builder.build();
    }

    private static String whereToRead(LlmLatencyProperties properties, ListableBeanFactory beans) {
      if (beans.containsBean("llmLatencyEndpoint")) {
        return "The diagnosis is at Actuator's endpoint llmlatency.";
      }
      return StringUtils.hasText(properties.callLog())
          ? "For the diagnosis, run: llm-latency report " + properties.callLog()
          : "To read the diagnosis, have Actuator expose llmlatency (management.endpoints.web.exposure.include), or set llm-latency.call-log.";
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metrics {
    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(MeterRegistry.class)
    MicrometerListener llmLatencyMicrometerListener(MeterRegistry registry) {
      return MicrometerListener.create(registry);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(OpenTelemetry.class)
  static class Tracing {
    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(OpenTelemetry.class)
    OtelListener llmLatencyOtelListener(
        OpenTelemetry openTelemetry,
        ObjectProvider<ObservationRegistry> observations,
        ListableBeanFactory beans) {
      OtelListener.Builder listener = OtelListener.builder(openTelemetry);
      if (beans.getBeanNamesForType(MicrometerListener.class, true, false).length > 0) {
        listener.spansOnly();
      }
      if (ClassUtils.isPresent(ChatObservations.BRIDGE, Tracing.class.getClassLoader())) {
        observations.ifUnique(
            registry -> listener.modelSpanFrom(() -> ChatObservations.currentSpan(registry)));
      }
      return listener.build();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static class Actuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    LlmLatencyEndpoint llmLatencyEndpoint(LlmLatency latency) {
      return new LlmLatencyEndpoint(latency);
    }

    /** Hides keys from {@code env} and {@code configprops}, even where those show values. */
    @Bean
    SanitizingFunction llmLatencySanitizer() {
      Pattern secret = Pattern.compile("(?i)llm.?latency.server.?metrics.*(headers|url)");
      return data -> secret.matcher(data.getKey()).find() ? data.withSanitizedValue() : data;
    }
  }

  /** Reads the switch as any boolean property is read, so that a misspelt value is an error. */
  static final class Enabled implements Condition {
    private static final String SINCE_SPRING_6_2 =
        "org.springframework.beans.factory.BeanFactoryInitializer";

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      boolean enabled =
          Binder.get(context.getEnvironment())
              .bind(LlmLatencyProperties.PREFIX + ".enabled", Boolean.class)
              .orElseGet(() -> true);
      if (enabled && !ClassUtils.isPresent(SINCE_SPRING_6_2, context.getClassLoader())) {
        throw new IllegalStateException("llm-latency needs Spring 6.2 (Boot 3.4) or later");
      }
      return enabled;
    }
  }
}
