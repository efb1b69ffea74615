package io.llmlatency.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.llmlatency.internal.Durations;
import io.llmlatency.internal.Names;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;

/** Reads the values in one line of the log, and names the field of one that is wrong. */
final class ValueReader {
  private static final double LONGEST_MILLIS = Duration.ofDays(366).toMillis();
  private static final long LARGEST_COUNT = 10_000_000_000_000L;
  private static final Instant EARLIEST = Instant.EPOCH.minusNanos(1);
  private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");

  final JsonParser json;
  private String field = "";

  /** A line that is JSON, but not a call. */
  static final class InvalidCall extends IOException {
    InvalidCall(String reason) {
      super(reason);
    }
  }

  ValueReader(JsonParser json) {
    this.json = json;
  }

  String field() {
    return field;
  }

  /** Moves to the value of the object's next field that is not null. */
  boolean nextField() throws IOException {
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      field = json.currentName();
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        return true;
      }
    }
    return false;
  }

  Instant instant() throws IOException {
    try {
      Instant time = Timestamps.parse(text());
      require(time.isAfter(EARLIEST) && time.isBefore(LATEST), "a time from 1970 to 2199");
      return time;
    } catch (DateTimeException e) {
      throw invalid("a time with its zone, such as 2026-12-31T06:40:23.120Z");
    }
  }

  String text() throws IOException {
    require(
        json.currentToken() == JsonToken.VALUE_STRING || json.currentToken().isNumeric(), "text");
    return Names.capped(json.getText());
  }

  boolean bool() throws IOException {
    require(json.currentToken().isBoolean(), "true or false");
    return json.getBooleanValue();
  }

  long count() throws IOException {
    double value = number();
    require(
        value >= 0 && value <= LARGEST_COUNT && value == Math.rint(value),
        "a whole number, not negative");
    return (long) value;
  }

  double mean() throws IOException {
    double value = number();
    require(value >= 0 && value <= LARGEST_COUNT, "a number, not negative");
    return value;
  }

  Duration millis() throws IOException {
    double value = number();
    require(value >= 0 && value <= LONGEST_MILLIS, "a number of milliseconds, from zero to a year");
    return Durations.ofMillis(value);
  }

  /** Returns the number, or a negative one for any other value. */
  private double number() throws IOException {
    require(!json.hasToken(JsonToken.VALUE_STRING), "a number, without quotes");
    return json.currentToken().isNumeric() ? json.getDoubleValue() : -1;
  }

  void require(boolean holds, String expected) throws InvalidCall {
    if (!holds) {
      throw invalid(expected);
    }
  }

  InvalidCall invalid(String expected) {
    return new InvalidCall("\"" + field + "\" must be " + expected);
  }
}
