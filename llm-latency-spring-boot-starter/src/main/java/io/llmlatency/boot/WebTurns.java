package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.Turn;
import io.micrometer.context.ContextRegistry;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.util.DisconnectedClientHelper;
import reactor.core.publisher.Flux;

/** Makes a turn of each incoming request, and carries turns to the threads that work for them. */
@Configuration(proxyBeanMethods = false)
@Conditional(WebTurns.Enabled.class)
final class WebTurns {
  static final String UNROUTED = "no route";

  /** The path itself is never used, since it may hold a user's data. */
  static void name(Turn turn, String method, @Nullable Object route) {
    if (route != null) {
      turn.rename(method + " " + route);
    }
  }

  static void end(Turn turn, int status) {
    if (status >= 500) {
      turn.fail(new Exception("status " + status));
    } else {
      turn.close();
    }
  }

  /** Until the response has begun, a broken connection is one to another server. */
  static void fail(Turn turn, Throwable failure, boolean responding) {
    boolean clientLeft =
        responding && DisconnectedClientHelper.isClientDisconnectedException(failure);
    turn.fail(clientLeft ? new CancellationException() : failure);
  }

  static final class Enabled implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return context.getEnvironment().getProperty("llm-latency.turns", Boolean.class, true);
    }
  }

  /** A filter is made before most beans, so it finds the {@link LlmLatency} only when it runs. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class Servlet {
    @Bean
    ServletTurnFilter llmLatencyServletTurnFilter(ObjectProvider<LlmLatency> latency) {
      return new ServletTurnFilter(SingletonSupplier.of(latency::getObject));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class Reactive {
    @Bean
    ReactiveTurnFilter llmLatencyReactiveTurnFilter(ObjectProvider<LlmLatency> latency) {
      return new ReactiveTurnFilter(SingletonSupplier.of(latency::getObject));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Flux.class)
  static class Reactor {
    @Bean
    @Lazy(false)
    ReactorTurns llmLatencyReactorTurns() {
      return new ReactorTurns();
    }
  }

  /** For executors that propagate context, and for Reactor when it does so automatically. */
  @Lazy(false)
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ContextRegistry.class)
  static class Propagation {
    Propagation() {
      ContextRegistry.getInstance().registerThreadLocalAccessor(new TurnAccessor());
    }
  }
}
