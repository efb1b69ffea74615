package io.llmlatency.cli;

import io.llmlatency.call.CallListener;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Outcome;
import io.llmlatency.cli.workload.Plan;
import io.llmlatency.internal.PromptSize;
import io.llmlatency.internal.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;

/** Checks that the calls which imitate a log came out about as large as the logged ones. */
final class PlannedSizes implements CallListener {
  /** Leaves room for a chat template. */
  private static final double TOLERANCE = 0.25;

  private final Plan plan;
  private final LongSummaryStatistics prompts = new LongSummaryStatistics();
  private long askedFor;
  private long written;

  PlannedSizes(Plan plan) {
    this.plan = plan;
  }

  @Override
  public synchronized void onCall(CallRecord call) {
    if (call.outcome() == Outcome.OK) {
      PromptSize.of(call.evidence())
          .filter(PromptSize::counted)
          .ifPresent(size -> prompts.accept(size.tokens()));
      long cap = call.request().maxTokens().orElse(0L);
      askedFor += cap;
      written += call.reply().usage().outputTokens().orElse(cap);
    }
  }

  /** Returns a sentence for each way in which the load differs from the log's. */
  synchronized List<String> mismatches() {
    LongSummaryStatistics planned = new LongSummaryStatistics();
    for (Plan.Turn turn : plan.turns()) {
      for (int i = 0; turn.isMeasured() && i < turn.batch().size(); i++) {
        planned.accept(turn.batch().requests().apply(i).promptTokens());
      }
    }
    List<String> sentences = new ArrayList<>();
    if (prompts.getCount() > 0
        && Math.abs(prompts.getAverage() / planned.getAverage() - 1) > TOLERANCE) {
      sentences.add(
          "the generated prompts were counted as "
              + Formats.count(Math.round(prompts.getAverage()), "token")
              + " on average, where the log has "
              + Formats.count(Math.round(planned.getAverage())));
    }
    if (written < (1 - TOLERANCE) * askedFor) {
      sentences.add(
          "the answers stopped at "
              + Formats.percent((double) written / askedFor)
              + " of the log's lengths; some servers go on with --extra-body '{\"ignore_eos\":true}'");
    }
    return sentences;
  }
}
