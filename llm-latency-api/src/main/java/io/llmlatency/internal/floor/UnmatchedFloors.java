package io.llmlatency.internal.floor;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.text.Formats;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Warns once of declared floors that no call has matched, as when a name is misspelt. */
public final class UnmatchedFloors implements CallListener {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");
  private static final int MOST_CALLS = 50;
  private static final Duration LONGEST = Duration.ofMinutes(5);
  private static final int MOST_NAMED = 5;

  private final Set<FloorKey> unmatched;
  private volatile boolean settled;
  private @Nullable Instant deadline;
  private int calls;

  public UnmatchedFloors(Set<FloorKey> declared) {
    this.unmatched = new HashSet<>(declared);
  }

  @Override
  public void onCall(CallRecord call) {
    if (!settled) {
      note(Histories.keyOf(call.evidence()), call.request().startedAt());
    }
  }

  private synchronized void note(FloorKey key, Instant now) {
    unmatched.remove(key);
    unmatched.remove(key.servedBy(null, null));
    deadline = deadline == null ? now.plus(LONGEST) : deadline;
    if (!unmatched.isEmpty() && (++calls >= MOST_CALLS || now.isAfter(deadline))) {
      LOG.log(
          System.Logger.Level.WARNING,
          Formats.printable(
              "None of the first %s matched the floor for %s. The latest call was to %s."
                  .formatted(
                      Formats.count(calls, "call"),
                      unmatched.stream().map(Histories::name).sorted().limit(MOST_NAMED).toList(),
                      Histories.name(key))));
      unmatched.clear();
    }
    settled = unmatched.isEmpty();
  }
}
