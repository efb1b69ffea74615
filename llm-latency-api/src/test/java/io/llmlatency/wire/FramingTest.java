package io.llmlatency.wire;

import static io.llmlatency.wire.Playback.CHAT;
import static io.llmlatency.wire.Playback.delta;
import static io.llmlatency.wire.Playback.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Reply;
import io.llmlatency.call.Usage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.eventstream.HeaderValue;

class FramingTest {
  private static final String TEXT = delta("'content':'a'");
  private static final String USAGE = "{'usage':{'prompt_tokens':30,'completion_tokens':5}}";
  private static final String PART = "{'candidates':[{'content':{'parts':[{'text':']'}]}}]}";

  @Test
  void legalEventStreamReadsTheSameAtEveryCut() {
    String text = delta("'content':'é\u2028'");
    String twoLines = USAGE.replace(",", ",\r\ndata: ");
    byte[] body = json("\uFEFFdata:" + text + "\r\n\r\ndata:" + twoLines + "\r\r").getBytes(UTF_8);
    for (int cut = 0; cut <= body.length; cut++) {
      Reply reply =
          Playback.sse(CHAT).bytes(body, 0, cut).bytes(body, cut, body.length).end().reply();

      assertThat(reply.outputChunks()).contains(1L);
      assertThat(reply.usage()).isEqualTo(Usage.of(30, 5));
    }
  }

  @Test
  void lastEventNeedsNoBlankLine() {
    assertThat(Playback.sse(CHAT).events(TEXT).text("data: [DONE]").end().outcome())
        .isEqualTo(Outcome.OK);
  }

