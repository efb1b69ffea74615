package io.llmlatency.boot;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Stands in for objects of interfaces whose methods differ from version to version. {@link
 * NativeHints} must list each such interface.
 */
final class Proxies {
  private Proxies() {}

  /** Answers the calls of a proxy's methods. */
  interface Interceptor {
    @Nullable Object intercept(Call call) throws Throwable;
  }

  /** A call on its way to the target. Its arguments may be replaced. */
  @SuppressWarnings("ArrayRecordComponent")
  record Call(Object target, Method method, @Nullable Object[] arguments) {
    @Nullable Object proceed() throws Throwable {
      try {
        return method.invoke(target, arguments);
      } catch (InvocationTargetException e) {
        throw requireNonNull(e.getCause());
      }
    }
  }

  /**
   * A proxy equals its target and has its hash code, so that it finds what was stored under that
   * one. Spring's own proxies do not.
   */
  private record Handler(Object target, Interceptor interceptor) implements InvocationHandler {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
        throws Throwable {
      Object[] given = arguments == null ? new Object[0] : arguments;
      if (method.getDeclaringClass() == Object.class) {
        return switch (method.getName()) {
          case "equals" -> proxy == given[0] || target.equals(given[0]);
          case "hashCode" -> target.hashCode();
          default -> target.toString();
        };
      }
      Object result = interceptor.intercept(new Call(target, method, given));
      // A builder's chain of calls must stay on the proxy.
      return result == target && method.getReturnType().isInstance(proxy) ? proxy : result;
    }
  }

  static <T> T intercept(Class<T> type, T target, Interceptor interceptor) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, new Handler(target, interceptor)));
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
            switch (call.method().getName()) {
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
