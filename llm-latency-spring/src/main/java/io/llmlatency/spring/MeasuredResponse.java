package io.llmlatency.spring;

import io.llmlatency.http.BodySink;
import io.llmlatency.http.HttpExchange;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** Reports a blocking response as it is read. */
final class MeasuredResponse implements ClientHttpResponse {
  private final ClientHttpResponse response;
  private final HttpExchange exchange;
  private boolean started;

  MeasuredResponse(ClientHttpResponse response, HttpExchange exchange) {
    this.response = response;
    this.exchange = exchange;
  }

  /** Over {@code HttpURLConnection}, this is what waits for the server, and so what may fail. */
  @Override
  public HttpStatusCode getStatusCode() throws IOException {
    try {
      HttpStatusCode status = response.getStatusCode();
      if (!started) {
        started = true;
        exchange.responseStarted(status.value(), response.getHeaders()::getFirst);
      }
      return status;
    } catch (Throwable failure) {
      exchange.failed(failure);
      throw failure;
    }
  }

  @Override
  public String getStatusText() throws IOException {
    return response.getStatusText();
  }

  @Override
  public HttpHeaders getHeaders() {
    return response.getHeaders();
  }

  @Override
  public InputStream getBody() throws IOException {
    getStatusCode();
    try {
      InputStream body = response.getBody();
      return body instanceof ByteArrayInputStream buffered
          ? reportedWhole(buffered)
          : exchange.tap(body);
    } catch (Throwable failure) {
      exchange.failed(failure);
      throw failure;
    }
  }

  @Override
  public void close() {
    exchange.closed();
    response.close();
  }

  /** A buffered body has arrived already, and interceptors may rewind it or read it again. */
  private InputStream reportedWhole(ByteArrayInputStream body) throws IOException {
    body.mark(0);
    body.transferTo(
        new BodySink() {
          @Override
          public void write(byte[] bytes, int offset, int length) {
            exchange.bodyReceived(bytes, offset, length);
          }
        });
    exchange.bodyEnded();
    body.reset();
    return body;
  }
}
