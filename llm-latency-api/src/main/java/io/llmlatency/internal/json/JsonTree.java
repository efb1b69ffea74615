package io.llmlatency.internal.json;

import java.util.Arrays;

/** One JSON document, and its values in the order in which they begin. It can be filled again. */
final class JsonTree {
  private static final byte[] NULL = {'n'};

  byte[] bytes = NULL;
  JsonNode[] nodes = {new JsonNode(this, 0)};
  int size;

  JsonNode add(String name, int start) {
    if (size == nodes.length) {
      nodes = Arrays.copyOf(nodes, 2 * size);
      for (int i = size; i < nodes.length; i++) {
        nodes[i] = new JsonNode(this, i);
      }
    }
    JsonNode node = nodes[size++];
    node.reset(name, start);
    return node;
  }

  void clear() {
    bytes = NULL;
    size = 0;
  }
}
