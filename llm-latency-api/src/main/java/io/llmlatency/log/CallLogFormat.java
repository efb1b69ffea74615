package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Evidence;
import io.llmlatency.call.TurnRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Writes a call as one line of the log, and reads it back. Absent values are left out. */
public final class CallLogFormat {
  static final int VERSION = 1;

  /** Python writes NaN for a missing number. Reading it lets the error name the field. */
  static final JsonFactory JACKSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private CallLogFormat() {}

  /** Returns the call's line in UTF-8, with its line break. */
  public static byte[] line(CallRecord call) {
    return line(call, call.timeline().endedTurn());
  }

  /**
   * Returns the evidence in one line. {@link CallLogReader} reads a whole log, also a damaged one.
   *
   * @throws IllegalArgumentException if the line is not a call
   */
  public static Evidence parse(byte[] line) {
    try {
      Evidence call = LineDraft.parse(line, 0, line.length);
      if (call != null) {
        return call;
      }
    } catch (IOException notACall) {
      // It is not passed on, since it may quote the line.
    }
    throw new IllegalArgumentException("the line is not a call");
  }

  static byte[] line(CallRecord call, Optional<TurnRecord> turn) {
    ByteArrayOutputStream line = new ByteArrayOutputStream(1_024);
    try (JsonGenerator json = JACKSON.createGenerator(line)) {
      LogFields.LINE.write(json, new LogFields.Line(call, turn));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    line.write('\n');
    return line.toByteArray();
  }
}
