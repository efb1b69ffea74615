package io.llmlatency.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.llmlatency.internal.Durations;
import io.llmlatency.wire.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A value that points into its document's bytes, and remembers whether it was read. */
final class JsonNode implements Json {
  static final JsonNode ABSENT = new JsonNode(new JsonTree(), 0);

  private static final double LONGEST_MILLIS = Duration.ofDays(365).toMillis();

  /** Far above any real count, and low enough that sums of counts cannot overflow. */
  private static final double LARGEST_COUNT = 1e12;

  final JsonTree tree;
  private final int index;
  JsonToken type = JsonToken.VALUE_NULL;
  private @Nullable String name;
  private int nameHash;
  int start;

  /** The index of the first value that is not inside this one. */
  int after;

  /**
   * One bit for each member's name. Most lookups are for another dialect's fields, and end here.
   */
  private long memberBits;

  /** Events repeat their id and model in the same place, and so meet the same node. */
  private @Nullable String lastText;

  boolean valueWasRead;

  JsonNode(JsonTree tree, int index) {
    this.tree = tree;
    this.index = index;
  }

  void reset(JsonToken type, @Nullable String name, int start) {
    this.type = type;
    this.name = name;
    this.nameHash = Objects.hashCode(name);
    this.start = start;
    this.memberBits = 0;
    this.valueWasRead = false;
  }

  void noteMember(String name) {
    memberBits |= 1L << name.hashCode();
  }

  @Override
  public Json get(String name) {
    int hash = name.hashCode();
    if ((memberBits & (1L << hash)) == 0) {
      return ABSENT;
    }
    for (int i = index + 1; i < after; ) {
      JsonNode child = tree.node(i);
      if (hash == child.nameHash && name.equals(child.name)) {
        return child;
      }
      i = child.after;
    }
    return ABSENT;
  }

  @Override
  @SuppressWarnings("MixedMutabilityReturnType") // Callers only read.
  public List<Json> elements() {
    if (type != JsonToken.START_ARRAY || !hasChildren()) {
      return Collections.emptyList(); // Unlike List.of(), it makes no iterator.
    }
    List<Json> elements = new ArrayList<>(1);
    for (int i = index + 1; i < after; i = tree.node(i).after) {
      elements.add(tree.node(i));
    }
    return elements;
  }

  @Override
  public boolean isPresent() {
    return type != JsonToken.VALUE_NULL;
  }

  @Override
  public boolean hasText() {
    return type == JsonToken.VALUE_STRING && tree.bytes()[start + 1] != '"';
  }

  @Override
  public boolean hasContent() {
    return hasText() || hasChildren() || isTrue() || type.isNumeric();
  }

  @Override
  public boolean isTrue() {
    return type == JsonToken.VALUE_TRUE;
  }

  @Override
  public @Nullable String text() {
    if (!hasText()) {
      return null;
    }
    valueWasRead = true;
    byte[] document = tree.bytes();
    int end = start + 1;
    while (document[end] != '"') {
      if (document[end++] == '\\') {
        return unescaped(document);
      }
    }
    if (lastText == null || !equalsAscii(lastText, document, start + 1, end)) {
      lastText = new String(document, start + 1, end - start - 1, UTF_8);
    }
    return lastText;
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

  private static boolean equalsAscii(String text, byte[] bytes, int from, int to) {
    boolean same = text.length() == to - from;
    for (int i = 0; same && i < text.length(); i++) {
      same = text.charAt(i) == bytes[from + i];
    }
    return same;
  }

  private boolean hasChildren() {
    return after > index + 1;
  }

  private @Nullable String unescaped(byte[] document) {
    try (JsonParser parser =
        JsonReader.JACKSON.createParser(document, start, document.length - start)) {
      return parser.nextTextValue();
    } catch (IOException malformed) {
      return null;
    }
  }

  private double number() {
    if (!type.isNumeric()) {
      return Double.NaN;
    }
    valueWasRead = true;
    byte[] document = tree.bytes();
    int end = start;
    double whole = 0;
    while (end < document.length && document[end] >= '0' && document[end] <= '9') {
      whole = 10 * whole + (document[end++] - '0');
    }
    if (end == start) {
      return Double.NaN; // Negative, or not finite: no count or time is.
    } else if (type == JsonToken.VALUE_NUMBER_INT) {
      return whole;
    }
    while (end < document.length && "0123456789+-.eE".indexOf(document[end]) >= 0) {
      end++;
    }
    return Double.parseDouble(new String(document, start, end - start, UTF_8));
  }
}
