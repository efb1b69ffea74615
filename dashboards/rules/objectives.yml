# Each objective's error budget over 30 days, and how fast it burns. See docs/telemetry.md.
groups:
  - name: llm-latency-objectives
    interval: 1m
    rules:
      # The share of calls that may miss. An objective on the maximum allows none, and is left out.
      - record: llm_latency:objective_allowance:ratio
        expr: |
          1 - max by (llm_latency_objective, llm_latency_scenario) (llm_latency_objective_target) > 0

      - record: llm_latency:objective_calls:rate5m
        expr: |
          sum by (llm_latency_objective, llm_latency_scenario) (
            rate(llm_latency_objective_calls_total[5m])
          )

      - record: llm_latency:objective_misses:rate5m
        expr: |
          clamp_min(
            llm_latency:objective_calls:rate5m
            - sum by (llm_latency_objective, llm_latency_scenario) (
              rate(llm_latency_objective_good_total[5m])
            ),
            0
          )

      # Rates are summed, not shares averaged, so that a quiet night weighs less than a busy day.
      - record: llm_latency:objective_misses:ratio
        labels: {window: 5m}
        expr: llm_latency:objective_misses:rate5m / (llm_latency:objective_calls:rate5m > 0)

      - record: llm_latency:objective_misses:ratio
        labels: {window: 30m}
        expr: |
          sum_over_time(llm_latency:objective_misses:rate5m[30m])
          / (sum_over_time(llm_latency:objective_calls:rate5m[30m]) > 0)

      - record: llm_latency:objective_misses:ratio
        labels: {window: 1h}
        expr: |
          sum_over_time(llm_latency:objective_misses:rate5m[1h])
          / (sum_over_time(llm_latency:objective_calls:rate5m[1h]) > 0)

      - record: llm_latency:objective_misses:ratio
        labels: {window: 6h}
        expr: |
          sum_over_time(llm_latency:objective_misses:rate5m[6h])
          / (sum_over_time(llm_latency:objective_calls:rate5m[6h]) > 0)

      - record: llm_latency:objective_misses:ratio
        labels: {window: 3d}
        expr: |
          sum_over_time(llm_latency:objective_misses:rate5m[3d])
          / (sum_over_time(llm_latency:objective_calls:rate5m[3d]) > 0)

      - record: llm_latency:objective_misses:ratio
        labels: {window: 30d}
        expr: |
          sum_over_time(llm_latency:objective_misses:rate5m[30d])
          / (sum_over_time(llm_latency:objective_calls:rate5m[30d]) > 0)

      # At 1, the budget lasts just 30 days.
      - record: llm_latency:objective_burn_rate:ratio
        expr: |
          llm_latency:objective_misses:ratio
          / ignoring (window) group_left () llm_latency:objective_allowance:ratio

      - record: llm_latency:objective_budget_left:ratio
        expr: 1 - max without (window) (llm_latency:objective_burn_rate:ratio{window="30d"})

      # Each alert needs a long window, to matter, a short one, to clear soon, and more than ten
      # misses (the rates are a minute apart). A loose objective, such as P90, cannot burn 14.4 times
      # too fast, so missing nine calls in ten is always enough.
      - alert: LlmBudgetBurningFast
        expr: |
          min without (window) (llm_latency:objective_misses:ratio{window=~"1h|5m"})
          > clamp_max(14.4 * llm_latency:objective_allowance:ratio, 0.9)
          and ignoring (window) llm_latency:objective_misses:ratio{window="5m"}
          and 60 * sum_over_time(llm_latency:objective_misses:rate5m[1h]) > 10
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.llm_latency_objective }} is missed by {{ humanizePercentage $value }} of calls"

      - alert: LlmBudgetBurning
        expr: |
          min without (window) (llm_latency:objective_misses:ratio{window=~"6h|30m"})
          > clamp_max(6 * llm_latency:objective_allowance:ratio, 0.9)
          and ignoring (window) llm_latency:objective_misses:ratio{window="30m"}
          and 60 * sum_over_time(llm_latency:objective_misses:rate5m[6h]) > 10
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.llm_latency_objective }} is missed by {{ humanizePercentage $value }} of calls"

      - alert: LlmBudgetBurningSlowly
        expr: |
          min without (window) (llm_latency:objective_misses:ratio{window=~"3d|6h"})
          > llm_latency:objective_allowance:ratio
          and ignoring (window) llm_latency:objective_misses:ratio{window="6h"}
          and 60 * sum_over_time(llm_latency:objective_misses:rate5m[3d]) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.llm_latency_objective }} is missed by {{ humanizePercentage $value }} of calls"

      - alert: LlmBudgetSpent
        expr: |
          llm_latency:objective_budget_left:ratio < 0
          and 60 * sum_over_time(llm_latency:objective_misses:rate5m[30d]) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.llm_latency_objective }} has spent its error budget for 30 days"
