// Prints the dashboard as JSON. "npm run build" writes it to llm-latency.json.

import * as grafana from '@grafana/schema';
import { datasource, graph, layOut, stack, stat } from './panels.js';
import {
  BY_MODEL,
  BY_SCENARIO,
  BY_SCENARIO_IF_ANY,
  chosen,
  Histogram,
  MODEL,
  OUTCOME,
  PHASE,
  RANGE,
  SCENARIO,
  shares,
  SPLIT,
  STEP,
  sum,
} from './promql.js';

const CALLS = 'llm_latency_calls_total';
const PHASES = 'llm_latency_phase_duration_seconds';
const phases = new Histogram(PHASES);
const work = new Histogram('llm_latency_work_seconds');
const workOrLoad = new Histogram('llm_latency_work_or_load_seconds');
const slowdown = new Histogram('llm_latency_slowdown_seconds');
const ttft = new Histogram('gen_ai_client_inference_time_to_first_chunk_seconds');
const tpot = new Histogram('llm_latency_time_per_output_token_seconds');
const gaps = new Histogram('gen_ai_client_inference_time_per_output_chunk_seconds');
const duration = new Histogram('gen_ai_client_inference_duration_seconds');

const PHASE_COLORS = {
  client: 'purple',
  network: 'blue',
  'queue reported': 'red',
  'queue estimated': 'super-light-red',
  'prefill reported': 'orange',
  'prefill estimated': 'super-light-orange',
  server: 'gray',
  decode: 'green',
  tail: 'yellow',
};

function legend(...labels: string[]): string {
  return labels.map((label) => `{{${label}}}`).join(' ');
}

function percentiles(title: string, histogram: Histogram, description: string) {
  const queries = [50, 95, 99].map((percent, i) => ({
    expr: histogram.percentile(percent, STEP),
    legendFormat: `P${percent} ${legend(...histogram.labels)}`.trim(),
    exemplar: i === 0, // Grafana asks for a metric's exemplars with its first query alone.
  }));
  return graph({ title, description, unit: 's', queries });
}

function phase(name: string, description: string, ...labels: string[]) {
  const histogram = new Histogram(PHASES, [`${PHASE}="${name.toLowerCase()}"`], labels);
  return percentiles(name, histogram, description);
}

function headline(title: string, histogram: Histogram, percent: number) {
  return stat({
    title: `${title}, P${percent}`,
    description: 'Over the time range.',
    unit: 's',
    queries: [{ expr: histogram.percentile(percent, RANGE) }],
  });
}

const calls = sum(`increase(${chosen(CALLS)}[${RANGE}])`);
const failed = sum(`increase(${chosen(CALLS, `${OUTCOME}=~"error|timeout|truncated"`)}[${RANGE}])`);
const callRate = `rate(${chosen(CALLS)}[${STEP}])`;

const overview = [
  stat({
    title: 'Calls',
    description: 'Over the time range, as Prometheus extrapolates it.',
    unit: 'short',
    queries: [{ expr: `round(${calls})` }],
  }),
  stat({
    title: 'Failed',
    description: 'Errors, timeouts and truncated answers, over the time range.',
    unit: 'percentunit',
    queries: [{ expr: `(${failed} or vector(0)) / (${calls} > 0)` }],
  }),
  headline('First token', ttft, 50),
  headline('First token', ttft, 95),
  headline('Time per output token', tpot, 50),
  headline('Duration', duration, 95),
];

function timeIn(...names: string[]): string {
  return sum(new Histogram(PHASES, [`${PHASE}=~"${names.join('|')}"`]).sumRate(STEP));
}

const atTheServer = timeIn('queue', 'prefill', 'decode', 'server');

/** A series that no call has had yet counts as no time. */
const timesAtTheServer = Object.entries({
  work: sum(work.sumRate(STEP)),
  'work or load': sum(workOrLoad.sumRate(STEP)),
  slowdown: sum(slowdown.sumRate(STEP)),
  queue: timeIn('queue'),
}).map(([name, time]) => ({ name, time: `(${time} or vector(0))` }));

