package io.llmlatency.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.llmlatency.wire.Json;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;

class JsonReaderTest {
  private static final List<String> MALFORMED =
      List.of(
          "",
          " ",
          "{",
          "{\"a\":",
          "{\"a\":\"b",
          "[1,",
          "{}{}",
          "{} 1",
          "1 2",
          "tru",
          "\"a",
          "}",
          "{\"a\":1}]");

  @Provide
  Arbitrary<List<String>> malformed() {
    return Arbitraries.of(MALFORMED).list().ofMaxSize(4);
  }

  /** Readers are pooled, so nothing of one document may show in the next. */
  @Property(seed = "1", tries = 300)
  void aDocumentReadsTheSameWhateverCameBefore(
      @ForAll("malformed") List<String> before, @ForAll @Size(min = 1, max = 4) List<Short> sizes) {
    for (short size : sizes) {
      before.forEach(text -> assertThat(JsonReader.parse(text).isPresent()).as(text).isFalse());
      String text = "x".repeat(1 + Math.abs(size));
      byte[] bytes =
          ("junk {\"n" + size + "\":[7],\"text\":\"" + text + "\"} \n junk").getBytes(UTF_8);

      Json kept =
          JsonReader.read(
              bytes,
              4,
              bytes.length - 4,
              json -> {
                Json readMeanwhile = JsonReader.parse("12");
                assertThat(json.get("text").text()).isEqualTo(text);
                assertThat(json.get("n" + size).elements())
                    .extracting(Json::count)
                    .containsExactly(7L);
                return readMeanwhile;
              });

      assertThat(JsonReader.parse("13").count()).isEqualTo(13);
      assertThat(kept.count()).isEqualTo(12);
    }
  }

  @Example
  void onlyAnObjectHasMembersAndNullIsNone() {
    Json json = JsonReader.parse("{\"a\":[1,null],\"b\":null,\"c\":{\"d\":null}}");

    assertThat(json.members()).extracting(Json::name).containsExactly("a", "c");
    assertThat(json.get("a").members()).isEmpty();
    assertThat(json.get("a").elements()).hasSize(2);
    assertThat(json.get("b").members()).isEmpty();
    assertThat(json.get("c").hasContent()).isTrue();
  }
}
