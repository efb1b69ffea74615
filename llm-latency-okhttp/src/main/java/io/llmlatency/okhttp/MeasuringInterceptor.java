package io.llmlatency.okhttp;

import static java.util.Objects.requireNonNull;

import io.llmlatency.call.CallScope;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpRecorder;
import java.io.IOException;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;

/** Reports one attempt of an LLM call. */
final class MeasuringInterceptor implements Interceptor {
  private final RunningCalls calls;

  MeasuringInterceptor(RunningCalls calls) {
    this.calls = calls;
  }

  RunningCalls calls() {
    return calls;
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    Request request = chain.request();
    RequestBody body = request.body();
    if (body == null || (body instanceof Upload outer && outer.reportsTo(calls.recorder()))) {
      return chain.proceed(withoutControlHeaders(request));
    }
    RunningCall call = calls.get(chain.call());
    HttpExchange exchange = call.startAttempt(chain);
    if (exchange == null) {
      return chain.proceed(withoutControlHeaders(request));
    }
    if (!call.hasListener()) {
      ConnectionListener.addIfPossible(chain.call(), call, calls);
    }
    return measure(chain, call, exchange, new Upload(body, call));
  }

  private static Response measure(
      Chain chain, RunningCall call, HttpExchange exchange, Upload upload) throws IOException {
    Request request = withoutControlHeaders(chain.request());
    Request.Builder measured = request.newBuilder().method(request.method(), upload);
    exchange.requestHeaders().forEach(measured::addHeader);
    Request sent = measured.build();
    Response response;
    try (CallScope unused = exchange.makeCurrent()) {
      response = chain.proceed(sent);
    } catch (Throwable failure) {
      call.reportFailure(failure, exchange);
      throw failure;
    } finally {
      call.attemptReturned(exchange);
    }
    exchange.responseStarted(response.code(), response::header);
    ResponseBody body = requireNonNull(response.body(), "OkHttp checks this");
    Request answered = response.request(); // Another one, after a redirect.
    return response
        .newBuilder()
        .request(
            answered == sent
                ? request
                : upload.removeFrom(answered, exchange.requestHeaders().keySet()))
        .body(new Download(body, exchange, call))
        .build();
  }

  private static Request withoutControlHeaders(Request request) {
    Request stripped = request;
    for (String name : HttpRecorder.headersToStrip(request::header)) {
      stripped = stripped.newBuilder().removeHeader(name).build();
    }
    return stripped;
  }
}
