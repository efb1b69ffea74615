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

  /** A parser remembers every name that it has seen. */
  private static final int MAX_BYTES_FOR_REUSE = 1 << 20;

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
  private int nodes;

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
    int slot = (int) (Thread.currentThread().getId() % POOL_SIZE) * SLOT_SPACING;
    JsonReader idle = POOL.getAndSet(slot, null);
    try {
      JsonReader reader = idle != null ? idle : new JsonReader();
      Json value = reader.readDocument(bytes, from, to);
      if (reader.documents.bytesRead < MAX_BYTES_FOR_REUSE) {
        POOL.lazySet(slot, reader);
      }
      return value;
    } catch (IOException malformed) {
      return JsonNode.ABSENT; // The reader is dropped, since it is in the middle of a document.
    }
  }

  private Json readDocument(byte[] bytes, int from, int to) throws IOException {
    boolean hasBom =
        Arrays.equals(bytes, from, Math.min(to, from + BOM.length), BOM, 0, BOM.length);
    documents.setDocument(bytes, hasBom ? from + BOM.length : from, to);
    nodes = 0;
    require(parser.nextToken() != null);
    JsonNode root = readValue(bytes, "", 0);
    parser.finishToken();
    int end =
        parser.currentToken().isStructEnd()
            ? tokenStart() + 1
            : documents.indexOf(parser.currentLocation().getByteOffset());
    for (int i = end; i < to; i++) {
      require(bytes[i] == ' ' || bytes[i] == '\n' || bytes[i] == '\r' || bytes[i] == '\t');
    }
    documents.clear();
    return root;
  }

  private JsonNode readValue(byte[] bytes, String name, int depth) throws IOException {
    require(++nodes <= MAX_NODES);
    JsonNode node = new JsonNode(bytes, tokenStart(), name);
    if (depth == MAX_DEPTH) {
      parser.skipChildren();
    } else if (parser.currentToken().isStructStart()) {
      readChildren(node, depth + 1);
    }
    return node;
  }

  private void readChildren(JsonNode parent, int depth) throws IOException {
    int limit = parser.isExpectedStartArrayToken() ? nodes + MAX_NODES_IN_ARRAY : Integer.MAX_VALUE;
    JsonNode last = null;
    while (!parser.nextToken().isStructEnd()) {
      String name = "";
      if (parser.currentToken() == JsonToken.FIELD_NAME) {
        name = parser.currentName();
        parent.noteMember(name);
        if (parser.nextToken() == JsonToken.VALUE_NULL) {
          continue; // It reads as absent either way.
        }
      }
      if (nodes >= limit) {
        parser.skipChildren();
        continue;
      }
      JsonNode child = readValue(parent.document, name, depth);
      if (last == null) {
        parent.firstChild = child;
      } else {
        last.next = child;
      }
      last = child;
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
