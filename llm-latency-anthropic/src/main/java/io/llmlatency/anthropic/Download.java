package io.llmlatency.anthropic;

import com.anthropic.core.http.Headers;
import com.anthropic.core.http.HttpResponse;
import io.llmlatency.http.HttpExchange;
import java.io.InputStream;

/** A response whose body is reported as the SDK reads it. */
record Download(HttpResponse response, HttpExchange exchange) implements HttpResponse {
  static HttpResponse of(HttpResponse response, HttpExchange exchange) {
    Headers headers = response.headers();
    exchange.responseStarted(response.statusCode(), name -> RequestView.first(headers, name));
    return new Download(response, exchange);
  }

  @Override
  public int statusCode() {
    return response.statusCode();
  }

  @Override
  public Headers headers() {
    return response.headers();
  }

  @Override
  public InputStream body() {
    return exchange.tap(response.body());
  }

  @Override
  public void close() {
    exchange.closed();
    response.close();
  }
}
