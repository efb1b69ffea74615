package io.llmlatency.spring;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ResolvableType;
import org.springframework.core.codec.ByteArrayEncoder;
import org.springframework.core.codec.CharSequenceEncoder;
import org.springframework.http.MediaType;
import org.springframework.http.ReactiveHttpOutputMessage;
import org.springframework.http.codec.EncoderHttpMessageWriter;
import org.springframework.http.codec.HttpMessageEncoder;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
import reactor.core.Fuseable;
import reactor.core.publisher.Mono;

/**
 * Encodes a body that a {@code WebClient} never asked for, since it could not connect. Only a plain
 * value is touched: a publisher, a resource or a buffer might be used up, and a retry needs it.
 *
 * <p>An inserter shows its value only to a writer, so this poses as one. A filter cannot see the
 * client's own codecs, so Spring's default ones do the work.
 */
final class UnsentBody implements HttpMessageWriter<Object> {
  private Mono<Void> encoding = Mono.never();

  private UnsentBody() {}

  /** Runs the action at once, or not at all. */
  static void ifPlainValue(ClientRequest request, Consumer<byte[]> action) {
    if (request.body().getClass().getNestHost() != BodyInserters.class) {
      return; // The application's own inserter may do anything.
    }
    UnsentBody value = new UnsentBody();
    MemoryRequest memory = new MemoryRequest(request);
    Mono.fromRunnable(() -> value.takeFrom(request, memory))
        .then(Mono.defer(() -> value.encoding))
        .subscribe(null, unencodable -> {}, () -> action.accept(memory.body()))
        .dispose();
  }

  private void takeFrom(ClientRequest request, MemoryRequest memory) {
    // Not subscribed to, since some inserters write without a writer.
    Mono<Void> unused = request.body().insert(memory, new MemoryRequest.Codecs(List.of(this)));
  }

  @Override
  public Mono<Void> write(
      Publisher<?> input,
      ResolvableType type,
      @Nullable MediaType mediaType,
      ReactiveHttpOutputMessage message,
      Map<String, Object> hints) {
    if (input instanceof Fuseable.ScalarCallable) {
      ExchangeStrategies.withDefaults().messageWriters().stream()
          .filter(writer -> writer.canWrite(type, mediaType))
          .findFirst()
          .filter(UnsentBody::leavesValueIntact)
          .ifPresent(
              writer -> encoding = ofAny(writer).write(input, type, mediaType, message, hints));
    }
    return Mono.empty();
  }

  @Override
  public boolean canWrite(ResolvableType type, @Nullable MediaType mediaType) {
    return true;
  }

  @Override
  public List<MediaType> getWritableMediaTypes() {
    return List.of(MediaType.ALL);
  }

  private static boolean leavesValueIntact(HttpMessageWriter<?> writer) {
    return writer instanceof EncoderHttpMessageWriter<?> wrapper
        && (wrapper.getEncoder() instanceof HttpMessageEncoder // Jackson's
            || wrapper.getEncoder() instanceof CharSequenceEncoder
            || wrapper.getEncoder() instanceof ByteArrayEncoder);
  }

  @SuppressWarnings("unchecked") // It has said that it can write the type.
  private static HttpMessageWriter<Object> ofAny(HttpMessageWriter<?> writer) {
    return (HttpMessageWriter<Object>) writer;
  }
}
