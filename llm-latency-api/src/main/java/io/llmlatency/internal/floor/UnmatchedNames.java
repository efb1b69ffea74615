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
public final class UnmatchedNames implements CallListener, AutoCloseable {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");
  private static final Duration LONGEST = Duration.ofMinutes(5);
  private static final int MOST_CALLS = 50;
  private static final int MOST_NAMED = 5;

  private final String setting;
  private final String remedy;
  private final Set<String> unmatched;

  /** The names that a call matches, its own first. */
  private final Function<CallRecord, List<String>> namesOf;

  private volatile boolean settled;
  private @Nullable Instant deadline;
  private int calls;
  private String latest = "";

  private UnmatchedNames(
      String setting,
      String remedy,
      Collection<String> declared,
      Function<CallRecord, List<String>> namesOf) {
    this.setting = setting;
    this.remedy = remedy;
    this.unmatched = new TreeSet<>(declared);
    this.namesOf = namesOf;
  }

  public static CallListener ofFloors(Set<FloorKey> declared) {
    return new UnmatchedNames(
        "the floor for",
        "Give a floor the endpoint and model that your calls name.",
        declared.stream().map(Histories::name).toList(),
        call -> {
          FloorKey key = Histories.keyOf(call.evidence());
          return List.of(Histories.name(key), Histories.name(key.servedBy(null, null)));
        });
  }

  public static CallListener ofServerMetrics(Set<String> endpoints) {
    return new UnmatchedNames(
        "the endpoint of the server metrics for",
        "Name where your calls go, with the metrics' endpoint property or forEndpoint(...).",
        endpoints,
        call -> List.of(call.request().endpoint().orElse("no endpoint")));
  }

  @Override
  public void onCall(CallRecord call) {
    if (!settled) {
      note(namesOf.apply(call), call.request().startedAt());
    }
  }

  /** A short run ends before the usual time to warn. */
  @Override
  public synchronized void close() {
    if (calls > 0) {
      warn();
    }
  }

  private synchronized void note(List<String> names, Instant now) {
    names.forEach(unmatched::remove);
    latest = names.get(0);
    deadline = deadline == null ? now.plus(LONGEST) : deadline;
    if (++calls >= MOST_CALLS || now.isAfter(deadline)) {
      warn();
    }
    settled = unmatched.isEmpty();
  }

  private void warn() {
    if (!unmatched.isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          Formats.printable(
              "None of the first %s matched %s %s. The latest call was to %s. %s"
                  .formatted(
                      Formats.count(calls, "call"),
                      setting,
                      unmatched.stream().limit(MOST_NAMED).toList(),
                      latest,
                      remedy)));
      unmatched.clear();
    }
  }
}
