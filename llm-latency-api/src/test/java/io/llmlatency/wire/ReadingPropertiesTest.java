package io.llmlatency.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.llmlatency.call.CallRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;

@PropertyDefaults(tries = 300)
class ReadingPropertiesTest {
  private static final String SEED = "20261231";
  private static final byte[] TELLING_BYTES = "\"\\{}[],:019.-eEu tn\0é".getBytes(UTF_8);

  @Property(seed = SEED)
  void anyCutReadsTheSame(@ForAll Sample sample, @ForAll Random random) {
    Playback playback = sample.open();
    for (String event : sample.events) {
      deliverInPieces(sample.framing.frame(event), playback.tick(), random);
    }

    assertThat(playback.end()).isEqualTo(sample.play());
  }

  @Property(seed = SEED)
  void anyKeyOrderSpacingLineEndingAndUnknownPartReadsTheSame(
      @ForAll Sample sample, @ForAll Random random) throws IOException {
    Playback playback = sample.open();
    String lineEnd = pick(random, "\n", "\r\n", "\r");
    for (String event : sample.events) {
      playback.tick();
      String unknown = Playback.json("{'type':'news','event_type':'news','news':{'text':'x'}}");
      for (String json : List.of(unknown, rewritten(event, random))) {
        byte[] frame = sample.framing.frame(json);
        if (sample.framing == Framing.SSE) {
          String fields = pick(random, "", ": ping\n", "event: any\n", "id: 7\nretry: 10\n");
          frame = (fields + new String(frame, UTF_8)).replace("\n", lineEnd).getBytes(UTF_8);
        }
        deliverInPieces(frame, playback, random);
      }
    }

    assertThat(playback.end()).isEqualTo(sample.play());
  }

  @Property(seed = SEED, tries = 1_500)
  void mutatedBytesNeverThrow(@ForAll Sample sample, @ForAll Random random) {
    Playback playback = sample.open();
    for (String event : sample.events) {
      // Only a mutation inside the frame gets past Amazon's checksums.
      byte[] frame =
          random.nextBoolean()
              ? mutated(sample.framing.frame(event), random)
              : sample.framing.frame(new String(mutated(event.getBytes(UTF_8), random), UTF_8));
      deliverInPieces(frame, playback.tick(), random);
    }

    CallRecord call = playback.end();
    assertThat(call.phases().values().stream().reduce(Duration::plus)).contains(call.duration());
  }

  /** An empty event says nothing, but leaves no template: the event after it is parsed in full. */
  @Property(seed = SEED, tries = 1_000)
  void templateAgreesWithTheFullParse(@ForAll Sample sample, @ForAll Random random) {
    Playback fast = Playback.sse(sample.path);
    Playback full = Playback.sse(sample.path);
    List.of(fast, full).forEach(playback -> playback.events(sample.chunk("a", 0)));
    for (int i = 0; i < 20; i++) {
      String text = pick(random, "", "a", "é", "\\\\", "\\u00e9", "\\'", "🙂 and more");
      byte[] event = sample.chunk(text, random.nextInt(120)).getBytes(UTF_8);
      event = random.nextBoolean() ? mutated(event, random) : event;
      fast.text("data:").bytes(event).text("\n\n");
      full.text("data:{}\n\ndata:").bytes(event).text("\n\n");
    }

    assertThat(fast.end()).isEqualTo(full.end());
  }

  private static void deliverInPieces(byte[] bytes, Playback playback, Random random) {
    int longest = 1 << random.nextInt(8);
    for (int from = 0, to; from < bytes.length; from = to) {
      to = Math.min(bytes.length, from + 1 + random.nextInt(longest));
      playback.bytes(bytes, from, to);
    }
  }

  /** Replaces up to two bytes by up to two others, in one place. */
  private static byte[] mutated(byte[] bytes, Random random) {
    int start = random.nextInt(bytes.length);
    int end = Math.min(bytes.length, start + random.nextInt(3));
    ByteArrayOutputStream result = new ByteArrayOutputStream();
    result.write(bytes, 0, start);
    for (int i = random.nextInt(3); i > 0; i--) {
      int telling = TELLING_BYTES[random.nextInt(TELLING_BYTES.length)];
      result.write(random.nextInt(4) == 0 ? random.nextInt(256) : telling);
    }
    result.write(bytes, end, bytes.length - end);
    return result.toByteArray();
  }

  private static String rewritten(String event, Random random) throws IOException {
    if (!event.startsWith("{")) {
      return event;
    }
    try (JsonParser parser = new JsonFactory().createParser(event)) {
      parser.nextToken();
      return rewritten(parser, random);
    }
  }

  private static String rewritten(JsonParser parser, Random random) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isScalarValue()) {
      return token == JsonToken.VALUE_STRING
          ? '"' + new String(JsonStringEncoder.getInstance().quoteAsString(parser.getText())) + '"'
          : parser.getText();
    } else if (token == JsonToken.FIELD_NAME) {
      String name = '"' + parser.currentName() + '"';
      parser.nextToken();
      return name + space(random) + ":" + space(random) + rewritten(parser, random);
    }
    List<String> parts = new ArrayList<>();
    while (!parser.nextToken().isStructEnd()) {
      parts.add(space(random) + rewritten(parser, random) + space(random));
    }
    if (token == JsonToken.START_ARRAY) {
      return "[" + String.join(",", parts) + "]";
    }
    parts.add(Playback.json("'unknown':{'error':'x','content':['x',-1.5e3]}"));
    Collections.shuffle(parts, random);
    return "{" + String.join(",", parts) + "}";
  }

  private static String space(Random random) {
    return pick(random, "", "", " ", "\t ", "\n");
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
