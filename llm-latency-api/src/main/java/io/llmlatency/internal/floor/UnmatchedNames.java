package io.llmlatency.internal.floor;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.internal.text.Formats;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Warns once of settings for a model or server that no call has matched, as with a misspelling. */
public final class UnmatchedNames implements CallListener {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");
  private static final Duration LONGEST = Duration.ofMinutes(5);
  private static final int MOST_CALLS = 50;
  private static final int MOST_NAMED = 5;

  private final String setting;
  private final Set<String> unmatched;

  /** The names that a call matches, its own first. */
  private final Function<CallRecord, List<String>> namesOf;

  private volatile boolean settled;
  private @Nullable Instant deadline;
  private int calls;

  private UnmatchedNames(
      String setting, Collection<String> declared, Function<CallRecord, List<String>> namesOf) {
    this.setting = setting;
    this.unmatched = new TreeSet<>(declared);
    this.namesOf = namesOf;
  }

  public static CallListener ofFloors(Set<FloorKey> declared) {
    return new UnmatchedNames(
        "the floor for",
        declared.stream().map(Histories::name).toList(),
        call -> {
          FloorKey key = Histories.keyOf(call.evidence());
          return List.of(Histories.name(key), Histories.name(key.servedBy(null, null)));
        });
  }

  public static CallListener ofServerMetrics(Set<String> endpoints) {
    return new UnmatchedNames(
        "the endpoint of the server metrics for",
        endpoints,
        call -> List.of(call.request().endpoint().orElse("no endpoint")));
  }

  @Override
  public void onCall(CallRecord call) {
    if (!settled) {
      note(namesOf.apply(call), call.request().startedAt());
    }
  }

  private synchronized void note(List<String> names, Instant now) {
    names.forEach(unmatched::remove);
    deadline = deadline == null ? now.plus(LONGEST) : deadline;
    if (!unmatched.isEmpty() && (++calls >= MOST_CALLS || now.isAfter(deadline))) {
      LOG.log(
          System.Logger.Level.WARNING,
          Formats.printable(
              "None of the first %s matched %s %s. The latest call was to %s."
                  .formatted(
                      Formats.count(calls, "call"),
                      setting,
                      unmatched.stream().limit(MOST_NAMED).toList(),
                      names.get(0))));
      unmatched.clear();
    }
    settled = unmatched.isEmpty();
  }
}
