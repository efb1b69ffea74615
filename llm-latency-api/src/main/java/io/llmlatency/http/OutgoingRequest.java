package io.llmlatency.http;

import io.llmlatency.call.ClientTimeouts;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An adapter's view of a request that is about to be sent. It is not kept. */
public interface OutgoingRequest {

  /** The method, in upper case. */
  String method();

  /** The host name or address. An IPv6 address may be in brackets. */
  String host();

  /** The port, also when it is the scheme's default. */
  int port();

  /** The path, percent-encoded and without its query. */
  String path();

  /** Returns a header's value, whatever the case of its name. */
  @Nullable String header(String name);

  /** The names of the headers, by which a guard finds a signature. Others need not give them. */
  default Collection<String> headerNames() {
    return List.of();
  }

  /**
   * Writes the body to the sink and returns true, if that cannot affect the request. Otherwise
   * returns false, and the adapter reports the body with {@link HttpExchange#requestBodySink}.
   */
  boolean peekBody(BodySink sink) throws IOException;

  /** The client's timeouts for this request. Those left unknown are sought in the SDK's headers. */
  default ClientTimeouts timeouts() {
    return ClientTimeouts.UNKNOWN;
  }

  /** Whether the SDK, or an agent in it, records a span of this call, with its token counts. */
  default boolean tracedByClient() {
    return false;
  }

  /**
   * Whether the current thread is the caller's, and waits for the response. An SDK's retries then
   * come on this thread too, which tells them from those of another call with the same body.
   */
  default boolean blocksCaller() {
    return false;
  }

  /**
   * Whether a retry number in the headers may be another process's, as when a gateway passes its
   * users' headers on. The request then continues no earlier attempt, however alike they are.
   */
  default boolean mayBeForwarded() {
    return false;
  }

  /**
   * Whether the client has had the request since its {@link CallOrigin} was captured, so that the
   * time until it is reported is the network's.
   */
  default boolean connectingSinceOrigin() {
    return false;
  }
}