function shareAtTheServer(legendFormat: string, time: string) {
  return { expr: `${time} / (${atTheServer} > 0)`, legendFormat };
}

const whereTheTimeGoes = [
  stack({
    title: 'Load against work',
    description:
      'Estimated shares of the time at the server. Work is what an idle server would take too. ' +
      'Queue and slowdown are load, which only capacity or a fallback cuts. The rest is work or ' +
      'load until the server has been seen idle.',
    unit: 'percentunit',
    colors: { work: 'blue', 'work or load': 'purple', slowdown: 'orange', queue: 'red', 'not split': 'gray' },
    queries: [
      ...timesAtTheServer.map(({ name, time }) => shareAtTheServer(name, time)),
      shareAtTheServer(
        'not split',
        `clamp_min(${[atTheServer, ...timesAtTheServer.map(({ time }) => time)].join(' - ')}, 0)`
      ),
    ],
  }),
  stack({
    title: 'Share of the time',
    description: "Each phase's share of all the calls' time. Shares add up; percentiles do not.",
    unit: 'percentunit',
    colors: PHASE_COLORS,
    queries: [
      { expr: shares(phases.sumRate(STEP), PHASE, SPLIT), legendFormat: legend(PHASE, SPLIT) },
    ],
  }),
  graph({
    title: 'Phases against their baseline',
    description:
      'The mean of ten minutes, where 100% is usual. It leaves out what longer prompts or answers ' +
      'explain. A phase that is near zero swings widely here without raising LlmPhaseSlower.',
    unit: 'percentunit',
    noValue: 'Needs the trend rules, and half an hour of traffic',
    limit: { redAbove: 1.3 },
    queries: [
      {
        expr: `${chosen('llm_latency:phase_seconds:ratio_to_baseline')} < +Inf`,
        legendFormat: legend(PHASE, SPLIT, SCENARIO, MODEL),
      },
    ],
  }),
];

const fourPhases = [
  phase('Network', 'DNS, connect, TLS and upload, plus one round trip.'),
  phase('Queue', 'Waiting at the server. An estimate is the excess over the floor.', SPLIT),
  phase('Prefill', 'Processing the prompt. An estimate is the floor.', SPLIT),
  phase('Decode', 'Generating the answer, with unseen reasoning. An estimate for a whole call.'),
];

const otherTimes = [
  percentiles(
    'Slowdown (estimated)',
    slowdown,
    'The part of prefill and decode that an idle server would not take. It is not a phase.'
  ),
  phase('Server', 'Other time at the server: its own tools, or a wait that could not be split.'),
  phase('Tail', 'From the last token to the end of a finished answer, if 100 ms or more.'),
  phase('Client', "Waiting in the caller's process: dispatcher, earlier attempts and back-off."),
];

const splitsAndOutcomes = [
  stack({
    title: 'How calls were split',
    description: "Reported by the server's timings, estimated from the floor, or unknown.",
    unit: 'percentunit',
    colors: { reported: 'green', estimated: 'yellow', unknown: 'gray' },
    queries: [{ expr: shares(callRate, SPLIT), legendFormat: legend(SPLIT) }],
  }),
  stack({
    title: 'Outcomes',
    description: 'Calls a second, by how they ended.',
    unit: 'reqps',
    colors: { ok: 'green', error: 'red', timeout: 'orange', truncated: 'yellow' },
    queries: [{ expr: sum(callRate, OUTCOME), legendFormat: legend(OUTCOME) }],
  }),
];

const asUsersFeelIt = [
  percentiles('Time to first token', ttft, 'Of streamed calls.'),
  percentiles('Time per output token', tpot, "Each call's mean."),
  percentiles('Inter-token latency', gaps, 'Every gap between chunks, so that stalls show.'),
  percentiles('Duration', duration, 'Of all calls, whatever their outcome.'),
];

const OBJECTIVE = 'llm_latency_objective';

function objectiveRate(counter: 'calls' | 'good', window: string): string {
  return sum(`rate(${OBJECTIVE}_${counter}_total{${BY_SCENARIO_IF_ANY}}[${window}])`, OBJECTIVE);
}

