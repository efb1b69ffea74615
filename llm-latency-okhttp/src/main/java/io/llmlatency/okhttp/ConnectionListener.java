package io.llmlatency.okhttp;

import io.llmlatency.http.HttpExchange;
import io.llmlatency.http.HttpExchange.Step;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import okhttp3.Call;
import okhttp3.Connection;
import okhttp3.EventListener;
import okhttp3.Handshake;
import okhttp3.Protocol;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Reports what only an event listener sees of one call: its start, connecting and uploading. */
final class ConnectionListener extends EventListener {
  /** From OkHttp 5.4 on. */
  private static final @Nullable Method ADD_EVENT_LISTENER =
      Arrays.stream(Call.class.getMethods())
          .filter(method -> method.getName().equals("addEventListener"))
          .findAny()
          .orElse(null);

  private final RunningCalls calls;
  private final Handshakes handshakes = new Handshakes();
  private volatile @Nullable RunningCall running;
  private long requestStart;

  private ConnectionListener(RunningCalls calls) {
    this.calls = calls;
  }

  /** Listens to the rest of a call that has reached the interceptor, if OkHttp allows that. */
  static void addIfPossible(Call call, RunningCall running, RunningCalls calls) {
    if (ADD_EVENT_LISTENER == null) {
      return;
    }
    ConnectionListener listener = new ConnectionListener(calls);
    listener.running = running;
    try {
      ADD_EVENT_LISTENER.invoke(call, listener);
      running.listenerAdded();
    } catch (ReflectiveOperationException e) {
      // The call is measured as on older versions.
    }
  }

  /** Gives each call this listener beside the user's. */
  record Factory(EventListener.Factory users, RunningCalls calls) implements EventListener.Factory {
    static Factory around(EventListener.Factory existing, RunningCalls calls) {
      return existing instanceof Factory earlier && earlier.calls.recorder() == calls.recorder()
          ? new Factory(earlier.users, calls)
          : new Factory(existing, calls);
    }

    @Override
    public EventListener create(Call call) {
      ConnectionListener own = new ConnectionListener(calls);
      EventListener other = users.create(call);
      return other == EventListener.NONE
          ? own
          : ListenerPair.of(ListenerPair.of(own, other), own.new AfterUsers());
    }
  }

  /** Keeps the time that the user's listener takes out of the handshake. */
  private final class AfterUsers extends EventListener {
    @Override
    public void connectStart(Call call, InetSocketAddress address, Proxy proxy) {
      handshakes.connectStarted(address, now());
    }
  }

  @Override
  public void callStart(Call call) {
    running = calls.add(call);
  }

  @Override
  public void dnsStart(Call call, String host) {
    report(HttpExchange::stepStarted);
  }

  @Override
  public void dnsEnd(Call call, String host, List<InetAddress> addresses) {
    report(exchange -> exchange.stepEnded(Step.DNS));
  }

  @Override
  public void connectStart(Call call, InetSocketAddress address, Proxy proxy) {
    if (!handshakes.isConnecting()) {
      report(HttpExchange::stepStarted);
    }
    ConnectClasses.load();
    handshakes.connectStarted(address, now()); // Last, so that none of this is in the handshake.
  }

  @Override
  public void secureConnectStart(Call call) {
    tcpConnected();
    report(HttpExchange::stepStarted);
  }

  @Override
  public void secureConnectEnd(Call call, @Nullable Handshake handshake) {
    report(exchange -> exchange.stepEnded(Step.TLS));
  }

  @Override
  public void connectEnd(
      Call call, InetSocketAddress address, Proxy proxy, @Nullable Protocol protocol) {
    tcpConnected();
    handshakes.opened(address);
  }

  @Override
  public void connectionAcquired(Call call, Connection connection) {
    handshakes.acquired(connection);
    reportRoundTrip();
  }

  @Override
  public void requestHeadersStart(Call call) {
    requestStart = now();
    report(HttpExchange::requestStarted);
  }

  @Override
  public void requestBodyEnd(Call call, long bytes) {
    report(exchange -> exchange.requestSent(bytes));
  }

  @Override
  public void responseHeadersEnd(Call call, Response response) {
    handshakes.responseTook(now() - requestStart);
    reportRoundTrip();
    if (response.code() >= 400) {
      report(HttpExchange::refused);
    }
  }

  @Override
  public void callEnd(Call call) {
    calls.remove(call);
  }

  @Override
  public void callFailed(Call call, IOException failure) {
    calls.remove(call);
  }

  @Override
  public void canceled(Call call) {
    RunningCall started = running;
    if (started != null) {
      started.cancelled();
    }
  }

  private void tcpConnected() {
    if (handshakes.tcpConnected(now())) {
      report(exchange -> exchange.stepEnded(Step.CONNECT));
    }
  }

  private void reportRoundTrip() {
    handshakes.roundTrip().ifPresent(time -> report(exchange -> exchange.handshake(time)));
  }

  private void report(Consumer<HttpExchange> event) {
    RunningCall started = running;
    if (started != null) {
      started.report(event);
    }
  }

  private long now() {
    return calls.recorder().nanoTime();
  }
}
