# Alerts when a phase is more than 30% slower than its baseline, and sooner when it is five
# times as slow. See docs/telemetry.md.
#
# It judges means, which are exact. A percentile is interpolated within a bucket, so it can jump by
# 30% when calls barely cross a bound. Each query reads exponential or explicit-bucket histograms.
groups:
  - name: llm-latency-trend
    interval: 1m
    rules:
      - record: llm_latency:phase_calls:increase10m
        expr: |
          sum by (llm_latency_scenario, gen_ai_request_model, llm_latency_phase, llm_latency_split) (
            histogram_count(increase(llm_latency_phase_duration_seconds[10m]))
            or increase(llm_latency_phase_duration_seconds_count[10m])
          )

      # A mean of fewer calls is too noisy to alert on or to learn from.
      - record: llm_latency:phase_seconds:mean10m
        labels: {per: call}
        expr: |
          sum by (llm_latency_scenario, gen_ai_request_model, llm_latency_phase, llm_latency_split) (
            histogram_sum(increase(llm_latency_phase_duration_seconds[10m]))
            or increase(llm_latency_phase_duration_seconds_sum[10m])
          )
          / (llm_latency:phase_calls:increase10m >= 10)

      # Time per token tells a slower server from longer prompts or answers.
      - record: llm_latency:phase_seconds:mean10m
        labels: {per: input_token}
        expr: |
          llm_latency:phase_seconds:mean10m{per="call", llm_latency_phase=~"prefill|server"}
          / on (llm_latency_scenario, gen_ai_request_model) group_left () (
            sum by (llm_latency_scenario, gen_ai_request_model) (
              histogram_sum(rate(gen_ai_client_inference_operation_input_tokens[10m]))
              or rate(gen_ai_client_inference_operation_input_tokens_sum[10m])
            )
            / sum by (llm_latency_scenario, gen_ai_request_model) (
              histogram_count(rate(gen_ai_client_inference_operation_input_tokens[10m]))
              or rate(gen_ai_client_inference_operation_input_tokens_count[10m])
            ) > 0
          )

      - record: llm_latency:phase_seconds:mean10m
        labels: {per: output_token}
        expr: |
          llm_latency:phase_seconds:mean10m{per="call", llm_latency_phase="server"}
          / on (llm_latency_scenario, gen_ai_request_model) group_left () (
            sum by (llm_latency_scenario, gen_ai_request_model) (
              histogram_sum(rate(gen_ai_client_inference_operation_output_tokens[10m]))
              or rate(gen_ai_client_inference_operation_output_tokens_sum[10m])
            )
            / sum by (llm_latency_scenario, gen_ai_request_model) (
              histogram_count(rate(gen_ai_client_inference_operation_output_tokens[10m]))
              or rate(gen_ai_client_inference_operation_output_tokens_count[10m])
            ) > 0
          )

      # A stream has this figure even if it lacks token counts.
      - record: llm_latency:phase_seconds:mean10m
        labels: {per: streamed_token, llm_latency_phase: decode}
        expr: |
          sum by (llm_latency_scenario, gen_ai_request_model) (
            histogram_sum(rate(llm_latency_time_per_output_token_seconds[10m]))
            or rate(llm_latency_time_per_output_token_seconds_sum[10m])
          )
          / sum by (llm_latency_scenario, gen_ai_request_model) (
            histogram_count(rate(llm_latency_time_per_output_token_seconds[10m]))
            or rate(llm_latency_time_per_output_token_seconds_count[10m])
          ) > 0
          and on (llm_latency_scenario, gen_ai_request_model)
          llm_latency:phase_seconds:mean10m{per="call", llm_latency_phase="decode"}

      - record: llm_latency:phase_seconds:baseline
        expr: |
          quantile_over_time(0.5, llm_latency:phase_seconds:healthy[7d])
          and count_over_time(llm_latency:phase_seconds:healthy[7d]) >= 30

      # 1 is the baseline. It is the least of the rises per call and per token.
      - record: llm_latency:phase_seconds:ratio_to_baseline
        expr: |
          min without (per) (
            llm_latency:phase_seconds:mean10m / llm_latency:phase_seconds:baseline
          )

      # A rise counts from 10 ms. A queue is often near zero, so its rise must also be a tenth of
      # the usual wait.
      - record: llm_latency:phase_seconds:least_rise
        expr: |
          clamp_min(
            label_replace(
              0.1 * sum without (llm_latency_phase) (
                llm_latency:phase_seconds:baseline{per="call", llm_latency_phase=~"queue|prefill"}
              ),
              "llm_latency_phase", "queue", "", ""
            )
            or 0 * llm_latency:phase_seconds:baseline{per="call"},
            0.010
          )

      - record: llm_latency:phase_seconds:rise
        expr: |
          llm_latency:phase_seconds:mean10m{per="call"} - llm_latency:phase_seconds:baseline
          > llm_latency:phase_seconds:least_rise
          and ignoring (per) llm_latency:phase_seconds:ratio_to_baseline > 1.3

      - record: llm_latency:slowdown_seconds:mean10m
        expr: |
          sum by (llm_latency_scenario, gen_ai_request_model) (
            histogram_sum(rate(llm_latency_slowdown_seconds[10m]))
            or rate(llm_latency_slowdown_seconds_sum[10m])
          )
          / sum by (llm_latency_scenario, gen_ai_request_model) (
            histogram_count(rate(llm_latency_slowdown_seconds[10m]))
            or rate(llm_latency_slowdown_seconds_count[10m])
          ) >= 0

      # The wait is longer than the window, so that one slow call or one burst cannot fire it.
      - alert: LlmPhaseSlower
        expr: |
          max without (per) (llm_latency:phase_seconds:rise)
          and llm_latency:phase_calls:increase10m >= 50
        for: 15m
        keep_firing_for: 15m
        labels: {severity: warning}
        annotations: &annotations
          summary: >-
            {{ $labels.llm_latency_phase }}{{ with $labels.llm_latency_split }} ({{ . }}){{ end }}
            is {{ humanizeDuration $value }} a call slower than its baseline
            {{- if eq $labels.llm_latency_phase "queue" }}; unless the server reports its queue, it may be the network{{ end }}
            {{- if eq $labels.llm_latency_phase "decode" }}{{ range query "llm_latency:slowdown_seconds:mean10m" }}
            {{- if and (eq .Labels.llm_latency_scenario $labels.llm_latency_scenario) (eq .Labels.gen_ai_request_model $labels.gen_ai_request_model) -}}
            ; slowdown under load is about {{ humanizeDuration .Value }} a call{{ end }}{{ end }}{{ end }}

      # A large rise needs no wait. The median must be up too, so that one slow call cannot fire it.
      - alert: LlmPhaseMuchSlower
        expr: |
          max without (per) (llm_latency:phase_seconds:rise)
          and llm_latency:phase_seconds:ratio_to_baseline >= 5
          and (
            histogram_quantile(0.5, sum by (llm_latency_scenario, gen_ai_request_model, llm_latency_phase, llm_latency_split) (
              rate(llm_latency_phase_duration_seconds[10m])
            ))
            or histogram_quantile(0.5, sum by (le, llm_latency_scenario, gen_ai_request_model, llm_latency_phase, llm_latency_split) (
              rate(llm_latency_phase_duration_seconds_bucket[10m])
            ))
          ) > ignoring (per) (
            2 * llm_latency:phase_seconds:baseline{per="call"} + llm_latency:phase_seconds:least_rise
          )
        keep_firing_for: 15m
        labels: {severity: warning}
        annotations: *annotations

      # The baseline learns from these alone, so it does not absorb an incident, or its lulls.
      - record: llm_latency:phase_seconds:healthy
        expr: |
          llm_latency:phase_seconds:mean10m
          unless on (llm_latency_scenario, gen_ai_request_model, llm_latency_phase, llm_latency_split)
          ALERTS{alertname=~"LlmPhase(Much)?Slower"}
