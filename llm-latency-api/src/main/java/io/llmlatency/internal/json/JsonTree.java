package io.llmlatency.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.llmlatency.wire.Json;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One JSON document, and its values in the order in which they begin. It can be filled again. */
public final class JsonTree {
  private static final byte[] NO_BYTES = {};

  private final List<JsonNode> nodes = new ArrayList<>();
  private int size;
  private byte[] bytes = NO_BYTES;

  JsonTree() {}

  /** Returns the value that stands for no value. */
  public static Json absent() {
    return JsonNode.ABSENT;
  }

  /** Returns the parsed text, or an absent value if it is malformed. */
  public static Json parse(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return parse(bytes, 0, bytes.length);
  }

  /** As {@link JsonReader#read}, but the value stays valid, and costs its own memory. */
  public static Json parse(byte[] bytes, int from, int to) {
    try (JsonReader reader = JsonReader.borrow()) {
      return reader.readInto(new JsonTree(), bytes, from, to);
    }
  }

  /** Drops all values, and takes the document that later ones will point into. */
  void reset(byte[] document) {
    bytes = document;
    size = 0;
  }

  void clear() {
    reset(NO_BYTES);
  }

  JsonNode add(JsonToken type, @Nullable String name, int start) {
    if (size == nodes.size()) {
      nodes.add(new JsonNode(this, size));
    }
    JsonNode node = nodes.get(size++);
    node.reset(type, name, start);
    return node;
  }

  JsonNode node(int index) {
    return nodes.get(index);
  }

  int size() {
    return size;
  }

  /** How many values there is room for. */
  int capacity() {
    return nodes.size();
  }

  byte[] bytes() {
    return bytes;
  }
}
