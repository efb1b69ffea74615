package io.llmlatency.internal.polling;

import io.llmlatency.call.ServerLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The latest readings of one endpoint's metrics, and the load that they give a call. Immutable. */
final class LoadHistory {
  static final LoadHistory EMPTY = new LoadHistory(List.of());

  /** Five minutes. A longer call gets the load of its last five. */
  private static final int KEPT = 300;

  /** An older reading says nothing about the present. */
  private static final double STALE_SECONDS = 3;

  /** Counters that move only when a call ends need this long to give a ratio. */
  private static final double RATIO_SECONDS = 10;

  /** The oldest first. */
  private final List<Poll> polls;

  /** The page of each replica, at a time in seconds. */
  record Poll(double at, List<MetricsPage> pages) {}

  /** The sums over the replicas for one model. What any of them lacks is NaN. */
  private record Totals(double at, Map<Quantity, Double> sums) {
    double of(Quantity quantity) {
      return sums.getOrDefault(quantity, Double.NaN);
    }
  }

  private LoadHistory(List<Poll> polls) {
    this.polls = polls;
  }

  /** Returns this with one more reading. Those from before a pause are dropped. */
  LoadHistory with(Poll poll) {
    List<Poll> next =
        new ArrayList<>(
            isCurrentAt(poll.at) ? polls.subList(polls.size() / KEPT, polls.size()) : List.of());
    next.add(poll);
    return new LoadHistory(next);
  }

  boolean isCurrentAt(double now) {
    return !polls.isEmpty() && now - polls.get(polls.size() - 1).at <= STALE_SECONDS;
  }

  /** Returns the load during a call that ends now, unless the pages lack its model. */
  Optional<ServerLoad> during(
      Duration call, double now, @Nullable String model, @Nullable String responseModel) {
    double seconds = call.toNanos() / 1e9;
    List<Totals> recent = new ArrayList<>();
    for (Poll poll : since(now - Math.max(seconds, RATIO_SECONDS))) {
      Totals totals = totals(poll, model, responseModel);
      if (totals == null) {
        return Optional.empty();
      }
      recent.add(totals);
    }
    List<Totals> around =
        recent.subList(recent.size() - since(now - seconds).size(), recent.size());
    // A reading from before the call did not count it, and serves only if there is no other.
    List<Totals> inside =
        around.size() > 1 && around.get(0).at < now - seconds
            ? around.subList(1, around.size())
            : around;
    double perOutputToken = ratio(recent, Quantity.FINISHED_SECONDS, Quantity.FINISHED_TOKENS);
    if (Double.isNaN(perOutputToken)) {
      perOutputToken = mean(around, Quantity.RUNNING) / rate(around, Quantity.OUTPUT_TOKENS);
    }
    return Optional.of(
        ServerLoad.builder()
            .running(rounded(mean(inside, Quantity.RUNNING)))
            .waiting(rounded(mean(inside, Quantity.WAITING)))
            .replicas(Math.round(mean(inside, Quantity.REPLICAS)))
            .promptTokens(count(seconds * rate(around, Quantity.PROMPT_TOKENS)))
            .outputTokens(count(seconds * rate(around, Quantity.OUTPUT_TOKENS)))
            .millisPerPromptToken(
                positive(1e3 * ratio(recent, Quantity.PREFILL_SECONDS, Quantity.PROMPT_TOKENS)))
            .millisPerOutputToken(positive(1e3 * perOutputToken))
            .queueMillis(
                rounded(1e3 * ratio(recent, Quantity.QUEUE_SECONDS, Quantity.QUEUED_CALLS)))
            .build());
  }

  /** The readings after a time, and the last one before it. */
  private List<Poll> since(double time) {
    int first = polls.size() - 1;
    while (first > 0 && polls.get(first).at > time) {
      first--;
    }
    return polls.subList(first, polls.size());
  }

  private static @Nullable Totals totals(
      Poll poll, @Nullable String model, @Nullable String responseModel) {
    Map<Quantity, Double> sums = null;
    for (MetricsPage page : poll.pages) {
      Map<Quantity, Double> replica = page.of(model, responseModel).orElse(null);
      if (replica == null) {
        return null;
      } else if (sums == null) {
        sums = poll.pages.size() == 1 ? replica : new EnumMap<>(replica);
      } else {
        sums.replaceAll((quantity, sum) -> sum + replica.getOrDefault(quantity, Double.NaN));
      }
    }
    return sums == null ? null : new Totals(poll.at, sums);
  }

  private static double mean(List<Totals> readings, Quantity gauge) {
    double sum = 0;
    for (Totals reading : readings) {
      sum += reading.of(gauge);
    }
    return sum / readings.size();
  }

  private static double rate(List<Totals> readings, Quantity counter) {
    return growth(readings, counter) / (readings.get(readings.size() - 1).at - readings.get(0).at);
  }

  /** By the counters' whole lives, if they have not both moved lately. */
  private static double ratio(List<Totals> readings, Quantity amount, Quantity per) {
    Totals last = readings.get(readings.size() - 1);
    return growth(readings, per) > 0
            && (growth(readings, amount) > 0 || per == Quantity.QUEUED_CALLS)
        ? growth(readings, amount) / growth(readings, per)
        : last.of(amount) / last.of(per);
  }

  private static double growth(List<Totals> readings, Quantity counter) {
    return readings.get(readings.size() - 1).of(counter) - readings.get(0).of(counter);
  }

  /** Nothing for a value that a log could not hold. */
  private static @Nullable Double rounded(double value) {
    return value >= 0 && value < 1e12 ? Math.rint(value * 1e4) / 1e4 : null;
  }

  private static @Nullable Double positive(double value) {
    return value > 0 ? rounded(value) : null;
  }

  private static @Nullable Long count(double value) {
    return rounded(value) == null ? null : Math.round(value);
  }
}
