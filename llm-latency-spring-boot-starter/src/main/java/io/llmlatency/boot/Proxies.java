package io.llmlatency.boot;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;

/** Stands in for objects of interfaces whose methods differ from version to version. */
final class Proxies {
  private Proxies() {}

  static <T> T intercept(Class<T> type, T target, MethodInterceptor interceptor) {
    ProxyFactory factory = new ProxyFactory(type, interceptor);
    factory.setTarget(target);
    factory.setOpaque(true);
    return type.cast(factory.getProxy(type.getClassLoader()));
  }

  /**
   * Returns a client's builder whose {@code build()}, and that of its clones, is replaced. Unlike a
   * customizer this has the last word: LangChain4j, for one, sets a request factory of its own.
   */
  static <B> B onBuild(Class<B> type, B builder, Function<B, ?> build) {
    return intercept(
        type,
        builder,
        call ->
            switch (call.getMethod().getName()) {
              case "build" -> build.apply(builder);
              case "clone" -> onBuild(type, type.cast(requireNonNull(call.proceed())), build);
              default -> call.proceed();
            });
  }

  /** Whether a bean is the interface's stock implementation, which nobody can name as a type. */
  static boolean isStock(Object bean, Class<?> type) {
    return type.isInstance(bean) && bean.getClass().getPackageName().equals(type.getPackageName());
  }
}
