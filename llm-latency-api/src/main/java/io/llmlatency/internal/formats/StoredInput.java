package io.llmlatency.internal.formats;

import io.llmlatency.wire.Json;
import java.util.List;

/** Finds references to stored input, with which a small request can have a large prompt. */
public final class StoredInput {
  private static final List<String> IN_REQUEST =
      List.of(
          "previous_response_id",
          "previous_interaction_id",
          "conversation",
          "cachedContent",
          "cached_content");
  private static final List<String> IN_PART =
      List.of("file_id", "file_url", "fileUri", "file_uri", "uri", "url", "s3Location");

  /** The members that lead from a request to the parts of its messages, and their sources. */
  private static final List<String> CONTAINERS =
      List.of(
          "messages",
          "input",
          "contents",
          "content",
          "parts",
          "file",
          "fileData",
          "file_data",
          "document",
          "video",
          "source");

  private StoredInput() {}

  /** Whether a request refers to a file, a cache, a stored prompt or an earlier response. */
  public static boolean isReferredTo(Json request) {
    return hasAny(request, IN_REQUEST)
        || request.get("prompt").get("id").hasText()
        || holdsReference(request);
  }

  private static boolean holdsReference(Json value) {
    if (!value.hasContent() || value.hasText()) {
      return false;
    }
    for (Json element : value.elements()) {
      if (holdsReference(element)) {
        return true;
      }
    }
    for (String name : CONTAINERS) {
      if (holdsReference(value.get(name))) {
        return true;
      }
    }
    return hasAny(value, IN_PART);
  }

  private static boolean hasAny(Json object, List<String> names) {
    for (String name : names) {
      if (object.get(name).hasContent()) {
        return true;
      }
    }
    return false;
  }
}
