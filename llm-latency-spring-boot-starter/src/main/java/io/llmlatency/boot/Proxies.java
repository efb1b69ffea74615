package io.llmlatency.boot;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;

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
   * Replaces {@code build()} in each bean that is a client's builder, and in its clones. Unlike a
   * customizer this has the last word: LangChain4j, for one, sets a request factory of its own.
   */
  static <B> BeanPostProcessor onBuild(Class<B> type, Function<B, ?> build) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        return isStock(bean, type) ? onBuild(type, type.cast(bean), build) : bean;
      }
    };
  }

  private static <B> B onBuild(Class<B> type, B builder, Function<B, ?> build) {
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

  /** Whether an object is the interface's stock implementation, which nobody can name as a type. */
  static boolean isStock(Object object, Class<?> type) {
    return type.isInstance(object)
        && object.getClass().getPackageName().equals(type.getPackageName());
  }
}
