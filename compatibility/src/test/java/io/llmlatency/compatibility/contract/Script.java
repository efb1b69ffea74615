package io.llmlatency.compatibility.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.LlmLatency;
import io.llmlatency.compatibility.testing.Conversation;
import io.llmlatency.compatibility.testing.Dialect;
import io.llmlatency.compatibility.testing.Fixture;
import io.llmlatency.compatibility.testing.Task;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The steps from which the contract's tests are made. Each adapter supplies a caller. */
abstract class Script {
  static final Duration LONG_TIMEOUT = Duration.ofSeconds(90);

  @RegisterExtension final Fixture fixture = new Fixture();
  final Dialect dialect;

  /** The server's side of the latest request. */
  Conversation server;

  /** The proxy of the callers that are made from now on, or null. */
  InetSocketAddress proxy;

  private Caller caller;

  Script(Dialect dialect) {
    this.dialect = dialect;
  }

  abstract Caller connect(Caller.Settings settings);

  /** The measured caller that most tests use. */
  Caller caller() {
    return caller != null ? caller : use(fixture.latency, LONG_TIMEOUT, null);
  }

  /** Replaces the {@link #caller}. */
  Caller use(LlmLatency latency, Duration timeout, Runnable backOff) {
    caller =
        fixture.using(
            connect(new Caller.Settings(fixture.server.url(), latency, timeout, backOff, proxy)));
    return caller;
  }

  Task<Answer> ask(Map<String, String> headers) {
    Caller asking = caller();
    return Task.start(() -> asking.ask(headers));
  }

  /** Makes a request, whose headers come at a moment. */
  Answer open(long millis) {
    return respond(ask(Map.of()), millis);
  }

  <T> T respond(Task<T> asking, long millis) {
    server = fixture.server.accept();
    asking.blocked();
    fixture.at(millis);
    server.respond(200, dialect.contentType());
    return asking.get();
  }

  /** Sends the stream's opening and first token, at a moment, to a caller who is waiting. */
  void firstToken(Iterator<String> answer, long millis) {
    assertThat(deliver(answer::next, millis, dialect.opening(), dialect.token("The")))
        .isEqualTo("The");
  }

  void token(Iterator<String> answer, long millis, String text) {
    assertThat(deliver(answer::next, millis, dialect.token(text))).isEqualTo(text);
  }

  /** Sends the last two tokens and the end, at a moment. */
  void finish(Iterator<String> answer, long millis) {
    Task<Integer> reading = Task.start(() -> drain(answer)).blocked();
    fixture.at(millis);
    server
        .send(
            dialect.token(" sky"),
            dialect.token(" scatters"),
            dialect.finishReason(),
            dialect.terminator())
        .end();
    assertThat(reading.get()).isEqualTo(2);
  }

  /** Plays one whole call, and returns the text that the caller got. */
  String chat(Map<String, String> headers) {
    Task<String> reading = readAll(headers);
    server = fixture.server.accept();
    dialect.serve(server);
    return reading.get();
  }

  Task<String> readAll(Map<String, String> headers) {
    Caller asking = caller();
    return Task.start(() -> asking.ask(headers).rest());
  }

  private <T> T deliver(Callable<T> read, long millis, byte[]... pieces) {
    Task<T> reading = Task.start(read).blocked();
    fixture.at(millis);
    server.send(pieces);
    return reading.get();
  }

  private static int drain(Iterator<String> answer) {
    int count = 0;
    for (; answer.hasNext(); answer.next()) {
      count++;
    }
    return count;
  }
}