  @Test
  void arrayIsAStreamThatEndsAtItsBracket() {
    CallRecord call =
        Playback.stream(Sample.GEMINI.path, Framing.WHOLE)
            .text("[" + PART)
            .text("\n,\r\n" + PART)
            .text("\n]")
            .end();

    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.timeline().firstToken()).contains(ofMillis(100));
    assertThat(call.timeline().lastToken()).contains(ofMillis(200));
    assertThat(call.duration()).isEqualTo(ofMillis(300));
  }

  @Test
  void bareErrorBetweenEventsIsAnError() {
    CallRecord call =
        Sample.GEMINI.open().events(PART).text("{\n  'error': {\n    'code': 503\n  }\n}\n").end();

    assertThat(call.outcome()).isEqualTo(Outcome.ERROR);
  }

  @ParameterizedTest
  @ValueSource(strings = {"exception", "error"})
  void awsFailureIsFoundBehindHeadersOfEveryType(String messageType) {
    Map<String, HeaderValue> headers = new LinkedHashMap<>();
    headers.put("true", HeaderValue.fromBoolean(true));
    headers.put("false", HeaderValue.fromBoolean(false));
    headers.put("byte", HeaderValue.fromByte((byte) 7));
    headers.put("short", HeaderValue.fromShort((short) 7));
    headers.put("integer", HeaderValue.fromInteger(7));
    headers.put("long", HeaderValue.fromLong(7));
    headers.put("bytes", HeaderValue.fromByteArray(new byte[300]));
    headers.put("timestamp", HeaderValue.fromTimestamp(Instant.EPOCH));
    headers.put("uuid", HeaderValue.fromUuid(new UUID(7, 7)));
    headers.put(":message-type", HeaderValue.fromString(messageType));

    CallRecord call = Sample.BEDROCK_CONVERSE.open().bytes(Framing.awsFrame(headers, "")).end();

    assertThat(call.outcome()).isEqualTo(Outcome.ERROR);
    assertThat(call.flags()).doesNotContain(Flag.UNREADABLE);
  }

  @Test
  void awsFrameWithAnyByteChangedIsUnreadable() {
    byte[] frame = Framing.AWS.frame(Sample.BEDROCK_CONVERSE.chunk("a", 1));
    for (int i = 0; i < frame.length; i++) {
      byte[] corrupt = frame.clone();
      corrupt[i] ^= 1;

      CallRecord call = Sample.BEDROCK_CONVERSE.open().bytes(corrupt).end();

      assertThat(call.flags()).contains(Flag.UNREADABLE);
      assertThat(call.timeline().firstToken()).isEmpty();
    }
  }

  @Test
  void gzipMayHoldOneMemberForEachEvent() throws IOException {
    Playback playback = Playback.sse(CHAT, "Content-Encoding", "gzip");
    for (String event : List.of(TEXT, USAGE)) {
      ByteArrayOutputStream member = new ByteArrayOutputStream();
      try (GZIPOutputStream gzip = new GZIPOutputStream(member)) {
        gzip.write(Framing.SSE.frame(json(event)));
      }
      playback.tick().bytes(member.toByteArray());
    }

    assertThat(playback.end().reply().usage()).isEqualTo(Usage.of(30, 5));
  }

  @Test
  void eventInTheSamePieceAsCorruptGzipStillCounts() throws IOException {
    ByteArrayOutputStream piece = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(piece, /* syncFlush= */ true)) {
      gzip.write(Framing.SSE.frame(json(USAGE)));
      gzip.flush();
      piece.write(0xff);
    }

    CallRecord call =
        Playback.sse(CHAT, "Content-Encoding", "gzip").bytes(piece.toByteArray()).end();

    assertThat(call.reply().usage()).isEqualTo(Usage.of(30, 5));
    assertThat(call.flags()).contains(Flag.UNREADABLE);
  }

  @Test
  void earlyCountOfAStreamThatBecameUnreadableDoesNotSetItsPace() {
    CallRecord call =
        Playback.stream(CHAT, Framing.JSON_LINES)
            .events("{'usage':{'completion_tokens':2}}", TEXT, TEXT, TEXT, "<html>")
            .end();

    assertThat(call.timePerOutputToken()).contains(ofMillis(100));
    assertThat(call.flags()).contains(Flag.UNREADABLE, Flag.CHUNKS_AS_TOKENS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"br", "gzip"})
  void bodyThatCannotBeDecodedIsFlaggedAndNoFailure(String encoding) {
    CallRecord call = Playback.sse(CHAT, "Content-Encoding", encoding).events(TEXT, USAGE).end();

    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.flags()).contains(Flag.UNREADABLE);
    assertThat(call.timeline().firstToken()).isEmpty();
    assertThat(call.reply().outputChunks()).isEmpty();
    assertThat(call.duration()).isEqualTo(ofMillis(300));
  }

  @Test
  void pageInPlaceOfAnAnswerIsFlagged() {
    assertThat(Playback.whole(CHAT, "<html>Sign in</html>").flags()).contains(Flag.UNREADABLE);
  }

  @Test
  void streamInAnUnknownDialectIsFlaggedNotTruncated() {
    String word = "{'value':'a'}";

    CallRecord call = Playback.sse(CHAT).events(word, word, word).end();

    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.flags()).contains(Flag.UNREADABLE);
    assertThat(Playback.sse(CHAT).events(delta("'role':'assistant'")).end().outcome())
        .isEqualTo(Outcome.TRUNCATED);
  }

  static Stream<String> malformed() {
    return Stream.of("{'a':}", "{'a':{'b':1}", "{'a':'b", "{'a':" + "[".repeat(100_000) + "}");
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("malformed")
  void malformedEventCostsOnlyItself(String event) {
    for (Framing framing : List.of(Framing.SSE, Framing.JSON_LINES)) {
      CallRecord call = Playback.stream(CHAT, framing).events(TEXT, event, TEXT, USAGE).end();

      assertThat(call.flags()).contains(Flag.UNREADABLE);
      assertThat(call.reply().outputChunks()).contains(2L);
      assertThat(call.reply().usage()).isEqualTo(Usage.of(30, 5));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SSE", "JSON_LINES"})
  void lineThatNeverEndsIsGivenUp(Framing framing) {
    byte[] mebibyte = "x".repeat(1 << 20).getBytes(UTF_8);
    Playback playback = Playback.stream(CHAT, framing).events(TEXT, TEXT).text("{'a':");
    for (int i = 0; i < 100; i++) {
      playback.bytes(mebibyte);
    }

    CallRecord call = playback.end();
    assertThat(call.flags()).contains(Flag.UNREADABLE);
    assertThat(call.timeline().firstToken()).contains(ofMillis(100));
  }

  @ParameterizedTest
  @EnumSource(names = {"SSE", "JSON_LINES", "AWS"})
  void usageAfterMegabytesOfAnswerAndLogProbabilitiesCounts(Framing framing) {
    String event =
        "{'answer':'"
            + "x".repeat(5 << 20)
            + "','logprobs':["
            + "{'p':-0.5},".repeat(200_000)
            + "{}],"
            + USAGE.substring(1);

    assertThat(Playback.stream(CHAT, framing).events(event).end().reply().usage())
        .isEqualTo(Usage.of(30, 5));
  }

  @ParameterizedTest
  @EnumSource(names = {"SSE", "JSON_LINES"})
  void largeEventThatArrivesInPiecesKeepsWhatFollowsItsLargeValues(Framing framing) {
    String event =
        "{'choices':[{'delta':{'content':'"
            + "x".repeat(40 << 20)
            + "'},'logprobs':{'content':["
            + "{'p':-0.5},".repeat(200_000)
            + "{}]},'finish_reason':'length'}],"
            + USAGE.substring(1);
    byte[] frame = framing.frame(json(event));
    Playback playback = Playback.stream(CHAT, framing);

    for (int from = 0; from < frame.length; from += 8_191) {
      playback.bytes(frame, from, Math.min(frame.length, from + 8_191));
    }

    Reply reply = playback.end().reply();
    assertThat(reply.outputChunks()).contains(1L);
    assertThat(reply.finishReason()).contains("length");
    assertThat(reply.usage()).isEqualTo(Usage.of(30, 5));
  }
}
