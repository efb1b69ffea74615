package io.llmlatency.trace;

import io.llmlatency.call.CallRecord;
import io.llmlatency.internal.aggregation.Tally;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The slowest call of each of the few slowest traces that were sampled, and so can be opened. */
final class SlowestTraces implements Tally<SlowestTraces> {
  private static final int TRACES = 3;

  private static final Comparator<CallRecord> SLOWEST_FIRST =
      Comparator.comparing(CallRecord::duration)
          .reversed()
          .thenComparing(call -> call.request().startedAt());

  private List<CallRecord> calls = List.of();

  List<CallRecord> calls() {
    return calls;
  }

  @Override
  public void add(CallRecord call) {
    if (!call.request().traceSampled()) {
      return;
    }
    if (calls.size() < TRACES || SLOWEST_FIRST.compare(call, calls.get(TRACES - 1)) < 0) {
      merge(List.of(call));
    }
  }

  @Override
  public void addAll(SlowestTraces other) {
    merge(other.calls);
  }

  private void merge(List<CallRecord> more) {
    Set<String> traces = new HashSet<>();
    calls =
        Stream.concat(calls.stream(), more.stream())
            .sorted(SLOWEST_FIRST)
            .filter(call -> traces.add(call.request().traceId().orElseThrow()))
            .limit(TRACES)
            .toList();
  }
}
