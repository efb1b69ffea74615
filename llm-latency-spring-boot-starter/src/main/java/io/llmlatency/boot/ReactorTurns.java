package io.llmlatency.boot;

import io.llmlatency.call.CallScope;
import io.llmlatency.call.Turn;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Moves a turn between the thread, where blocking clients look for it, and Reactor's context.
 * Reactor's automatic propagation would do this too, but for all the application's thread-locals,
 * which changes what its code sees. Reactor's hooks are the JVM's, so they stay until the last
 * application context that uses them closes.
 */
final class ReactorTurns implements AutoCloseable {
  static final String PROPAGATION_SUPPORT = "reactor.core.publisher.ContextPropagationSupport";

  /** Applications that share Reactor may each have loaded this class. */
  private static final String HOOK =
      ReactorTurns.class.getName() + "@" + System.identityHashCode(ReactorTurns.class);

  private static final BooleanSupplier AUTOMATIC = automaticPropagation();
  private static final Set<ReactorTurns> OPEN = new HashSet<>();

  ReactorTurns() {
    synchronized (OPEN) {
      OPEN.add(this);
      install();
    }
  }

  @Override
  public void close() {
    synchronized (OPEN) {
      if (OPEN.remove(this) && OPEN.isEmpty()) {
        Hooks.resetOnLastOperator(HOOK);
        Hooks.resetOnEachOperator(HOOK);
        Schedulers.resetOnScheduleHook(HOOK);
      }
    }
  }

  private static void install() {
    Hooks.onLastOperator(
        HOOK,
        Operators.liftPublisher(
            source -> Turn.current().isPresent() && mayWrap(),
            (source, subscriber) -> withTurn(subscriber)));
    Schedulers.onScheduleHook(HOOK, ReactorTurns::inTurn);
    if (ClassUtils.isPresent(SdkHooks.OPENAI_CUSTOMIZER, ReactorTurns.class.getClassLoader())) {
      // Spring AI 2 calls OpenAI's SDK from within Flux.create, and shows it no context.
      Hooks.onEachOperator(
          HOOK,
          source ->
              source.getClass().getName().equals("reactor.core.publisher.FluxCreate") && mayWrap()
                  ? Flux.from(subscribedInTurn(source))
                  : source);
    }
  }

  /**
   * Under automatic propagation, Reactor carries the turn itself, and clears the application's
   * thread-locals around any operator that a hook adds.
   */
  private static boolean mayWrap() {
    return !AUTOMATIC.getAsBoolean();
  }

  /** Reactor has a getter only from 3.7.12. Before that, the same is in a private field. */
  private static BooleanSupplier automaticPropagation() {
    try {
      boolean unused = Hooks.isAutomaticContextPropagationEnabled();
      return Hooks::isAutomaticContextPropagationEnabled;
    } catch (NoSuchMethodError older) {
      Optional<Field> field =
          PrivateFields.find(
              ClassUtils.resolveClassName(PROPAGATION_SUPPORT, Hooks.class.getClassLoader()),
              "propagateContextToThreadLocals",
              boolean.class,
              "some streamed calls join no turn");
      return () ->
          field.isEmpty() || Boolean.TRUE.equals(ReflectionUtils.getField(field.get(), null));
    }
  }

  /** Returns a publisher that subscribes to the source with its subscriber's turn current. */
  static <T> Publisher<T> subscribedInTurn(Publisher<T> source) {
    return subscriber -> {
      Turn turn = turnOf(subscriber);
      try (CallScope unused = turn == null ? null : turn.makeCurrent()) {
        source.subscribe(subscriber);
      }
    };
  }

  /** The task of {@code publishOn} or {@code subscribeOn} is a subscriber, or leads to one. */
  private static Runnable inTurn(Runnable task) {
    Turn turn =
        task instanceof Scannable operator
            ? turnOf(operator.scanUnsafe(Scannable.Attr.ACTUAL))
            : Turn.current().orElse(null);
    if (turn == null) {
      return task;
    }
    return () -> {
      try (CallScope unused = turn.makeCurrent()) {
        task.run();
      }
    };
  }

  private static @Nullable Turn turnOf(@Nullable Object subscriber) {
    return subscriber instanceof CoreSubscriber<?> known
        ? known.currentContext().getOrDefault(Turn.class, null)
        : null;
  }

  private static <T> CoreSubscriber<T> withTurn(CoreSubscriber<T> subscriber) {
    Turn turn = Turn.current().orElse(null);
    return turn == null || turnOf(subscriber) != null
        ? subscriber
        : new WithTurn<>(subscriber, turn);
  }

  private record WithTurn<T>(CoreSubscriber<T> actual, Turn turn) implements CoreSubscriber<T> {
    /** The context of a shared publisher changes with its subscribers. */
    @Override
    public Context currentContext() {
      Context context = actual.currentContext();
      return context.hasKey(Turn.class) ? context : context.put(Turn.class, turn);
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      actual.onSubscribe(subscription);
    }

    @Override
    public void onNext(T element) {
      actual.onNext(element);
    }

    @Override
    public void onError(Throwable failure) {
      actual.onError(failure);
    }

    @Override
    public void onComplete() {
      actual.onComplete();
    }
  }
}
