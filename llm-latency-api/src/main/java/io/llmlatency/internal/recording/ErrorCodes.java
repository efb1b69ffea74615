package io.llmlatency.internal.recording;

import io.llmlatency.internal.BoundedMap;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps providers' error codes to a bounded set, since metrics are labelled by them. */
final class ErrorCodes {
  private static final int MAX_CODES = 64;

  /** A name or a short number. A message has spaces, and an id or a key has many digits. */
  private static final Pattern CODE = Pattern.compile("[A-Za-z][A-Za-z_.-]{0,59}\\d{0,4}|\\d{1,8}");

  private final BoundedMap<String, Ending> endings = new BoundedMap<>(MAX_CODES);

  /** Returns the ending for an error inside a successful response. */
  Ending ending(@Nullable String code) {
    if (code == null || !CODE.matcher(code).matches()) {
      return Ending.STREAM_ERROR;
    }
    return Objects.requireNonNullElse(
        endings.getOrCreate(code, Ending::error), Ending.STREAM_ERROR);
  }
}
