package io.llmlatency.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.llmlatency.wire.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Indexes JSON documents in one pass of Jackson's streaming parser, in bounded memory.
 *
 * <p>Making a parser costs as much as reading an event with it. So readers are pooled, and each
 * feeds its parser one document after another, as a single stream.
 */
public final class JsonReader implements AutoCloseable {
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
  private final JsonTree ownTree = new JsonTree();
  private final JsonParser parser;
  private boolean midDocument;

  private JsonReader() {
    try {
      parser = JACKSON.createParser(documents);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a reader for one document, which the caller must close. */
  public static JsonReader borrow() {
    JsonReader idle = POOL.getAndSet(slot(), null);
    return idle != null ? idle : new JsonReader();
  }

  /**
   * Returns the value in {@code bytes[from, to)}, or an absent value if it is malformed. It is
   * valid until this reader is closed.
   */
  public Json read(byte[] bytes, int from, int to) {
    return readInto(ownTree, bytes, from, to);
  }

  @Override
  public void close() {
    ownTree.clear();
    documents.clear();
    boolean reusable =
        !midDocument
            && documents.bytesRead < MAX_BYTES_FOR_REUSE
            && ownTree.capacity() < MAX_NODES_FOR_REUSE;
    if (!reusable || !POOL.compareAndSet(slot(), null, this)) {
      try {
        parser.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  Json readInto(JsonTree tree, byte[] bytes, int from, int to) {
    midDocument = true;
    boolean hasBom =
        Arrays.equals(bytes, from, Math.min(to, from + BOM.length), BOM, 0, BOM.length);
    documents.setDocument(bytes, hasBom ? from + BOM.length : from, to);
    tree.reset(bytes);
    try {
      if (parser.nextToken() == null) {
        return JsonNode.ABSENT;
      }
      readValue(tree, null, 0);
      parser.finishToken();
    } catch (IOException malformed) {
      return JsonNode.ABSENT;
    }
    int end =
        parser.currentToken().isStructEnd()
            ? tokenStart() + 1
            : documents.indexOf(parser.currentLocation().getByteOffset());
    for (int i = end; i < to; i++) {
      if (bytes[i] != ' ' && bytes[i] != '\n' && bytes[i] != '\r' && bytes[i] != '\t') {
        return JsonNode.ABSENT;
      }
    }
    midDocument = false;
    return tree.node(0);
  }

  private void readValue(JsonTree tree, @Nullable String name, int depth) throws IOException {
    if (tree.size() == MAX_NODES) {
      throw new IOException("too many values");
    }
    JsonNode node = tree.add(parser.currentToken(), name, tokenStart());
    if (depth == MAX_DEPTH) {
      parser.skipChildren();
    } else if (node.type.isStructStart()) {
      readChildren(tree, node, depth + 1);
    }
    node.after = tree.size();
  }

  private void readChildren(JsonTree tree, JsonNode parent, int depth) throws IOException {
    int limit =
        parent.type == JsonToken.START_ARRAY ? tree.size() + MAX_NODES_IN_ARRAY : Integer.MAX_VALUE;
    while (!parser.nextToken().isStructEnd()) {
      String name = null;
      if (parser.currentToken() == JsonToken.FIELD_NAME) {
        name = parser.currentName();
        parent.noteMember(name);
        parser.nextToken();
      }
      if (tree.size() < limit) {
        readValue(tree, name, depth);
      } else {
        parser.skipChildren();
      }
    }
  }

  private int tokenStart() {
    return documents.indexOf(parser.currentTokenLocation().getByteOffset());
  }

  private static int slot() {
    return (int) (Thread.currentThread().getId() % POOL_SIZE) * SLOT_SPACING;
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
