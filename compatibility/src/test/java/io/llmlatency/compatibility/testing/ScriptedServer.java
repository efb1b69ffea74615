package io.llmlatency.compatibility.testing;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerUpgradeHandler;
import io.netty.handler.codec.http2.CleartextHttp2ServerUpgradeHandler;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2ServerUpgradeCodec;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;

/**
 * A loopback server whose every step the test takes itself. It speaks HTTP/1.1, and HTTP/2 to a
 * client that starts with it.
 */
public final class ScriptedServer implements AutoCloseable {
  private static final EventLoopGroup LOOP =
      new NioEventLoopGroup(1, new DefaultThreadFactory("scripted-server", true));
  private static final int MAX_REQUEST_BYTES = 1 << 20;

  private final BlockingQueue<Conversation> requests = new LinkedBlockingQueue<>();
  private final ChannelGroup channels = new DefaultChannelGroup(LOOP.next(), true);
  private final String endpoint;
  private volatile boolean upgrades;
  private volatile boolean tls;

  public ScriptedServer() {
    Channel listener =
        new ServerBootstrap()
            .group(LOOP)
            .channel(NioServerSocketChannel.class)
            .childHandler(initializer(this::setUpConnection))
            .bind(InetAddress.getLoopbackAddress(), 0)
            .syncUninterruptibly()
            .channel();
    channels.add(listener);
    endpoint = "127.0.0.1:" + ((InetSocketAddress) listener.localAddress()).getPort();
  }

  public String endpoint() {
    return endpoint;
  }

  public String url() {
    return (tls ? "https://" : "http://") + endpoint;
  }

  /** Grants a client's wish to change to HTTP/2. */
  public void allowUpgrades() {
    upgrades = true;
  }

  /** Speaks TLS from now on, with the certificate of {@link Tls}. */
  public void useTls() {
    tls = true;
  }

  /** Waits for the next request. */
  public Conversation accept() {
    return Await.next(requests, "a request");
  }

  @Override
  public void close() {
    channels.close().syncUninterruptibly();
  }

  private void setUpConnection(Channel connection) {
    channels.add(connection);
    if (tls) {
      SSLEngine engine = Tls.CONTEXT.createSSLEngine();
      engine.setUseClientMode(false);
      engine.setHandshakeApplicationProtocolSelector(
          (unused, offered) -> offered.contains("h2") ? "h2" : "");
      connection.pipeline().addLast(new SslHandler(engine));
    }
    HttpServerCodec http1 = new HttpServerCodec();
    HttpServerUpgradeHandler upgrade =
        new HttpServerUpgradeHandler(
            http1,
            protocol -> upgrades ? new Http2ServerUpgradeCodec(http2(), streams()) : null,
            MAX_REQUEST_BYTES);
    ChannelHandler priorKnowledge =
        initializer(channel -> channel.pipeline().addLast(http2(), streams()));
    connection
        .pipeline()
        .addLast(new CleartextHttp2ServerUpgradeHandler(http1, upgrade, priorKnowledge));
    addReceiver(connection);
  }

  private static Http2FrameCodec http2() {
    return Http2FrameCodecBuilder.forServer()
        .gracefulShutdownTimeoutMillis(0)
        // Netty drops a connection after 200 resets, and a test may close more streams early.
        .decoderEnforceMaxRstFramesPerWindow(0, 0)
        .build();
  }

  private ChannelHandler streams() {
    return new Http2MultiplexHandler(
        initializer(
            stream -> {
              stream.pipeline().addLast(new Http2StreamFrameToHttpObjectCodec(true));
              addReceiver(stream);
            }));
  }

  private void addReceiver(Channel channel) {
    channel
        .pipeline()
        .addLast(
            new HttpObjectAggregator(MAX_REQUEST_BYTES),
            new SimpleChannelInboundHandler<FullHttpRequest>() {
              @Override
              protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
                requests.add(new Conversation(channel, request));
              }

              @Override
              public void exceptionCaught(ChannelHandlerContext context, Throwable reset) {
                ChannelFuture unused = context.close();
              }
            });
  }

  private static ChannelHandler initializer(Consumer<Channel> setUp) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        setUp.accept(channel);
      }
    };
  }
}
