package io.llmlatency.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.llmlatency.wire.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Indexes JSON documents in one pass of Jackson's streaming parser, in bounded memory.
 *
 * <p>Making a parser costs as much as reading an event with it. So readers are pooled, and each
 * feeds its parser one document after another, as a single stream.
 */
public final class JsonReader {
  /** No format looks deeper; what lies below is skipped. */
  private static final int MAX_DEPTH = 12;

  /** An array is cut here, so that log probabilities cannot crowd out the usage after them. */
  private static final int MAX_NODES_IN_ARRAY = 4_096;

  private static final int MAX_NODES = 200_000;

  /** A parser remembers every name that it has seen, and a tree keeps its largest size. */
  private static final int MAX_BYTES_FOR_REUSE = 1 << 20;

  private static final int MAX_NODES_FOR_REUSE = 512;

  private static final byte[] BOM = "\uFEFF".getBytes(UTF_8);

  private static final int POOL_SIZE = 32;

  /** Keeps the pool's slots in cache lines of their own. */
  private static final int SLOT_SPACING = 32;

  private static final AtomicReferenceArray<@Nullable JsonReader> POOL =
      new AtomicReferenceArray<>(POOL_SIZE * SLOT_SPACING);

  /** Servers written in Python send {@code -Infinity} and {@code NaN} as log probabilities. */
  static final JsonFactory JACKSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private final Documents documents = new Documents();
  private final JsonParser parser;
  private JsonTree tree = new JsonTree();

  private JsonReader() throws IOException {
    parser = JACKSON.createParser(documents);
  }

  /** Returns the value that stands for no value. */
  public static Json absent() {
    return JsonNode.ABSENT;
  }

  /** Returns the text's value, which is absent if it is malformed. */
  public static Json parse(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return parse(bytes, 0, bytes.length);
  }

  /** The same for {@code bytes[from, to)}, which must not change while the value is in use. */
  public static Json parse(byte[] bytes, int from, int to) {
    return read(bytes, from, to, /* keep= */ true, value -> value);
  }

  /** As {@link #parse}, but allocates no value: it is valid only while {@code action} runs. */
  public static <T extends @Nullable Object> T read(
      byte[] bytes, int from, int to, Function<Json, T> action) {
    return read(bytes, from, to, /* keep= */ false, action);
  }

  private static <T extends @Nullable Object> T read(
      byte[] bytes, int from, int to, boolean keep, Function<Json, T> action) {
    int slot = (int) (Thread.currentThread().getId() % POOL_SIZE) * SLOT_SPACING;
    JsonReader reader = POOL.getAndSet(slot, null);
    try {
      reader = reader != null ? reader : new JsonReader();
      reader.readDocument(bytes, from, to);
    } catch (IOException malformed) {
      return action.apply(JsonNode.ABSENT); // The reader is in mid-document, and is dropped.
    }
    T result = action.apply(reader.tree.nodes[0]);
    if (keep || reader.tree.size > MAX_NODES_FOR_REUSE) {
      reader.tree = new JsonTree();
    }
    reader.tree.clear();
    if (reader.documents.bytesRead < MAX_BYTES_FOR_REUSE) {
      POOL.lazySet(slot, reader);
    }
    return result;
  }

  private void readDocument(byte[] bytes, int from, int to) throws IOException {
    boolean hasBom =
        Arrays.equals(bytes, from, Math.min(to, from + BOM.length), BOM, 0, BOM.length);
    documents.setDocument(bytes, hasBom ? from + BOM.length : from, to);
    tree.bytes = bytes;
    require(parser.nextToken() != null);
    readValue("", 0);
    parser.finishToken();
    int end =
        parser.currentToken().isStructEnd()
            ? tokenStart() + 1
            : documents.indexOf(parser.currentLocation().getByteOffset());
    for (int i = end; i < to; i++) {
      require(bytes[i] == ' ' || bytes[i] == '\n' || bytes[i] == '\r' || bytes[i] == '\t');
    }
    documents.clear();
  }

  private void readValue(String name, int depth) throws IOException {
    require(tree.size < MAX_NODES);
    JsonNode node = tree.add(name, tokenStart());
    if (depth == MAX_DEPTH) {
      parser.skipChildren();
    } else if (parser.isExpectedStartObjectToken()) {
      readMembers(node, depth + 1);
    } else if (parser.isExpectedStartArrayToken()) {
      readElements(depth + 1);
    }
    node.after = tree.size;
  }

  private void readMembers(JsonNode object, int depth) throws IOException {
    for (String name; (name = parser.nextFieldName()) != null; ) {
      object.noteMember(name);
      if (parser.nextToken() != JsonToken.VALUE_NULL) { // Null reads as absent anyway.
        readValue(name, depth);
      }
    }
  }

  private void readElements(int depth) throws IOException {
    int limit = tree.size + MAX_NODES_IN_ARRAY;
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (tree.size < limit) {
        readValue("", depth);
      } else {
        parser.skipChildren();
      }
    }
  }

  private static void require(boolean readable) throws IOException {
    if (!readable) {
      throw new IOException("not one JSON value within the limits");
    }
  }

  private int tokenStart() {
    return documents.indexOf(parser.currentTokenLocation().getByteOffset());
  }

  /**
   * The parser's input: the present document, a space that ends a bare number, and then nothing.
   */
  private static final class Documents extends InputStream {
    private byte @Nullable [] bytes;
    private int next;
    private int end;
    private long bytesRead;
    private long streamOffset;

    void setDocument(byte[] document, int from, int to) {
      bytes = document;
      next = from;
      end = to;
      streamOffset = bytesRead - from;
    }

    void clear() {
      bytes = null;
    }

    /** Turns a position in the stream into one in the present document's array. */
    int indexOf(long position) {
      return (int) (position - streamOffset);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      if (bytes == null) {
        return -1;
      }
      int count = Math.min(length, end - next);
      System.arraycopy(bytes, next, buffer, offset, count);
      next += count;
      if (count < length) {
        buffer[offset + count++] = ' ';
        clear();
      }
      bytesRead += count;
      return count;
    }

    @Override
    public int read() {
      throw new UnsupportedOperationException("Jackson reads in blocks");
    }
  }
}
