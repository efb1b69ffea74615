package io.llmlatency.compatibility.testing;

import com.anthropic.client.AnthropicClient;
import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.core.http.HttpRequestBody;
import com.anthropic.core.http.Interceptor;
import com.anthropic.models.messages.MessageCreateParams;
import io.llmlatency.LlmLatency;
import io.llmlatency.anthropic.AnthropicLatency;
import io.llmlatency.aws.AwsLatency;
import io.llmlatency.guard.QueueGuard;
import io.llmlatency.jdk.JdkLatency;
import io.llmlatency.okhttp.OkHttpLatency;
import io.llmlatency.spring.RestClientLatency;
import io.llmlatency.spring.WebClientLatency;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;
import org.springframework.core.io.FileSystemResource;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeClient;

/**
 * Each adapter's way to post a file to an LLM path and read the answer, without holding either. The
 * SDKs get the file from an interceptor, since their own bodies are in memory.
 */
public enum FileUpload {
  OKHTTP {
    @Override
    public void post(LlmLatency latency, String url, Path file) throws IOException {
      withOkHttp(OkHttpLatency.create(latency).instrument(unhurriedOkHttp().build()), url, file);
    }
  },

  OKHTTP_INTERCEPTOR {
    @Override
    public void post(LlmLatency latency, String url, Path file) throws IOException {
      var interceptor = OkHttpLatency.create(latency).interceptor();
      withOkHttp(unhurriedOkHttp().addInterceptor(interceptor).build(), url, file);
    }
  },

  JDK {
    @Override
    public void post(LlmLatency latency, String url, Path file) throws Exception {
      HttpClient base = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(url + PATH)).POST(BodyPublishers.ofFile(file)).build();
      JdkLatency.create(latency).instrument(base).send(request, BodyHandlers.discarding());
    }
  },

  REST_CLIENT {
    @Override
    public void post(LlmLatency latency, String url, Path file) {
      HttpClient base = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
      var factory =
          RestClientLatency.create(latency).instrument(new JdkClientHttpRequestFactory(base));
      withRestClient(RestClient.builder().requestFactory(factory).build(), url, file);
    }
  },

  GUARDED_REST_CLIENT {
    @Override
    public void post(LlmLatency latency, String url, Path file) {
      withRestClient(GuardedClient.restClient(idleGuard(latency), null), url, file);
    }
  },

  WEB_CLIENT {
    @Override
    public void post(LlmLatency latency, String url, Path file) {
      withWebClient(
          WebClient.builder().filter(WebClientLatency.create(latency).filter()).build(), url, file);
    }
  },

  GUARDED_WEB_CLIENT {
    @Override
    public void post(LlmLatency latency, String url, Path file) {
      var connector = new ReactorClientHttpConnector();
      withWebClient(GuardedClient.webClient(idleGuard(latency), null, connector), url, file);
    }
  },

  ANTHROPIC {
    @Override
    public void post(LlmLatency latency, String url, Path file) throws IOException {
      Interceptor replaceBody =
          Interceptor.syncOnly(
              (next, request, options) ->
                  next.execute(request.toBuilder().body(new AnthropicBody(file)).build(), options));
      AnthropicClient client =
          AnthropicOkHttpClient.builder()
              .baseUrl(url)
              .apiKey("dummy")
              .addInterceptor(replaceBody)
              .addInterceptor(AnthropicLatency.create(latency).interceptor())
              .build();
      var params =
          MessageCreateParams.builder().model("x").maxTokens(1).addUserMessage("x").build();
      try (var response = client.messages().withRawResponse().create(params)) {
        drain(response.body());
      } finally {
        client.close();
      }
    }
  },

  BEDROCK {
    @Override
    public void post(LlmLatency latency, String url, Path file) {
      try (BedrockRuntimeClient client =
          Bedrock.aimedAt(url, BedrockRuntimeClient.builder())
              .overrideConfiguration(
                  overrides ->
                      overrides
                          .addExecutionInterceptor(new BedrockBodies(file))
                          .addExecutionInterceptor(AwsLatency.create(latency).interceptor()))
              .build()) {
        client.invokeModel(invoke -> invoke.modelId("m").body(SdkBytes.fromUtf8String("{}")));
      }
    }
  };

  /** A path that other applications use too. */
  private static final String PATH = "/v1/messages";

  /** Returns when the whole answer has been read. */
  public abstract void post(LlmLatency latency, String url, Path file) throws Exception;

  private static QueueGuard idleGuard(LlmLatency latency) {
    return QueueGuard.builder(latency).maxWaiting(100).build();
  }

  private static void withRestClient(RestClient client, String url, Path file) {
    client
        .post()
        .uri(url + PATH)
        .body(new FileSystemResource(file))
        .exchange(
            (request, response) -> response.getBody().transferTo(OutputStream.nullOutputStream()));
  }

  private static void withWebClient(WebClient client, String url, Path file) {
    client
        .post()
        .uri(url + PATH)
        .bodyValue(new FileSystemResource(file))
        .retrieve()
        .toBodilessEntity()
        .block();
  }

  private static OkHttpClient.Builder unhurriedOkHttp() {
    return new OkHttpClient.Builder().readTimeout(Await.PATIENCE).writeTimeout(Await.PATIENCE);
  }

  private static void withOkHttp(OkHttpClient client, String url, Path file) throws IOException {
    RequestBody body =
        new RequestBody() {
          @Override
          public MediaType contentType() {
            return MediaType.get("application/json");
          }

          /** Closes the sink, as a JSON generator does. */
          @Override
          public void writeTo(BufferedSink sink) throws IOException {
            try (OutputStream out = sink.outputStream()) {
              Files.copy(file, out);
            }
          }
        };
    Request request = new Request.Builder().url(url + PATH).post(body).build();
    try (Response response = client.newCall(request).execute()) {
      drain(response.body().byteStream());
    }
  }

  private static void drain(InputStream body) throws IOException {
    body.transferTo(OutputStream.nullOutputStream());
  }

  private record AnthropicBody(Path file) implements HttpRequestBody {
    @Override
    public void writeTo(OutputStream out) {
      try {
        Files.copy(file, out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public String contentType() {
      return "application/json";
    }

    @Override
    public long contentLength() {
      return file.toFile().length();
    }

    @Override
    public boolean repeatable() {
      return false;
    }

    @Override
    public void close() {}
  }

  private record BedrockBodies(Path file) implements ExecutionInterceptor {
    @Override
    public SdkHttpRequest modifyHttpRequest(
        Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
      String length = Long.toString(file.toFile().length());
      return context.httpRequest().toBuilder().putHeader("Content-Length", length).build();
    }

    @Override
    public Optional<software.amazon.awssdk.core.sync.RequestBody> modifyHttpContent(
        Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
      return Optional.of(software.amazon.awssdk.core.sync.RequestBody.fromFile(file));
    }

    @Override
    public Optional<InputStream> modifyHttpResponseContent(
        Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
      try (InputStream body = context.responseBody().orElseThrow()) {
        drain(body);
        return Optional.of(InputStream.nullInputStream());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
