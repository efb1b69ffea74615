package io.llmlatency.internal.recording;

import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.internal.Faults;
import io.llmlatency.internal.formats.HeaderTimings;
import io.llmlatency.internal.formats.Providers;
import io.llmlatency.internal.framing.BodyFramer;
import io.llmlatency.internal.framing.Framer;
import io.llmlatency.internal.framing.GzipFramer;
import io.llmlatency.wire.WireFormat;
import java.io.IOException;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a successful response's body, and ends the attempt when the body says so. */
final class ResponseReader implements Framer.Events {
  private final Attempt attempt;
  private final Faults faults;
  private final WireFormat format;
  private final EventReader events;
  private final BodyFramer body = new BodyFramer(this);
  private final Framer framer;
  private final boolean askedToStream;
  private final boolean labelledAsStream;
  private final boolean labelledAsPage;

  private long eventCount;
  private boolean reading = true;
  private boolean unreadable;
  private boolean atEndOfBody;

  ResponseReader(
      WireFormat format,
      Function<String, @Nullable String> headers,
      Attempt attempt,
      Faults faults) {
    this.attempt = attempt;
    this.faults = faults;
    this.format = format;
    this.events = new EventReader(format, attempt);
    this.askedToStream = attempt.request().streamed();
    String type = lowerCase(headers.apply("Content-Type"));
    this.labelledAsStream = type.contains("event-stream") || type.contains("ndjson");
    this.labelledAsPage = type.contains("text/html");
    if (Providers.isCachedAnswer(headers)) {
      events.flag(Flag.CACHED_ANSWER);
    }
    events.timings(HeaderTimings.read(headers, askedToStream || labelledAsStream));
    events.upstream(Providers.upstream(headers));
    format.readHeaders(headers, events);
    String encoding = lowerCase(headers.apply("Content-Encoding"));
    boolean gzip = encoding.equals("gzip") || encoding.equals("x-gzip");
    this.framer = gzip ? new GzipFramer(body) : body;
    if (!gzip && !encoding.isEmpty() && !encoding.equals("identity")) {
      giveUp();
    }
  }

  void feed(byte[] bytes, int from, int to) {
    if (!reading) {
      return;
    }
    try {
      framer.feed(bytes, from, to);
    } catch (IOException malformed) {
      giveUp();
    } catch (Throwable fault) {
      faults.report(format, fault);
      giveUp();
    }
    if (!reading) {
      framer.release();
    }
  }

  void finish() {
    atEndOfBody = true;
    try {
      if (reading) {
        framer.finish();
      }
    } catch (IOException tooLarge) {
      giveUp();
    } catch (Throwable fault) {
      faults.report(format, fault);
      giveUp();
    }
    reading = false;
    framer.release();
    boolean text = eventCount == 0 && body.isOtherText();
    if (text && !labelledAsStream && !labelledAsPage) {
      giveUp();
    }
    boolean oneObject = !attempt.request().streamed() && events.parsedAny();
    boolean complete = oneObject || (text && labelledAsPage);
    end(complete && !attempt.wasAnswered() ? Ending.EMPTY : Ending.TRUNCATED);
  }

  @Override
  public void event(byte[] bytes, int from, int to) {
    if (!reading) {
      return;
    }
    if (++eventCount <= 2) {
      noteWhetherStreamed();
    }
    // An event that the end of the body cuts off is truncation, not a fault in the format.
    if (!events.read(bytes, from, to) && !atEndOfBody) {
      attempt.flag(Flag.UNREADABLE);
      unreadable = true;
    }
    if (body.isBareObjects() && !askedToStream && !labelledAsStream) {
      events.done();
    }
    endIfOver();
  }

  @Override
  public void terminator() {
    events.done();
    endIfOver();
  }

  @Override
  public void failure(@Nullable String code) {
    events.failed(code);
    endIfOver();
  }

  /** A server may ignore what was asked: one bare object is a whole answer until another comes. */
  private void noteWhetherStreamed() {
    boolean streamed = !body.isBareObjects() || labelledAsStream || eventCount > 1;
    if (streamed != attempt.request().streamed()) {
      attempt.updateRequest(request -> request.streamed(streamed));
    }
  }

  private void endIfOver() {
    Ending ending = events.ending();
    if (ending != null) {
      end(ending);
    }
  }

  private void end(Ending ending) {
    reading = false;
    if (ending.outcome() != Outcome.ERROR && events.madeNoSense()) {
      giveUp();
    }
    attempt.endAtLastActivity(judged(ending));
  }

  private Ending judged(Ending ending) {
    if (ending.outcome() == Outcome.ERROR) {
      return ending;
    } else if (unreadable) {
      return Ending.OK; // What could not be read may have held the answer, and its end.
    }
    return ending.equals(Ending.OK) && !attempt.wasAnswered() ? Ending.EMPTY : ending;
  }

  private void giveUp() {
    reading = false;
    unreadable = true;
    attempt.flag(Flag.UNREADABLE);
  }

  private static String lowerCase(@Nullable String header) {
    return header == null ? "" : header.strip().toLowerCase(Locale.ROOT);
  }
}
