package io.llmlatency.cli.io;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import okio.ByteString;

/** Reads and writes the bodies of requests, and keeps their numbers as they were written. */
public final class Json {
  public static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}

  /** Returns the one value in a text, or a missing node if it is anything else. */
  public static JsonNode parse(ByteString text) {
    try {
      return MAPPER
          .reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readTree(text.toByteArray());
    } catch (IOException notJson) {
      return MAPPER.missingNode();
    }
  }

  /** Writing bytes, unlike writing a string, keeps an unpaired surrogate as its escape. */
  public static ByteString bytes(JsonNode value) {
    try {
      return ByteString.of(MAPPER.writeValueAsBytes(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
