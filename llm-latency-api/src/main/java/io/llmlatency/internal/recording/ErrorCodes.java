package io.llmlatency.internal.recording;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps providers' error codes to a bounded set, since metrics are labelled by them. */
final class ErrorCodes {
  private static final int MAX_CODES = 64;

  /** A name or a short number. A message has spaces, and an id or a key has many digits. */
  private static final Pattern CODE = Pattern.compile("[A-Za-z][A-Za-z_.-]{0,59}\\d{0,4}|\\d{1,8}");

  private final Set<String> seen = new HashSet<>();

  /** Returns the ending for an error inside a successful response. */
  synchronized Ending ending(@Nullable String code) {
    if (code == null || !CODE.matcher(code).matches()) {
      return Ending.STREAM_ERROR;
    }
    if (seen.size() < MAX_CODES) {
      seen.add(code);
    }
    return seen.contains(code) ? Ending.error(code) : Ending.STREAM_ERROR;
  }
}
