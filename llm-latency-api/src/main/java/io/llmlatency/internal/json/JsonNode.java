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
  static final JsonNode ABSENT = new JsonTree().add("", 0);

  private static final double LONGEST_MILLIS = Duration.ofDays(365).toMillis();

  /** Far above any real count, and low enough that sums of counts cannot overflow. */
  private static final double LARGEST_COUNT = 1e12;

  private static final long READ = 1;

  final JsonTree tree;
  private final int index;
  private String name = "";
  int start;

  /** The index of the first value that is not inside this one. */
  int after;

  /** The value's first byte, which tells its type. */
  private byte first;

  /**
   * In an object, one bit for each member's name: most lookups are for another dialect's fields,
   * and end here. In a string or a number, {@link #READ} once it has been read.
   */
  private long marks;

  JsonNode(JsonTree tree, int index) {
    this.tree = tree;
    this.index = index;
  }

  void reset(String name, int start) {
    this.name = name;
    this.start = start;
    this.first = tree.bytes[start];
    this.marks = 0;
  }

  void noteMember(String name) {
    marks |= 1L << name.hashCode();
  }

  boolean isUnreadTextOrNumber() {
    return marks != READ && (hasText() || isDigit(first));
  }

  @Override
  public Json get(String name) {
    int hash = name.hashCode();
    if ((marks & (1L << hash)) != 0) {
      for (int i = index + 1; i < after; i = tree.nodes[i].after) {
        JsonNode child = tree.nodes[i];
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
    if (first != '[' || !hasContent()) {
      return Collections.emptyList(); // Unlike List.of(), it makes no iterator.
    }
    List<Json> elements = new ArrayList<>(1);
    for (int i = index + 1; i < after; i = tree.nodes[i].after) {
      elements.add(tree.nodes[i]);
    }
    return elements;
  }

  @Override
  public Iterable<Json> members() {
    return () -> new Members();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean isPresent() {
    return first != 'n';
  }

  @Override
  public boolean hasText() {
    return first == '"' && tree.bytes[start + 1] != '"';
  }

  @Override
  public boolean hasContent() {
    return switch (first) {
      case 'n', 'f' -> false;
      case '"' -> hasText();
      case '{' -> marks != 0;
      case '[' -> after > index + 1;
      default -> true;
    };
  }

  @Override
  public boolean isTrue() {
    return first == 't';
  }

  @Override
  public @Nullable String text() {
    if (!hasText()) {
      return null;
    }
    marks = READ;
    byte[] document = tree.bytes;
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
        JsonReader.JACKSON.createParser(tree.bytes, start, tree.bytes.length - start)) {
      return parser.nextTextValue();
    } catch (IOException malformed) {
      return null;
    }
  }

  private double number() {
    if (!isDigit(first)) {
      return Double.NaN; // No count or time is negative, or not finite.
    }
    marks = READ;
    byte[] document = tree.bytes;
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

  private final class Members implements Iterator<Json> {
    private int next = first == '{' ? index + 1 : after;

    @Override
    public boolean hasNext() {
      return next < after;
    }

    @Override
    public Json next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      JsonNode member = tree.nodes[next];
      next = member.after;
      return member;
    }
  }
}
