package io.llmlatency.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.wire.Json;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class JsonBufferTest {
  private static final List<String> CHARACTERS =
      List.of("a", " ", ",", "}", "]", "é", "🙂", "\\\\", "\\\"", "\\n", "\\u00e9");

  @Property(seed = "1", tries = 200)
  void aShortenedDocumentIsWellFormedAndKeepsTheMembersOfItsRoot(@ForAll Random random)
      throws IOException {
    String text = string(random, 3_000);
    byte[] document =
        ("{\"a\": " + value(random, 4) + ", \"text\":" + text + ",\"usage\":{\"n\":7}}")
            .getBytes(UTF_8);
    JsonBuffer buffer = new JsonBuffer(random.nextInt(10_000));

    int longest = 1 << random.nextInt(14);
    for (int from = 0, to; from < document.length; from = to) {
      to = Math.min(document.length, from + 1 + random.nextInt(longest));
      buffer.append(document, from, to);
    }

    Json shortened = JsonReader.parse(buffer.bytes(), 0, buffer.size());
    assertThat(shortened.get("usage").get("n").count()).isEqualTo(7);
    assertThat(JsonReader.parse(text).text()).startsWith(shortened.get("text").text());
    assertThat(buffer.size()).isLessThan(30_000);
  }

  private static String value(Random random, int depth) {
    Stream<String> members =
        Stream.generate(() -> value(random, depth - 1)).limit(random.nextInt(9));
    return switch (random.nextInt(depth == 0 ? 2 : 8)) {
      case 0 -> string(random, 1_000);
      case 1 -> "-1.5e3";
      case 2, 3, 4 -> members.collect(Collectors.joining(" ,\n", "[", "]"));
      default ->
          members.map(member -> "\"k\":" + member).collect(Collectors.joining(",", "{", "}"));
    };
  }

  private static String string(Random random, int longest) {
    return random
        .ints(1 + random.nextInt(longest), 0, CHARACTERS.size())
        .mapToObj(CHARACTERS::get)
        .collect(Collectors.joining("", "\"", "\""));
  }
}
