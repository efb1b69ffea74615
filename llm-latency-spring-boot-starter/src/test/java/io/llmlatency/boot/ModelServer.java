package io.llmlatency.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Speaks OpenAI's, Anthropic's and Ollama's APIs on loopback. It asks for the tool {@code weather}
 * once if that is offered, and else answers "Sunny" with 7 tokens in and 3 out.
 */
final class ModelServer implements AutoCloseable {
  record Request(Headers headers, String body) {}

  final List<Request> requests = new CopyOnWriteArrayList<>();

  /** A request that says "hold" is answered only once this completes. */
  final CompletableFuture<Void> release = new CompletableFuture<>();

  private static final String EMBEDDING =
      "{'object':'list','model':'e','data':[{'object':'embedding','index':0,'embedding':[0.5]}],"
          + "'embeddings':[[0.5]],'usage':{'prompt_tokens':1,'total_tokens':1}}";

  private final HttpServer server;

  ModelServer() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(Executors.newCachedThreadPool());
    server.createContext("/", this::serve);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    release.complete(null);
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    requests.add(new Request(exchange.getRequestHeaders(), body));
    if (body.contains("hold")) {
      release.join();
    }
    boolean stream = body.contains("\"stream\":true");
    boolean tool = body.contains("\"tools\":[{") && !body.contains("21 degrees");
    String path = exchange.getRequestURI().getPath();
    String answer =
        path.contains("/embed")
            ? EMBEDDING
            : path.endsWith("/messages")
                ? anthropic(stream, tool)
                : path.endsWith("/api/chat") ? ollama(stream, tool) : openAi(stream, tool);
    String streamType = path.endsWith("/api/chat") ? "application/x-ndjson" : "text/event-stream";
    exchange.getResponseHeaders().set("Content-Type", stream ? streamType : "application/json");
    exchange.sendResponseHeaders(200, 0);
    exchange.getResponseBody().write(answer.replace('\'', '"').getBytes(UTF_8));
    exchange.close();
  }

  private static String openAi(boolean stream, boolean tool) {
    String message =
        tool
            ? "{'role':'assistant','tool_calls':[{'index':0,'id':'t','type':'function','function':{'name':'weather','arguments':'{}'}}]}"
            : "{'role':'assistant','content':'Sunny'}";
    String start = "{'id':'r','created':1,'model':'m','choices':[{'index':0,";
    String end =
        "'finish_reason':'%s'}],'usage':{'prompt_tokens':7,'completion_tokens':3,'total_tokens':10}}"
            .formatted(tool ? "tool_calls" : "stop");
    if (!stream) {
      return start + "'message':" + message + "," + end;
    }
    return Stream.of(start + "'delta':" + message + "}]}", start + "'delta':{}," + end, "[DONE]")
        .map(data -> "data: " + data + "\n\n")
        .collect(Collectors.joining());
  }

  private static String anthropic(boolean stream, boolean tool) {
    String toolUse = "{'type':'tool_use','id':'t','name':'weather','input':{}}";
    String stop = tool ? "'stop_reason':'tool_use'" : "'stop_reason':'end_turn'";
    String message =
        "{'id':'r','type':'message','role':'assistant','model':'m','usage':{'input_tokens':7,'output_tokens':3},";
    if (!stream) {
      return message
          + "'content':["
          + (tool ? toolUse : "{'type':'text','text':'Sunny'}")
          + "],"
          + stop
          + "}";
    }
    return event("message_start", ",'message':" + message + "'content':[]}")
        + event(
            "content_block_start",
            ",'index':0,'content_block':" + (tool ? toolUse : "{'type':'text','text':''}"))
        + event(
            "content_block_delta",
            ",'index':0,'delta':"
                + (tool
                    ? "{'type':'input_json_delta','partial_json':'{}'}"
                    : "{'type':'text_delta','text':'Sunny'}"))
        + event("content_block_stop", ",'index':0")
        + event("message_delta", ",'delta':{" + stop + "},'usage':{'output_tokens':3}")
        + event("message_stop", "");
  }

  private static String event(String type, String fields) {
    return "event: %s\ndata: {'type':'%s'%s}\n\n".formatted(type, type, fields);
  }

  private static String ollama(boolean stream, boolean tool) {
    String start =
        "{'model':'m','created_at':'2026-01-01T00:00:00Z','message':{'role':'assistant',";
    String message =
        tool
            ? "'content':'','tool_calls':[{'id':'t','function':{'name':'weather','arguments':{}}}]}"
            : "'content':'Sunny'}";
    String end = ",'done':true,'done_reason':'stop','prompt_eval_count':7,'eval_count':3}\n";
    return stream
        ? start + message + ",'done':false}\n" + start + "'content':''}" + end
        : start + message + end;
  }
}
