package io.llmlatency.okhttp;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.util.Arrays;
import java.util.List;
import okhttp3.Call;
import okhttp3.Connection;
import okhttp3.EventListener;
import okhttp3.Handshake;
import okhttp3.HttpUrl;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Passes each event to two listeners. */
final class ListenerPair extends EventListener {
  /** OkHttp's own way, from 5.3 on. It also knows the events that came after 4.12. */
  private static final @Nullable Method PLUS =
      Arrays.stream(EventListener.class.getMethods())
          .filter(method -> method.getName().equals("plus"))
          .findAny()
          .orElse(null);

  private final EventListener first;
  private final EventListener second;

  private ListenerPair(EventListener first, EventListener second) {
    this.first = first;
    this.second = second;
  }

  static EventListener of(EventListener first, EventListener second) {
    if (PLUS == null) {
      return new ListenerPair(first, second);
    }
    try {
      return (EventListener) PLUS.invoke(first, second);
    } catch (ReflectiveOperationException e) {
      return new ListenerPair(first, second);
    }
  }

  @Override
  public void callStart(Call call) {
    first.callStart(call);
    second.callStart(call);
  }

  @Override
  public void proxySelectStart(Call call, HttpUrl url) {
    first.proxySelectStart(call, url);
    second.proxySelectStart(call, url);
  }

  @Override
  public void proxySelectEnd(Call call, HttpUrl url, List<Proxy> proxies) {
    first.proxySelectEnd(call, url, proxies);
    second.proxySelectEnd(call, url, proxies);
  }

  @Override
  public void dnsStart(Call call, String host) {
    first.dnsStart(call, host);
    second.dnsStart(call, host);
  }

  @Override
  public void dnsEnd(Call call, String host, List<InetAddress> addresses) {
    first.dnsEnd(call, host, addresses);
    second.dnsEnd(call, host, addresses);
  }

  @Override
  public void connectStart(Call call, InetSocketAddress address, Proxy proxy) {
    first.connectStart(call, address, proxy);
    second.connectStart(call, address, proxy);
  }

  @Override
  public void secureConnectStart(Call call) {
    first.secureConnectStart(call);
    second.secureConnectStart(call);
  }

  @Override
  public void secureConnectEnd(Call call, @Nullable Handshake handshake) {
    first.secureConnectEnd(call, handshake);
    second.secureConnectEnd(call, handshake);
  }

  @Override
  public void connectEnd(
      Call call, InetSocketAddress address, Proxy proxy, @Nullable Protocol protocol) {
    first.connectEnd(call, address, proxy, protocol);
    second.connectEnd(call, address, proxy, protocol);
  }

  @Override
  public void connectFailed(
      Call call,
      InetSocketAddress address,
      Proxy proxy,
      @Nullable Protocol protocol,
      IOException failure) {
    first.connectFailed(call, address, proxy, protocol, failure);
    second.connectFailed(call, address, proxy, protocol, failure);
  }

  @Override
  public void connectionAcquired(Call call, Connection connection) {
    first.connectionAcquired(call, connection);
    second.connectionAcquired(call, connection);
  }

  @Override
  public void connectionReleased(Call call, Connection connection) {
    first.connectionReleased(call, connection);
    second.connectionReleased(call, connection);
  }

  @Override
  public void requestHeadersStart(Call call) {
    first.requestHeadersStart(call);
    second.requestHeadersStart(call);
  }

  @Override
  public void requestHeadersEnd(Call call, Request request) {
    first.requestHeadersEnd(call, request);
    second.requestHeadersEnd(call, request);
  }

  @Override
  public void requestBodyStart(Call call) {
    first.requestBodyStart(call);
    second.requestBodyStart(call);
  }

  @Override
  public void requestBodyEnd(Call call, long bytes) {
    first.requestBodyEnd(call, bytes);
    second.requestBodyEnd(call, bytes);
  }

  @Override
  public void requestFailed(Call call, IOException failure) {
    first.requestFailed(call, failure);
    second.requestFailed(call, failure);
  }

  @Override
  public void responseHeadersStart(Call call) {
    first.responseHeadersStart(call);
    second.responseHeadersStart(call);
  }

  @Override
  public void responseHeadersEnd(Call call, Response response) {
    first.responseHeadersEnd(call, response);
    second.responseHeadersEnd(call, response);
  }

  @Override
  public void responseBodyStart(Call call) {
    first.responseBodyStart(call);
    second.responseBodyStart(call);
  }

  @Override
  public void responseBodyEnd(Call call, long bytes) {
    first.responseBodyEnd(call, bytes);
    second.responseBodyEnd(call, bytes);
  }

  @Override
  public void responseFailed(Call call, IOException failure) {
    first.responseFailed(call, failure);
    second.responseFailed(call, failure);
  }

  @Override
  public void callEnd(Call call) {
    first.callEnd(call);
    second.callEnd(call);
  }

  @Override
  public void callFailed(Call call, IOException failure) {
    first.callFailed(call, failure);
    second.callFailed(call, failure);
  }

  @Override
  public void canceled(Call call) {
    first.canceled(call);
    second.canceled(call);
  }

  @Override
  public void satisfactionFailure(Call call, Response response) {
    first.satisfactionFailure(call, response);
    second.satisfactionFailure(call, response);
  }

  @Override
  public void cacheHit(Call call, Response response) {
    first.cacheHit(call, response);
    second.cacheHit(call, response);
  }

  @Override
  public void cacheMiss(Call call) {
    first.cacheMiss(call);
    second.cacheMiss(call);
  }

  @Override
  public void cacheConditionalHit(Call call, Response cached) {
    first.cacheConditionalHit(call, cached);
    second.cacheConditionalHit(call, cached);
  }
}
