package io.llmlatency.compatibility.contract;

import io.llmlatency.call.Reply;
import io.llmlatency.compatibility.testing.Tls;
import io.llmlatency.okhttp.OkHttpLatency;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.function.BiFunction;
import okhttp3.Call;
import okhttp3.Headers;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** Calls through OkHttp, measured in one of its two ways. */
final class OkHttpCaller extends RawCaller {
  private final OkHttpClient client;

  OkHttpCaller(Settings settings, BiFunction<OkHttpLatency, OkHttpClient, OkHttpClient> measure) {
    super(settings);
    OkHttpClient.Builder builder =
        new OkHttpClient.Builder()
            .readTimeout(Duration.ZERO)
            .callTimeout(settings.timeout())
            .proxy(settings.javaProxy());
    if (settings.tls()) {
      builder.sslSocketFactory(Tls.CONTEXT.getSocketFactory(), Tls.TRUST);
    }
    OkHttpClient base = builder.build();
    this.client =
        settings.latency() == null
            ? base
            : measure.apply(OkHttpLatency.create(settings.latency()), base);
  }

  @Override
  Reply post(String path, Map<String, String> headers, String body) throws IOException {
    Call call =
        client.newCall(
            new Request.Builder()
                .url(settings.url() + path)
                .headers(Headers.of(headers))
                .post(RequestBody.create(body, MediaType.get("application/json")))
                .build());
    Response response = call.execute();
    return new Reply(response.code(), response.body().byteStream(), call::cancel);
  }

  @Override
  public void close() {
    client.connectionPool().evictAll();
  }
}
