package io.llmlatency.timeout;

import io.llmlatency.internal.Durations;
import io.llmlatency.internal.RuleContext;
import io.llmlatency.timeout.TimeoutFinding.Kind;
import io.llmlatency.timeout.TimeoutFinding.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports each finding once, and again only if it returns after an hour's absence. Thread-safe. */
final class FindingNotifier {
  private static final System.Logger LOG = System.getLogger("io.llmlatency.timeout");
  private static final Duration REPEAT_AFTER = Duration.ofHours(1);

  /** Findings about the settings, which scenarios share, so they are reported once for all. */
  private static final Set<Kind> ABOUT_SETTINGS =
      Set.of(Kind.INVERTED_DEADLINES, Kind.RETRIES_EXCEED_DEADLINE, Kind.UNGUARDED_BODY);

  private final boolean logs;
  private final List<Consumer<TimeoutFinding>> callbacks;
  private final RuleContext context;
  private final Map<Topic, Notice> notices = new HashMap<>();

  /**
   * What identifies a finding. One expectation may apply to many scenarios, so its findings are
   * identified by the expected time instead.
   */
  private record Topic(Kind kind, Severity severity, String about, String hop) {
    static Topic of(TimeoutFinding finding, Kind kind, Severity severity) {
      boolean stated = finding.basis() == TimeoutFinding.Basis.STATED;
      String about =
          ABOUT_SETTINGS.contains(kind)
              ? ""
              : stated ? finding.needed().toString() : finding.scenario();
      String limit = kind == Kind.UNDECLARED_HOP ? "" : finding.limitKind().toString();
      return new Topic(kind, severity, about, finding.hop() + limit);
    }
  }

  /**
   * @param scenario whose review last showed the finding
   * @param goneSince the first review of that scenario that did not
   */
  private record Notice(String scenario, @Nullable Instant goneSince) {}

  FindingNotifier(RuleContext context, boolean logs, List<Consumer<TimeoutFinding>> callbacks) {
    this.context = context;
    this.logs = logs;
    this.callbacks = List.copyOf(callbacks);
  }

  /** Takes all the findings that a scenario has at a moment. */
  void notifyOf(String scenario, List<TimeoutFinding> findings, Instant now) {
    for (TimeoutFinding finding : newFindings(scenario, findings, now)) {
      if (logs && finding.severity() != Severity.INFO) {
        LOG.log(System.Logger.Level.WARNING, finding.message());
      }
      context.runCallbacks(callbacks, callback -> callback.accept(finding));
    }
  }

  boolean hasRecipients() {
    return logs || !callbacks.isEmpty();
  }

  private synchronized List<TimeoutFinding> newFindings(
      String scenario, List<TimeoutFinding> findings, Instant now) {
    notices
        .values()
        .removeIf(
            notice ->
                notice.goneSince != null
                    && Durations.atLeast(Duration.between(notice.goneSince, now), REPEAT_AFTER));
    notices.replaceAll(
        (topic, notice) ->
            notice.goneSince == null && notice.scenario.equals(scenario)
                ? new Notice(scenario, now)
                : notice);
    Notice present = new Notice(scenario, null);
    List<TimeoutFinding> newFindings = new ArrayList<>();
    for (TimeoutFinding finding : findings) {
      if (notices.put(Topic.of(finding, finding.kind(), finding.severity()), present) == null) {
        newFindings.add(finding);
      }
      if (finding.kind() == Kind.TOO_SHORT) {
        // If this improves to LITTLE_HEADROOM, that is not reported as new.
        notices.put(Topic.of(finding, Kind.LITTLE_HEADROOM, Severity.WARNING), present);
      }
    }
    return newFindings;
  }
}
