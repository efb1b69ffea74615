package io.llmlatency.boot;

import com.openai.client.OpenAIClientAsync;
import com.openai.core.http.AsyncStreamResponse;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.services.async.ChatServiceAsync;
import com.openai.services.async.chat.ChatCompletionServiceAsync;
import io.llmlatency.LlmLatency;
import io.llmlatency.call.Turn;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.observation.ChatModelObservationContext;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps the streams of Spring AI 2's OpenAI model in their trace and their turn. The SDK changes
 * threads before any HTTP hook runs, and the model is final, so its observation is handed over in
 * three steps:
 *
 * <ol>
 *   <li>{@link #onStart} notes it on the subscribing thread.
 *   <li>The model then asks its client for a stream on that thread, and a proxy of the client
 *       numbers the request in a header.
 *   <li>{@link #restore} strips the header, and makes the observation current again.
 * </ol>
 */
final class OpenAiStreamParents implements ObservationHandler<Observation.Context> {
  private static final String HEADER = "X-LLM-Latency-Parent";

  private final ObjectProvider<ObservationRegistry> registry;
  private final Map<String, Observation.Context> open = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong();

  /** Weak, since a context holds the prompt, and another model's is never taken. */
  @SuppressWarnings("ThreadLocalUsage") // There is one for each application context.
  private final ThreadLocal<@Nullable WeakReference<Observation.Context>> started =
      new ThreadLocal<>();

  OpenAiStreamParents(ObjectProvider<ObservationRegistry> registry) {
    this.registry = registry;
  }

  @Override
  public boolean supportsContext(Observation.Context context) {
    return context instanceof ChatModelObservationContext chat && chat.isStreaming();
  }

  @Override
  public void onStart(Observation.Context context) {
    started.set(new WeakReference<>(context));
  }

  void install(OpenAiChatModel model) {
    PrivateFields.find(
            OpenAiChatModel.class,
            "openAiClientAsync",
            OpenAIClientAsync.class,
            "each of its streams gets a trace of its own, and no turn")
        .ifPresent(
            field -> {
              if (ReflectionUtils.getField(field, model) instanceof OpenAIClientAsync client) {
                ReflectionUtils.setField(
                    field,
                    model,
                    Proxies.intercept(OpenAIClientAsync.class, client, this::intercept));
              }
            });
  }

  Response restore(Interceptor.Chain chain) throws IOException {
    String number = chain.request().header(HEADER);
    if (number == null) {
      return chain.proceed(chain.request());
    }
    Request request = chain.request().newBuilder().removeHeader(HEADER).build();
    Observation.Context context = open.get(number);
    if (context == null) {
      return chain.proceed(request); // The stream has been cancelled.
    }
    // A handler is shown only the context. This view of it is never started, and so is no new span.
    Observation view =
        Observation.createNotStarted(
            String.valueOf(context.getName()), () -> context, registry.getIfUnique());
    try (Observation.Scope unused = view.openScope()) {
      return chain.proceed(request);
    }
  }

  /** Follows {@code client.chat().completions().createStreaming(params, options)}. */
  private @Nullable Object intercept(Proxies.Call call) throws Throwable {
    if (call.method().getName().equals("createStreaming")) {
      joinTurn(call.arguments());
      return numbered(call);
    }
    Object result = call.proceed();
    if (result instanceof ChatServiceAsync chat) {
      return Proxies.intercept(ChatServiceAsync.class, chat, this::intercept);
    } else if (result instanceof ChatCompletionServiceAsync completions) {
      return Proxies.intercept(ChatCompletionServiceAsync.class, completions, this::intercept);
    }
    return result;
  }

  private static void joinTurn(@Nullable Object[] arguments) {
    Turn turn = Turn.current().orElse(null);
    if (turn != null
        && arguments[0] instanceof ChatCompletionCreateParams params
        && params._additionalHeaders().values(LlmLatency.CALL_HEADER).isEmpty()) {
      arguments[0] =
          params.toBuilder().putAdditionalHeader(LlmLatency.CALL_HEADER, turn.handle()).build();
    }
  }

  private @Nullable Object numbered(Proxies.Call call) throws Throwable {
    WeakReference<Observation.Context> noted = started.get();
    started.remove();
    Observation.Context context = noted == null ? null : noted.get();
    if (context == null || !(call.arguments()[0] instanceof ChatCompletionCreateParams params)) {
      return call.proceed();
    }
    String number = Long.toString(numbers.incrementAndGet());
    call.arguments()[0] = params.toBuilder().putAdditionalHeader(HEADER, number).build();
    open.put(number, context);
    CompletableFuture<?> end = CompletableFuture.completedFuture(null);
    try {
      Object result = call.proceed();
      if (result instanceof AsyncStreamResponse<?> stream) {
        end = stream.onCompleteFuture();
      }
      return result;
    } finally {
      CompletableFuture<?> unused = end.whenComplete((none, failure) -> open.remove(number));
    }
  }
}
