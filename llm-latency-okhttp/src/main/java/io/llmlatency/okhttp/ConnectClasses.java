package io.llmlatency.okhttp;

import java.io.IOException;
import java.net.Socket;
import java.util.List;
import okhttp3.Call;

/**
 * Loads what OkHttp first uses between the two events that time a handshake. Otherwise a JVM's
 * first handshake holds 10 to 100 ms of class loading. Nothing is bound, resolved or sent.
 *
 * <p>The names are from {@code -Xlog:class+load} on OkHttp 4.12 and 5.5, and JDK 17 and 25. {@code
 * FirstHandshakeTest} fails if several are missing.
 */
final class ConnectClasses {
  private static final List<String> NAMES =
      List.of(
          "java.net.Socket$SocketInputStream",
          "java.net.Socket$SocketOutputStream",
          "java.net.SocksSocketImpl$3",
          "sun.net.NetHooks",
          "sun.nio.ch.NioSocketImpl$1",
          "sun.nio.ch.NioSocketImpl$2",
          "okio.RealBufferedSource",
          "okio.RealBufferedSink",
          // OkHttp 4
          "okio.AsyncTimeout$sink$1",
          "okio.AsyncTimeout$source$1",
          "okio.InputStreamSource",
          "okio.OutputStreamSink",
          "okio.SocketAsyncTimeout",
          // OkHttp 5
          "okhttp3.internal.connection.BufferedSocketKt",
          "okhttp3.internal.connection.BufferedSocketKt$asBufferedSocket$1",
          "okhttp3.internal.connection.ConnectPlan$WhenMappings",
          "okhttp3.internal.connection.RealConnection",
          "okhttp3.internal.connection.RoutePlanner$ConnectResult",
          "okhttp3.internal.http2.Http2Connection$Listener",
          "okio.internal.DefaultSocket",
          "okio.internal.DefaultSocket$SocketSink",
          "okio.internal.DefaultSocket$SocketSource",
          "okio.internal.SocketAsyncTimeout");

  private static volatile boolean loaded;

  private ConnectClasses() {}

  static void load() {
    if (loaded) {
      return;
    }
    try (Socket unconnected = new Socket()) {
      unconnected.setSoTimeout(1); // Makes the JDK load its native libraries.
    } catch (IOException | RuntimeException noSocket) {
      // Then the call will have none either.
    }
    for (String name : NAMES) {
      try {
        Class.forName(name, /* initialize= */ true, Call.class.getClassLoader());
      } catch (ClassNotFoundException | LinkageError otherVersion) {
        // What is not there takes no time.
      }
    }
    loaded = true;
  }
}
