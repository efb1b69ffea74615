package io.llmlatency.boot;

import io.llmlatency.LlmLatency;
import io.llmlatency.call.CallScope;
import io.llmlatency.call.Turn;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.filter.OncePerRequestFilter;

/** Makes each request a turn, until its response ends. It wraps neither request nor response. */
final class ServletTurnFilter extends OncePerRequestFilter implements Ordered {
  /** Spelt out, since the application may have no Spring MVC. */
  private static final String ROUTE =
      "org.springframework.web.servlet.HandlerMapping.bestMatchingPattern";

  private final Supplier<LlmLatency> latency;

  ServletTurnFilter(Supplier<LlmLatency> latency) {
    this.latency = latency;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 1;
  }

  /** An exception handler may call a model in the dispatch that follows asynchronous work. */
  @Override
  protected boolean shouldNotFilterAsyncDispatch() {
    return false;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    WebAsyncManager async = WebAsyncUtils.getAsyncManager(request);
    if (async.getCallableInterceptor(this) instanceof Exchange resumed) {
      proceedIn(resumed.turn, request, response, chain);
      return;
    }
    Exchange exchange = new Exchange(latency.get().startTurn(WebTurns.UNROUTED), response);
    async.registerCallableInterceptor(this, exchange);
    proceedIn(exchange.turn, request, response, chain);
    exchange.endWith(request);
  }

  private static void proceedIn(
      Turn turn, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    try (CallScope unused = turn.makeCurrent()) {
      try {
        chain.doFilter(request, response);
      } finally {
        WebTurns.name(turn, request.getMethod(), request.getAttribute(ROUTE));
      }
    } catch (Throwable failure) {
      WebTurns.fail(turn, failure, response.isCommitted());
      throw failure;
    }
  }

  /** Ends a turn with its response, and carries it to the thread of a controller's callable. */
  private static final class Exchange implements AsyncListener, CallableProcessingInterceptor {
    private final Turn turn;
    private final HttpServletResponse response;
    private @Nullable CallScope callable;

    Exchange(Turn turn, HttpServletResponse response) {
      this.turn = turn;
      this.response = response;
    }

    void endWith(ServletRequest request) {
      try {
        if (request.isAsyncStarted()) {
          request.getAsyncContext().addListener(this);
        } else {
          WebTurns.end(turn, response.getStatus());
        }
      } catch (IllegalStateException brokeMeanwhile) {
        turn.fail(brokeMeanwhile);
      }
    }

    @Override
    public void onStartAsync(AsyncEvent again) {
      again.getAsyncContext().addListener(this);
    }

    @Override
    public void onComplete(AsyncEvent event) {
      WebTurns.end(turn, response.getStatus());
    }

    @Override
    public void onTimeout(AsyncEvent event) {
      turn.fail(new TimeoutException());
    }

    /** A container reports a client that has gone as a failure to write. */
    @Override
    public void onError(AsyncEvent event) {
      boolean clientLeft = event.getThrowable() instanceof IOException;
      turn.fail(clientLeft ? new CancellationException() : new ServletException());
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
      callable = turn.makeCurrent();
    }

    @Override
    public <T> void postProcess(
        NativeWebRequest request, Callable<T> task, @Nullable Object result) {
      if (callable != null) {
        callable.close();
      }
    }
  }
}