const objectives = [
  graph({
    title: 'Calls within the objective',
    description: 'Failures and timeouts are misses. The model filter does not apply.',
    unit: 'percentunit',
    noValue: 'Needs RuleMetrics.export',
    queries: [
      {
        expr: `clamp_max(${objectiveRate('good', STEP)} / (${objectiveRate('calls', STEP)} > 0), 1)`,
        legendFormat: legend(OBJECTIVE),
      },
    ],
  }),
  graph({
    title: 'Burn rate, last hour',
    description: 'At 1, the error budget lasts just 30 days. The model filter does not apply.',
    unit: 'short',
    noValue: 'Needs the objective rules',
    limit: { redAbove: 1 },
    queries: [
      {
        expr: `llm_latency:objective_burn_rate:ratio{${BY_SCENARIO_IF_ANY}, window="1h"}`,
        legendFormat: legend(OBJECTIVE),
      },
    ],
  }),
  stat({
    title: 'Error budget left',
    description: 'Of the last 30 days, or of as many as there are. The model filter does not apply.',
    unit: 'percentunit',
    noValue: 'Needs the objective rules',
    limit: { redBelow: 0 },
    queries: [
      {
        expr: `llm_latency:objective_budget_left:ratio{${BY_SCENARIO_IF_ANY}}`,
        legendFormat: legend(OBJECTIVE),
      },
    ],
  }),
];

const TIMEOUT = [SCENARIO, 'llm_latency_timeout_hop', 'llm_latency_timeout_kind'];
const DECISION = ['llm_latency_guard_decision', 'llm_latency_guard_reason'];

const limits = [
  graph({
    title: 'Timeout headroom',
    description:
      'Each timeout less what calls need at P99, in the process that has least. At zero, calls are ' +
      'being cut. The model filter does not apply.',
    unit: 's',
    limit: { redBelow: 0 },
    queries: [
      {
        expr: `min by (${TIMEOUT.join(', ')}) (llm_latency_timeout_headroom_seconds{${BY_SCENARIO}})`,
        legendFormat: legend(...TIMEOUT),
      },
    ],
  }),
  stack({
    title: 'Queue guard',
    description: 'Calls a second, by what the guard decided. The scenario filter does not apply.',
    unit: 'reqps',
    noValue: 'No guard is set up',
    colors: { admitted: 'green', probe: 'blue' },
    queries: [
      {
        expr: sum(`rate(llm_latency_guard_decisions_total{${BY_MODEL}}[${STEP}])`, ...DECISION),
        legendFormat: legend(...DECISION),
      },
    ],
  }),
];

function filter(name: string, label: string, metricLabel: string): grafana.VariableModel {
  return {
    type: 'query',
    name,
    label,
    datasource,
    query: `label_values(${CALLS}, ${metricLabel})`,
    refresh: grafana.VariableRefresh.onTimeRangeChanged,
    sort: grafana.VariableSort.alphabeticalAsc,
    multi: true,
    includeAll: true,
    allValue: '.*', // It also matches series that lack the label.
    current: { text: 'All', value: '$__all' },
  };
}

const dashboard: grafana.Dashboard = {
  uid: 'llm-latency',
  title: 'LLM latency',
  description: "Where an LLM call's time goes: network, queue, prefill, decode.",
  schemaVersion: 42,
  graphTooltip: grafana.DashboardCursorSync.Crosshair,
  time: { from: 'now-1h', to: 'now' },
  refresh: '30s',
  templating: {
    list: [
      { type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' },
      filter('scenario', 'Scenario', SCENARIO),
      filter('model', 'Model', MODEL),
    ],
  },
  panels: layOut({
    'Where the time goes': [overview, whereTheTimeGoes, fourPhases, otherTimes, splitsAndOutcomes],
    'As users feel it': [asUsersFeelIt],
    'Objectives and limits': [objectives, limits],
  }),
};

console.log(JSON.stringify(dashboard, null, 2));
