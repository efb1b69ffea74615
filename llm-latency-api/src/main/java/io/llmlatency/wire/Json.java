package io.llmlatency.wire;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value in a request or an event. Nothing here throws: what is missing, null or of another
 * type reads as absent, so a path can be followed without checks.
 *
 * <p>A value is valid only during the call that it was passed to. In a large document, only the
 * start of a long string is there, and only the first members of a large array or nested object.
 */
public interface Json {

  /** Returns this object's member. */
  Json get(String name);

  /** Returns this array's elements. */
  List<Json> elements();

  /**
   * Returns this object's members that are not null. To go through them is quicker than to ask for
   * many names.
   */
  Iterable<Json> members();

  /** Returns this member's name. It is empty for any other value. */
  String name();

  /** Whether there is a value here, other than null. */
  boolean isPresent();

  /** Whether this is a non-empty string. Cheaper than {@link #text}, which output never needs. */
  boolean hasText();

  /** Whether this is {@code true}, a number, or a string, array or object that is not empty. */
  boolean hasContent();

  /** Whether this is {@code true}. */
  boolean isTrue();

  /** Returns this non-empty string. */
  @Nullable String text();

  /** Returns this whole number, unless it is negative or too large to be a count. */
  @Nullable Long count();

  /** Returns this number of {@code unit}s, unless it is negative or longer than a year. */
  @Nullable Duration duration(ChronoUnit unit);

  /** Returns this value if it is present, else the other. */
  default Json or(Json other) {
    return isPresent() ? this : other;
  }
}
