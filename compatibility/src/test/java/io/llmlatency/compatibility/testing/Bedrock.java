package io.llmlatency.compatibility.testing;

import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URI;
import java.util.logging.Level;
import java.util.logging.Logger;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.SdkEventLoopGroup;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeAsyncClient;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeAsyncClientBuilder;

/** Bedrock clients for a loopback server, with dummy keys. */
public final class Bedrock {
  /** A client that owns its event loop takes two seconds to close. */
  private static final SdkEventLoopGroup LOOP =
      SdkEventLoopGroup.create(new NioEventLoopGroup(1, new DefaultThreadFactory("bedrock", true)));

  /** The SDK's Netty client logs a stack trace for each refused connection. */
  private static final Logger NETTY = Logger.getLogger("io.netty.channel.DefaultChannelPipeline");

  static {
    NETTY.setLevel(Level.SEVERE);
  }

  private Bedrock() {}

  public static BedrockRuntimeAsyncClientBuilder async(String url) {
    return aimedAt(url, BedrockRuntimeAsyncClient.builder()).httpClientBuilder(netty());
  }

  public static NettyNioAsyncHttpClient.Builder netty() {
    return NettyNioAsyncHttpClient.builder().eventLoopGroup(LOOP);
  }

  public static <B extends AwsClientBuilder<B, ?>> B aimedAt(String url, B builder) {
    return builder
        .endpointOverride(URI.create(url))
        .region(Region.of(Signatures.REGION))
        .credentialsProvider(StaticCredentialsProvider.create(Signatures.CREDENTIALS));
  }
}
