package io.llmlatency.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.Headers;
import okhttp3.mockwebserver.Dispatcher;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okhttp3.mockwebserver.RecordedRequest;

/** Answers chats at once, except for the model "missing", and keeps the requests. */
final class ChatServer implements AutoCloseable {
  private static final String ANSWER =
      "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"},\"finish_reason\":\"stop\"}],"
          + "\"usage\":{\"prompt_tokens\":%d,\"completion_tokens\":1}}\n\ndata: [DONE]\n\n";

  final List<Request> received = new CopyOnWriteArrayList<>();
  volatile int charactersPerToken = 4;
  private final MockWebServer server = new MockWebServer();

  record Request(Headers headers, JsonNode body) {
    String model() {
      return body.path("model").asText();
    }

    String prompt() {
      return body.at("/messages/0/content").asText();
    }
  }

  ChatServer() {
    server.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest recorded) {
            Request request = read(recorded);
            received.add(request);
            return new MockResponse()
                .setResponseCode(request.model().equals("missing") ? 404 : 200)
                .setHeader("Content-Type", "text/event-stream")
                .setBody(ANSWER.formatted(request.prompt().length() / charactersPerToken));
          }
        });
    try {
      server.start(InetAddress.getLoopbackAddress(), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String url() {
    return "http://127.0.0.1:" + server.getPort();
  }

  @Override
  public void close() throws IOException {
    server.shutdown();
  }

  private static Request read(RecordedRequest recorded) {
    try {
      return new Request(recorded.getHeaders(), Cli.JSON.readTree(recorded.getBody().readUtf8()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
