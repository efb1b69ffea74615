package io.llmlatency.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import io.llmlatency.internal.Durations;
import io.llmlatency.wire.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** A value that points into its document's bytes, and remembers whether it was read. */
final class JsonNode implements Json {
  static final JsonNode ABSENT = new JsonNode(new byte[] {'n'}, 0, "");

  private static final double LONGEST_MILLIS = Duration.ofDays(365).toMillis();

  /** Far above any real count, and low enough that sums of counts cannot overflow. */
  private static final double LARGEST_COUNT = 1e12;

  private static final long READ = 1;

  final byte[] document;
  final int start;
  private final String name;
  @Nullable JsonNode firstChild;
  @Nullable JsonNode next;

  /**
   * In an object, one bit for each member's name: most lookups are for another dialect's fields,
   * and end here. In a string or a number, {@link #READ} once it has been read.
   */
  private long marks;

  JsonNode(byte[] document, int start, String name) {
    this.document = document;
    this.start = start;
    this.name = name;
  }

  void noteMember(String name) {
    marks |= 1L << name.hashCode();
  }

  boolean isUnreadTextOrNumber() {
    return marks != READ && (hasText() || isDigit(document[start]));
  }

  @Override
  public Json get(String name) {
    int hash = name.hashCode();
    if ((marks & (1L << hash)) != 0) {
      for (JsonNode child = firstChild; child != null; child = child.next) {
        if (hash == child.name.hashCode() && name.equals(child.name)) {
          return child;
        }
      }
    }
    return ABSENT;
  }

  @Override
  @SuppressWarnings("MixedMutabilityReturnType") // Callers only read.
  public List<Json> elements() {
    if (firstChild == null || document[start] != '[') {
      return Collections.emptyList(); // Unlike List.of(), it makes no iterator.
    }
    List<Json> elements = new ArrayList<>(1);
    for (JsonNode child = firstChild; child != null; child = child.next) {
      elements.add(child);
    }
    return elements;
  }

  @Override
  public Iterable<Json> members() {
    return () -> new Siblings(document[start] == '{' ? firstChild : null);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean isPresent() {
    return document[start] != 'n';
  }

  @Override
  public boolean hasText() {
    return document[start] == '"' && document[start + 1] != '"';
  }

  @Override
  public boolean hasContent() {
    return switch (document[start]) {
      case 'n', 'f' -> false;
      case '"' -> hasText();
      case '{' -> marks != 0;
      case '[' -> firstChild != null;
      default -> true;
    };
  }

  @Override
  public boolean isTrue() {
    return document[start] == 't';
  }

  @Override
  public @Nullable String text() {
    if (!hasText()) {
      return null;
    }
    marks = READ;
    int end = ByteScanner.toStringDelimiter(document, start + 1, document.length);
    while (document[end] != '"') {
      if (document[end++] == '\\') {
        return unescaped();
      }
    }
    return new String(document, start + 1, end - start - 1, UTF_8);
  }

  @Override
  public @Nullable Long count() {
    double number = number();
    return number >= 0 && number <= LARGEST_COUNT && number == Math.rint(number)
        ? (long) number
        : null;
  }

  @Override
  public @Nullable Duration duration(ChronoUnit unit) {
    double millis = number() * Durations.toMillis(unit.getDuration());
    return millis >= 0 && millis <= LONGEST_MILLIS ? Durations.ofMillis(millis) : null;
  }

  private @Nullable String unescaped() {
    try (JsonParser parser =
        JsonReader.JACKSON.createParser(document, start, document.length - start)) {
      return parser.nextTextValue();
    } catch (IOException malformed) {
      return null;
    }
  }

  private double number() {
    if (!isDigit(document[start])) {
      return Double.NaN; // No count or time is negative, or not finite.
    }
    marks = READ;
    int end = start;
    double whole = 0;
    while (end < document.length && isDigit(document[end])) {
      whole = 10 * whole + (document[end++] - '0');
    }
    int endOfWhole = end;
    while (end < document.length && "0123456789+-.eE".indexOf(document[end]) >= 0) {
      end++;
    }
    return end == endOfWhole
        ? whole
        : Double.parseDouble(new String(document, start, end - start, UTF_8));
  }

  private static boolean isDigit(byte b) {
    return b >= '0' && b <= '9';
  }

  private static final class Siblings implements Iterator<Json> {
    private @Nullable JsonNode next;

    Siblings(@Nullable JsonNode first) {
      next = first;
    }

    @Override
    public boolean hasNext() {
      return next != null;
    }

    @Override
    public Json next() {
      JsonNode node = next;
      if (node == null) {
        throw new NoSuchElementException();
      }
      next = node.next;
      return node;
    }
  }
}
