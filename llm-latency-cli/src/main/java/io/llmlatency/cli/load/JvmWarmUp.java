package io.llmlatency.cli.load;

import io.llmlatency.LlmLatency;
import io.llmlatency.cli.workload.Batch;
import io.llmlatency.cli.workload.CallShape;
import io.llmlatency.cli.workload.Generator;
import io.llmlatency.cli.workload.ProbeRequest;
import io.llmlatency.cli.workload.Target;
import java.io.IOException;
import java.net.Proxy;
import java.time.Duration;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;

/**
 * Runs the measured code against a server inside this process. A cold JVM takes hundreds of
 * milliseconds over its first call, which would otherwise be blamed on the network or the model.
 */
public final class JvmWarmUp {
  private static final int CALLS = 4;
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);
  private static final CallShape CALL = new CallShape(20, 0, 40, /* streamed= */ true);

  private JvmWarmUp() {}

  /**
   * Makes a few calls, each on a new connection. None leaves the process.
   *
   * @param library listeners like the real ones, whose results are thrown away
   * @param tls whether the real calls will use TLS
   */
  public static void run(LlmLatency.Builder library, OkHttpClient realClient, boolean tls)
      throws IOException {
    OkHttpClient.Builder builder =
        realClient
            .newBuilder()
            .connectionPool(new ConnectionPool())
            .proxy(Proxy.NO_PROXY)
            .callTimeout(CALL_TIMEOUT);
    HandshakeCertificates certificates = tls ? selfSigned() : null;
    if (certificates != null) {
      builder.sslSocketFactory(certificates.sslSocketFactory(), certificates.trustManager());
    }
    OkHttpClient client = builder.build();
    try (SimulatedServer server =
            SimulatedServer.start(
                SimulatedServer.Capacity.INSTANT,
                certificates == null ? null : certificates.sslContext());
        Sender sender = new Sender(library, client)) {
      Batch calls = new Generator(/* seed= */ 0).warmUp(CALL, CALLS);
      for (int i = 0; i < CALLS; i++) {
        ProbeRequest request = calls.requests().apply(i).to(Target.of(server.url(), "m"));
        sender.send(request, calls.scenario(), System.nanoTime());
        client.connectionPool().evictAll();
      }
    }
    // Otherwise the garbage of start-up would be collected in the middle of a call.
    System.gc();
  }

  private static HandshakeCertificates selfSigned() {
    HeldCertificate own =
        new HeldCertificate.Builder().addSubjectAlternativeName(SimulatedServer.HOST).build();
    return new HandshakeCertificates.Builder()
        .heldCertificate(own)
        .addTrustedCertificate(own.certificate())
        .build();
  }
}
