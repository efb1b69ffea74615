package io.llmlatency.cli.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Changes how a prompt begins, in any API, so that it misses a prefix cache that others filled. */
final class PromptPrefix {
  /** The fields that lead to a prompt's text, in the order in which a model reads them. */
  private static final List<String> FIELDS =
      List.of(
          "system",
          "instructions",
          "systemInstruction",
          "system_instruction",
          "messages",
          "contents",
          "input",
          "prompt",
          "content",
          "parts",
          "text");

  private PromptPrefix() {}

  /** Puts a prefix before the first text of a request's body, and returns whether it had any. */
  static boolean add(JsonNode node, String prefix) {
    if (node instanceof ArrayNode items) {
      for (int i = 0; i < items.size(); i++) {
        if (items.get(i).isTextual()) {
          items.set(i, prefix + items.get(i).textValue());
          return true;
        } else if (add(items.get(i), prefix)) {
          return true;
        }
      }
    } else if (node instanceof ObjectNode object) {
      for (String field : FIELDS) {
        if (object.path(field).isTextual()) {
          object.put(field, prefix + object.get(field).textValue());
          return true;
        } else if (add(object.path(field), prefix)) {
          return true;
        }
      }
    }
    return false;
  }
}
