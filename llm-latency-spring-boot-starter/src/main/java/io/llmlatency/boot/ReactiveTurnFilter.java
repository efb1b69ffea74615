package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.Turn;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.ErrorResponse;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Makes each request a turn, until its response ends. It wraps neither request nor response. */
final class ReactiveTurnFilter implements WebFilter, Ordered {
  private final Supplier<LlmLatency> latency;

  ReactiveTurnFilter(Supplier<LlmLatency> latency) {
    this.latency = latency;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 1;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    if ("websocket".equalsIgnoreCase(exchange.getRequest().getHeaders().getUpgrade())) {
      return chain.filter(exchange); // It lasts for a whole conversation.
    }
    Turn turn = latency.get().startTurn(WebTurns.UNROUTED);
    return Mono.fromDirect(ReactorTurns.subscribedInTurn(chain.filter(exchange)))
        .doOnSuccess(none -> end(turn, exchange, isDisconnected(exchange.getResponse())))
        .doOnError(failure -> fail(named(turn, exchange), failure, exchange.getResponse()))
        .doOnCancel(() -> end(turn, exchange, /* clientLeft= */ true))
        .contextWrite(context -> context.put(Turn.class, turn));
  }

  private static void end(Turn turn, ServerWebExchange exchange, boolean clientLeft) {
    ServerHttpResponse response = exchange.getResponse();
    HttpStatusCode status = response.getStatusCode();
    // A client that knows the length may hang up before the server has seen its last write succeed.
    if (clientLeft && !(response.isCommitted() && response.getHeaders().getContentLength() >= 0)) {
      named(turn, exchange).fail(new CancellationException());
    } else {
      WebTurns.end(named(turn, exchange), status == null ? 200 : status.value());
    }
  }

  /** WebFlux makes a status of an exception only after the filters. */
  private static void fail(Turn turn, Throwable failure, ServerHttpResponse response) {
    if (failure instanceof ErrorResponse answer && !response.isCommitted()) {
      WebTurns.end(turn, answer.getStatusCode().value());
    } else {
      WebTurns.fail(turn, failure, response.isCommitted());
    }
  }

  /** Reactor Netty completes a stream whose client has gone as if it had been sent. */
  private static boolean isDisconnected(ServerHttpResponse response) {
    return response.getClass().getName().endsWith(".ReactorServerHttpResponse")
        && ServerHttpResponseDecorator.getNativeResponse(response) instanceof Disposable connection
        && connection.isDisposed();
  }

  private static Turn named(Turn turn, ServerWebExchange exchange) {
    Object route = exchange.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
    WebTurns.name(turn, exchange.getRequest().getMethod().name(), route);
    return turn;
  }
}
