package io.llmlatency.internal.recording;

import io.llmlatency.call.CallScope;
import io.llmlatency.call.TurnPart;
import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Times a request to embed or to rerank, as a part of a turn. Neither body is looked at. */
final class RetrievalExchange implements HttpExchange {
  private static final Pattern EMBEDS =
      Pattern.compile(
          "(/embed(dings?)?|(:|%3[Aa])(embedContent|batchEmbedContents)"
              + "|/model/.*embed.*/invoke|/models/[^/]*embedding[^/]*(:|%3[Aa])predict)$");
  private static final Pattern RERANKS =
      Pattern.compile("(/rerank(ing)?|(:|%3[Aa])rank|/model/.*rerank.*/invoke)$");

  private final OpenTurn turn;
  private final TurnPart part;
  private final Timestamp start;
  private final AtomicBoolean ended = new AtomicBoolean();

  RetrievalExchange(OpenTurn turn, TurnPart part, Timestamp start) {
    this.turn = turn;
    this.part = part;
    this.start = start;
  }

  /** Returns what a POST to a path is, or null if it neither embeds nor reranks. */
  static @Nullable TurnPart partAt(String path) {
    if (path.contains("mbed") && EMBEDS.matcher(path).find()) {
      return TurnPart.EMBEDDINGS;
    }
    return path.contains("rank") && RERANKS.matcher(path).find() ? TurnPart.RERANK : null;
  }

  @Override
  public void closed() {
    if (ended.compareAndSet(false, true)) {
      turn.partEnded(part, start);
    }
  }

  @Override
  public void bodyEnded() {
    closed();
  }

  @Override
  public void failed(Throwable failure) {
    closed();
  }

  @Override
  public Map<String, String> requestHeaders() {
    return Map.of();
  }

  @Override
  public CallScope makeCurrent() {
    return () -> {};
  }

  @Override
  public Optional<BodySink> requestBodySink() {
    return Optional.empty();
  }

  @Override
  public void stepStarted() {}

  @Override
  public void stepEnded(Step step) {}

  @Override
  public void handshake(Duration time) {}

  @Override
  public void requestStarted() {}

  @Override
  public void requestSent(long bytes) {}

  @Override
  public void requestBodyUnsent() {}

  @Override
  public void refused() {}

  @Override
  public void responseStarted(int status, Function<String, @Nullable String> headers) {}

  @Override
  public void totalTimeoutStopped() {}

  @Override
  public void awaitingBody() {}

  @Override
  public void bodyReceived(byte[] bytes, int offset, int length) {}

  @Override
  public void abandonWith(Object owner) {}
}
