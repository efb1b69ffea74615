package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.TurnRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Writes a call as one line of the log. Absent values are left out. */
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
