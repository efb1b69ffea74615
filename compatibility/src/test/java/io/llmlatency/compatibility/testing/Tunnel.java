package io.llmlatency.compatibility.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP proxy on loopback, which answers any {@code CONNECT} with a tunnel to one server. */
public final class Tunnel implements AutoCloseable {
  /** The request line and headers of each request for a tunnel. */
  public final List<String> requests = new CopyOnWriteArrayList<>();

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();

  public Tunnel(ScriptedServer server) throws IOException {
    int port = URI.create(server.url()).getPort();
    Task.start(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            sockets.add(client);
            Task.start(() -> connect(client, port));
          }
          return null;
        });
  }

  public InetSocketAddress address() {
    return new InetSocketAddress(listener.getInetAddress(), listener.getLocalPort());
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private long connect(Socket client, int port) throws IOException {
    InputStream in = client.getInputStream();
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) in.readNBytes(1)[0]);
    }
    requests.add(head.toString());
    Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
    sockets.add(server);
    client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
    Task.start(() -> server.getInputStream().transferTo(client.getOutputStream()));
    return in.transferTo(server.getOutputStream());
  }
}
