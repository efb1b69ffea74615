package io.llmlatency.internal.formats;

import io.llmlatency.wire.Json;

/** Finds references to stored input, with which a small request can have a large prompt. */
public final class StoredInput {
  private StoredInput() {}

  /** Whether a request refers to a file, a cache, a stored prompt or an earlier response. */
  public static boolean isReferredTo(Json request) {
    for (Json member : request.members()) {
      boolean refers =
          switch (member.name()) {
            case "previous_response_id",
                "previous_interaction_id",
                "conversation",
                "cachedContent",
                "cached_content" ->
                member.hasContent();
            case "prompt" -> member.get("id").hasText();
            default -> isOrHoldsReference(member);
          };
      if (refers) {
        return true;
      }
    }
    return false;
  }

  private static boolean isOrHoldsReference(Json member) {
    return switch (member.name()) {
      case "file_id", "file_url", "fileUri", "file_uri", "uri", "url", "s3Location" ->
          member.hasContent();
      // These lead from a request to the parts of its messages, and to their sources.
      case "messages",
          "input",
          "contents",
          "content",
          "parts",
          "file",
          "fileData",
          "file_data",
          "document",
          "video",
          "source" ->
          holdsReference(member);
      default -> false;
    };
  }

  private static boolean holdsReference(Json value) {
    for (Json element : value.elements()) {
      if (holdsReference(element)) {
        return true;
      }
    }
    for (Json member : value.members()) {
      if (isOrHoldsReference(member)) {
        return true;
      }
    }
    return false;
  }
}
