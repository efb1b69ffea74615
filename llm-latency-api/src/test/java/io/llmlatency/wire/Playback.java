package io.llmlatency.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.llmlatency.call.CallRecord;
import io.llmlatency.http.HttpExchange;
import io.llmlatency.testing.FakeRequest;
import io.llmlatency.testing.Rig;
import java.util.Map;
import java.util.TreeMap;

/** One exchange on a fake clock. In its JSON, single quotes stand for double ones. */
final class Playback {
  static final String CHAT = "/v1/chat/completions";
  static final String STREAMED = "{'model':'m','stream':true}";

  final Rig rig;
  final HttpExchange exchange;
  private final Framing framing;
  private double now;

  Playback(Rig rig, String path, String request, Framing framing, String... headers) {
    Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byName.put("Content-Type", framing.contentType);
    for (int i = 0; i < headers.length; i += 2) {
      byName.put(headers[i], headers[i + 1]);
    }
    this.rig = rig;
    this.framing = framing;
    this.exchange = rig.send(FakeRequest.of(path, json(request)));
    exchange.responseStarted(200, byName::get);
  }

  static Playback stream(String path, Framing framing, String... headers) {
    return new Playback(new Rig(), path, STREAMED, framing, headers);
  }

  static Playback sse(String path, String... headers) {
    return stream(path, Framing.SSE, headers);
  }

  /** Returns the call that this body answers at once. */
  static CallRecord whole(String path, String body, String... headers) {
    return new Playback(new Rig(), path, "{'model':'m','messages':[]}", Framing.WHOLE, headers)
        .events(body)
        .end();
  }

  static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  /** Returns a Chat chunk with these members in its delta. */
  static String delta(String members) {
    return "{'choices':[{'index':0,'delta':{" + members + "},'finish_reason':null}]}";
  }

  /** Delivers each event 100 ms after the one before. */
  Playback events(String... events) {
    for (String event : events) {
      tick().bytes(framing.frame(json(event)));
    }
    return this;
  }

  /** Delivers text as it is, 100 ms after what came before. */
  Playback text(String text) {
    return tick().bytes(json(text).getBytes(UTF_8));
  }

  Playback tick() {
    exchange.awaitingBody();
    now += 100;
    rig.clock.at(now);
    return this;
  }

  Playback bytes(byte[] bytes) {
    return bytes(bytes, 0, bytes.length);
  }

  Playback bytes(byte[] bytes, int from, int to) {
    exchange.bodyReceived(bytes, from, to - from);
    return this;
  }

  /** Ends the body, 100 ms later. */
  CallRecord end() {
    tick().exchange.bodyEnded();
    CallRecord call = rig.onlyCall();
    rig.latency.close();
    return call;
  }
}
