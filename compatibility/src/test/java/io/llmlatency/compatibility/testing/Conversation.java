package io.llmlatency.compatibility.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.util.Map;
import java.util.TreeMap;

/** One request as the server got it, and the server's side of the response. */
public final class Conversation {
  private final Channel channel;
  private final String target;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final String body;

  Conversation(Channel channel, FullHttpRequest request) {
    this.channel = channel;
    this.target = request.uri();
    this.body = new String(ByteBufUtil.getBytes(request.content()), UTF_8);
    request
        .headers()
        .forEach(
            header -> headers.merge(header.getKey(), header.getValue(), (a, b) -> a + ", " + b));
  }

  /** The path and the query. */
  public String target() {
    return target;
  }

  public Map<String, String> headers() {
    return headers;
  }

  public String body() {
    return body;
  }

  public boolean isHttp2() {
    return channel instanceof Http2StreamChannel;
  }

  /** Sends the headers. A body follows in pieces. */
  public Conversation respond(int status, String contentType) {
    return respond(status, Map.of("Content-Type", contentType));
  }

  public Conversation respond(int status, Map<String, String> responseHeaders) {
    HttpResponse head =
        new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
    responseHeaders.forEach(head.headers()::set);
    HttpUtil.setTransferEncodingChunked(head, true);
    return write(head);
  }

  /** Sends a whole JSON response. */
  public void reply(int status, String json) {
    respond(status, Map.of("Content-Type", "application/json", "Retry-After-Ms", "1"))
        .send(json.getBytes(UTF_8))
        .end();
  }

  /** Sends the pieces in one write. */
  public Conversation send(byte[]... pieces) {
    return write(new DefaultHttpContent(Unpooled.copiedBuffer(pieces)));
  }

  public void end() {
    write(LastHttpContent.EMPTY_LAST_CONTENT);
  }

  /** Closes the connection in the middle of things. */
  public void breakOff() {
    ChannelHandlerContext socket =
        (isHttp2() ? channel.parent() : channel).pipeline().firstContext();
    if (socket != null) { // The client may have been first.
      socket.close().awaitUninterruptibly();
    }
  }

  /** Waits until the client has closed the connection or reset the stream. */
  public void awaitHangUp() {
    assertThat(channel.closeFuture().awaitUninterruptibly(Await.PATIENCE.toMillis()))
        .as("the client hung up")
        .isTrue();
  }

  private Conversation write(Object message) {
    assertThat(channel.writeAndFlush(message).awaitUninterruptibly(Await.PATIENCE.toMillis()))
        .as("the client read on")
        .isTrue();
    return this;
  }
}
