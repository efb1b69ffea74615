package io.llmlatency.internal.formats;

import io.llmlatency.wire.Json;
import io.llmlatency.wire.ReplySink;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Errors inside a successful response, and their codes. */
final class Errors {
  private Errors() {}

  /** Reads an error's object or message. Only the object has a code. */
  static void failIfAny(Json error, ReplySink reply) {
    if (error.hasContent()) {
      reply.failed(code(error));
    }
  }

  /** Reads an event without output, in which some providers put an error code and a message. */
  static void failIfCodeAndMessage(Json event, ReplySink reply) {
    Json message =
        event.get("message").or(event.get("msg")).or(event.get("error_msg")).or(event.get("error"));
    if (message.hasText()) {
      String code =
          nameOrNumber(event.get("code").or(event.get("error_code")).or(event.get("error_type")));
      if (code != null && !code.equals("200")) {
        reply.failed(code);
      }
    }
  }

  /** Reads MiniMax's status, which is zero in every event of a success. */
  static void failIfStatus(Json status, ReplySink reply) {
    String code = nameOrNumber(status.get("status_code"));
    if (code != null) {
      reply.failed(code);
    }
  }

  /** Prefers a name to a number, which often only repeats an HTTP status. */
  private static @Nullable String code(Json error) {
    Json code = error.get("code");
    Json name = code.hasText() ? code : error.get("type").or(error.get("status"));
    return nameOrNumber(name.hasText() ? name : code.or(error.get("http_status_code")));
  }

  private static @Nullable String nameOrNumber(Json code) {
    String text = code.hasText() ? code.text() : Objects.toString(code.count(), null);
    return "0".equals(text) ? null : text;
  }
}
