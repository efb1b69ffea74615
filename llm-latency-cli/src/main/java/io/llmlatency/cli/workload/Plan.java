package io.llmlatency.cli.workload;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * All that a probe will send, in order.
 *
 * <p>Several targets take turns, so that only one is under load at a time, even if they share a
 * machine. Each step is cut into an even number of rounds, whose order alternates (A B, B A), so a
 * steady drift favours none.
 *
 * @param turns what goes to which target
 * @param refusalsToStop the run ends if a target's first calls, this many, are all refused for one
 *     reason
 */
public record Plan(List<Turn> turns, int refusalsToStop) {
  static final String WARM_UP = "warm-up";
  private static final int MAX_ROUNDS = 6;

  /** For turns that should be long: those of an open loop, and those that run for a time. */
  private static final int FEW_ROUNDS = 4;

  /** A turn starts with an empty queue, so it must be long enough for one to build up. */
  private static final int MIN_OPEN_LOOP_TURN = 20;

  private static final int MIN_TURN_PER_CLIENT = 3;

  /** A batch for one target. */
  public record Turn(Target target, Batch batch) {
    /** Whether its calls are logged and count in the figures. */
    public boolean isMeasured() {
      return !batch.scenario().equals(WARM_UP);
    }
  }

  /** Plans the same warm-up and batches for each target. */
  public static Plan of(
      List<Target> targets, Batch warmUp, List<Batch> batches, int refusalsToStop) {
    List<Turn> turns = new ArrayList<>();
    if (warmUp.size() > 0) {
      targets.forEach(target -> turns.add(new Turn(target, warmUp)));
    }
    for (Batch batch : batches) {
      for (Turn turn : takeTurns(targets, batch)) {
        if (warmUp.size() > 0 && changesModel(turns, turn.target())) {
          // A server such as Ollama may have to load the model again.
          RequestTemplate request = warmUp.requests().apply(warmUp.size() + turns.size());
          turns.add(new Turn(turn.target(), Batch.oneByOne(WARM_UP, 1, i -> request)));
        }
        turns.add(turn);
      }
    }
    return new Plan(turns, refusalsToStop);
  }

  /**
   * Returns a step's rounds, from how many unbroken runs of calls its first target has in a log.
   */
  public static int roundsOf(int runsOfFirstTarget) {
    return Math.max(1, 2 * (runsOfFirstTarget - 1));
  }

  /** The number of calls, warm-up included. It is not known if a closed loop runs for a time. */
  public Optional<Long> calls() {
    return turns.stream().anyMatch(turn -> turn.batch().timeLimit() != null)
        ? Optional.empty()
        : Optional.of(turns.stream().mapToLong(turn -> turn.batch().size()).sum());
  }

  /** Whether any call uses TLS. */
  public boolean usesTls() {
    return turns.stream().anyMatch(turn -> turn.target().base().url().isHttps());
  }

  private static List<Turn> takeTurns(List<Target> targets, Batch batch) {
    Step step = Step.parse(batch.scenario()).orElse(null);
    if (step == null || targets.size() == 1) {
      return targets.stream().map(target -> new Turn(target, batch)).toList();
    }
    List<Turn> turns = new ArrayList<>();
    int rounds = rounds(batch);
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < targets.size(); i++) {
        Target target = targets.get(round % 2 == 0 ? i : targets.size() - 1 - i);
        String scenario = step.withTarget(target.name()).scenario();
        turns.add(new Turn(target, batch.part(round, rounds, scenario)));
      }
    }
    return turns;
  }

  private static int rounds(Batch batch) {
    int concurrency = batch.concurrency();
    boolean closed = batch.dueNanos() == null;
    if (batch.size() < (closed ? 2 * concurrency : 2)) {
      return 1; // Half of the calls would not reach the load.
    }
    int fitting = batch.size() / (closed ? MIN_TURN_PER_CLIENT * concurrency : MIN_OPEN_LOOP_TURN);
    int most = closed && batch.timeLimit() == null ? MAX_ROUNDS : FEW_ROUNDS;
    return Math.max(2, Math.min(most, fitting - fitting % 2));
  }

  private static boolean changesModel(List<Turn> earlier, Target next) {
    for (int i = earlier.size() - 1; i >= 0; i--) {
      Target last = earlier.get(i).target();
      if (last.base().isSameServer(next.base())) {
        return !Objects.equals(last.model(), next.model());
      }
    }
    return false;
  }
}
