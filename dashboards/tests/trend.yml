# Run with: promtool test rules dashboards/tests/*.yml
# A series has one value a minute. Each case starts with an hour of usual traffic.
rule_files: [../rules/trend.yml]
evaluation_interval: 1m

tests:
  # 20 calls a minute. Prefill goes from 0.5 s to 0.75 s for ten hours, while decode stays at 2 s.
  - name: a step blames its phase alone, outlasts the history, and clears
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="prefill", llm_latency_split="reported"}'
        values: 0 20+20x689
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="prefill", llm_latency_split="reported"}'
        values: 0 10+10x59 615+15x599 9610+10x29
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode"}'
        values: 0 20+20x689
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode"}'
        values: 0 40+40x689
    alert_rule_test:
      - {eval_time: 60m, alertname: LlmPhaseSlower, exp_alerts: []}
      - {eval_time: 75m, alertname: LlmPhaseSlower, exp_alerts: []}
      - eval_time: 85m
        alertname: LlmPhaseSlower
        exp_alerts:
          - exp_labels: {severity: warning, llm_latency_phase: prefill, llm_latency_split: reported}
            exp_annotations: {summary: "prefill (reported) is 250ms a call slower than its baseline"}
      - eval_time: 660m
        alertname: LlmPhaseSlower
        exp_alerts:
          - exp_labels: {severity: warning, llm_latency_phase: prefill, llm_latency_split: reported}
            exp_annotations: {summary: "prefill (reported) is 250ms a call slower than its baseline"}
      - {eval_time: 685m, alertname: LlmPhaseSlower, exp_alerts: []}

  # Decode goes from 1 s to 1.5 s, with a lull of a quarter of an hour at 1.25 s.
  - name: a lull neither clears the alert nor teaches the baseline
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode"}'
        values: 0 20+20x134
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode"}'
        values: 0 20+20x59 1230+30x29 2125+25x14 2505+30x29
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[45m]) >= bool 45
        eval_time: 135m
        exp_samples:
          - labels: '{alertname="LlmPhaseSlower", alertstate="firing", severity="warning", llm_latency_phase="decode"}'
            value: 1
      - {expr: "count_over_time(llm_latency:phase_seconds:healthy[1h])", eval_time: 135m, exp_samples: []}

  # From 0.5 s to 0.625 s.
  - name: a rise of a quarter is not enough
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="prefill", llm_latency_split="reported"}'
        values: 0 20+20x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="prefill", llm_latency_split="reported"}'
        values: 0 10+10x59 612.5+12.5x39
    alert_rule_test:
      - {eval_time: 90m, alertname: LlmPhaseSlower, exp_alerts: []}

  # From 1 s to 1.75 s, in half-hourly steps of an eighth of a second.
  - name: a slow creep is caught
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode"}'
        values: 0 8+8x239
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode"}'
        values: 0 8+8x59 489+9x29 760+10x29 1061+11x29 1392+12x29 1753+13x29 2144+14x29
    alert_rule_test:
      - {eval_time: 120m, alertname: LlmPhaseSlower, exp_alerts: []}
      - eval_time: 240m
        alertname: LlmPhaseSlower
        exp_alerts:
          - exp_labels: {severity: warning, llm_latency_phase: decode}
            exp_annotations: {summary: "decode is 625ms a call slower than its baseline"}

  # The rise is 100%, but under 10 ms.
  - name: 1 ms becoming 2 ms is no alert
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="network"}'
        values: 0 1000+1000x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="network"}'
        values: 0 1+1x59 62+2x39
    alert_rule_test:
      - {eval_time: 90m, alertname: LlmPhaseSlower, exp_alerts: []}

  # 20 calls a minute at 1 s, then 2 a minute at 10 s.
  - name: a handful of calls is no alert
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode"}'
        values: 0 20+20x59 1202+2x39
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode"}'
        values: 0 20+20x59 1220+20x39
    alert_rule_test:
      - {eval_time: 80m, alertname: LlmPhaseSlower, exp_alerts: []}
      - {eval_time: 90m, alertname: LlmPhaseSlower, exp_alerts: []}
      - {eval_time: 100m, alertname: LlmPhaseSlower, exp_alerts: []}

  # 2 calls a minute. Network goes from 0.125 s to 1.25 s; in prefill, one call takes a minute.
  - name: a tenfold rise fires within one window, unless it is one call's
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="network"}'
        values: 0 2+2x79
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="network"}'
        values: 0 0.25+0.25x59 17.5+2.5x19
      - series: 'llm_latency_phase_duration_seconds_bucket{llm_latency_phase="network", le="0.16"}'
        values: 0 2+2x59 120x19
      - series: 'llm_latency_phase_duration_seconds_bucket{llm_latency_phase="network", le="1.28"}'
        values: 0 2+2x79
      - series: 'llm_latency_phase_duration_seconds_bucket{llm_latency_phase="network", le="+Inf"}'
        values: 0 2+2x79
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="prefill"}'
        values: 0 2+2x79
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="prefill"}'
        values: 0 0.25+0.25x64 76.5+0.25x14
      - series: 'llm_latency_phase_duration_seconds_bucket{llm_latency_phase="prefill", le="0.16"}'
        values: 0 2+2x64 131+2x14
      - series: 'llm_latency_phase_duration_seconds_bucket{llm_latency_phase="prefill", le="+Inf"}'
        values: 0 2+2x79
    alert_rule_test:
      - {eval_time: 60m, alertname: LlmPhaseMuchSlower, exp_alerts: []}
      - eval_time: 70m
        alertname: LlmPhaseMuchSlower
        exp_alerts:
          - exp_labels: {severity: warning, llm_latency_phase: network}
            exp_annotations: {summary: "network is 1.125s a call slower than its baseline"}

  # Among 20 calls a minute at 1 s, one takes ten minutes.
  - name: one very slow call is no alert
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode"}'
        values: 0 20+20x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode"}'
        values: 0 20+20x59 1820+620x0 1840+20x38
    alert_rule_test:
      - {eval_time: 65m, alertname: LlmPhaseSlower, exp_alerts: []}
      - {eval_time: 70m, alertname: LlmPhaseSlower, exp_alerts: []}
      - {eval_time: 77m, alertname: LlmPhaseSlower, exp_alerts: []}
      - {eval_time: 90m, alertname: LlmPhaseSlower, exp_alerts: []}

  # Prefill is 2 s. The reported queue goes from 0 to 0.5 s, and the estimated one to 0.125 s.
  - name: a queue that grows from nothing is judged against the wait
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="prefill", llm_latency_split="reported"}'
        values: 0 20+20x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="prefill", llm_latency_split="reported"}'
        values: 0 40+40x99
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="queue", llm_latency_split="reported"}'
        values: 0 20+20x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="queue", llm_latency_split="reported"}'
        values: 0 0+0x59 10+10x39
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="prefill", llm_latency_split="estimated"}'
        values: 0 20+20x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="prefill", llm_latency_split="estimated"}'
        values: 0 40+40x99
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="queue", llm_latency_split="estimated"}'
        values: 0 20+20x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="queue", llm_latency_split="estimated"}'
        values: 0 0+0x59 2.5+2.5x39
    alert_rule_test:
      - eval_time: 90m
        alertname: LlmPhaseSlower
        exp_alerts:
          - exp_labels: {severity: warning, llm_latency_phase: queue, llm_latency_split: reported}
            exp_annotations: {summary: "queue (reported) is 500ms a call slower than its baseline; unless the server reports its queue, it may be the network"}

  # Prompts and answers double, and with them prefill, decode and the unsplit wait.
  - name: longer prompts and answers are not a slower server
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="prefill", llm_latency_split="reported"}'
        values: 0 20+20x179
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="prefill", llm_latency_split="reported"}'
        values: 0 10+10x59 620+20x119
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode"}'
        values: 0 20+20x179
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode"}'
        values: 0 40+40x59 2480+80x119
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="server"}'
        values: 0 20+20x179
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="server"}'
        values: 0 20+20x59 1240+40x119
      - series: 'gen_ai_client_inference_operation_input_tokens_count'
        values: 0 20+20x179
      - series: 'gen_ai_client_inference_operation_input_tokens_sum'
        values: 0 20000+20000x59 1240000+40000x119
      - series: 'llm_latency_time_per_output_token_seconds_count'
        values: 0 20+20x179
      - series: 'llm_latency_time_per_output_token_seconds_sum'
        values: 0 0.4+0.4x179
    alert_rule_test:
      - {eval_time: 90m, alertname: LlmPhaseSlower, exp_alerts: []}
      - {eval_time: 125m, alertname: LlmPhaseSlower, exp_alerts: []}
      - {eval_time: 180m, alertname: LlmPhaseSlower, exp_alerts: []}

  # Answers that are not streamed double, and prompts stay as they are.
  - name: longer whole answers are not a slower server
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="server"}'
        values: 0 20+20x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="server"}'
        values: 0 40+40x59 2480+80x39
      - series: 'gen_ai_client_inference_operation_input_tokens_count'
        values: 0 20+20x99
      - series: 'gen_ai_client_inference_operation_input_tokens_sum'
        values: 0 20000+20000x99
      - series: 'gen_ai_client_inference_operation_output_tokens_count'
        values: 0 20+20x99
      - series: 'gen_ai_client_inference_operation_output_tokens_sum'
        values: 0 2000+2000x59 124000+4000x39
    alert_rule_test:
      - {eval_time: 90m, alertname: LlmPhaseSlower, exp_alerts: []}

  # Decode doubles, as does the time per token.
  - name: slower tokens are a slower server
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode"}'
        values: 0 20+20x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode"}'
        values: 0 40+40x59 2480+80x39
      - series: 'llm_latency_time_per_output_token_seconds_count'
        values: 0 20+20x99
      - series: 'llm_latency_time_per_output_token_seconds_sum'
        values: 0 0.4+0.4x59 24.8+0.8x39
      - series: 'llm_latency_slowdown_seconds_count'
        values: 0 20+20x99
      - series: 'llm_latency_slowdown_seconds_sum'
        values: 0 0+0x59 30+30x39
      - series: 'llm_latency_slowdown_seconds_count{llm_latency_scenario="other"}'
        values: 0 20+20x99
      - series: 'llm_latency_slowdown_seconds_sum{llm_latency_scenario="other"}'
        values: 0 1+1x99
    alert_rule_test:
      - eval_time: 90m
        alertname: LlmPhaseSlower
        exp_alerts:
          - exp_labels: {severity: warning, llm_latency_phase: decode}
            exp_annotations: {summary: "decode is 2s a call slower than its baseline; slowdown under load is about 1.5s a call"}

  # Two processes make 4 calls a minute each, too few alone, at 0.625 s. One goes to 1.375 s, and the
  # other exports exponential histograms. Another scenario is steady.
  - name: processes merge, whatever their histograms, and scenarios do not
    input_series:
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode", llm_latency_scenario="c++ (v1.0)", instance="a"}'
        values: 0 4+4x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode", llm_latency_scenario="c++ (v1.0)", instance="a"}'
        values: 0 2.5+2.5x59 155.5+5.5x39
      - series: 'llm_latency_phase_duration_seconds{llm_latency_phase="decode", llm_latency_scenario="c++ (v1.0)", instance="b"}'
        values: '{{count:0 sum:0 buckets:[0]}}+{{count:4 sum:2.5 buckets:[4]}}x100'
      - series: 'llm_latency_phase_duration_seconds_count{llm_latency_phase="decode", llm_latency_scenario="chat"}'
        values: 0 200+200x99
      - series: 'llm_latency_phase_duration_seconds_sum{llm_latency_phase="decode", llm_latency_scenario="chat"}'
        values: 0 200+200x99
    alert_rule_test:
      - eval_time: 90m
        alertname: LlmPhaseSlower
        exp_alerts:
          - exp_labels: {severity: warning, llm_latency_phase: decode, llm_latency_scenario: c++ (v1.0)}
            exp_annotations: {summary: "decode is 375ms a call slower than its baseline"}
