// The collapsed rows under the first screen.

import {
  BASIS,
  callRate,
  duration,
  FIRST_ANSWER,
  firstToken,
  floorOfMeanCall,
  guardRate,
  OBJECTIVE,
  phases,
  slowdown,
  TURN,
} from './metrics.js';
import { graph, legend, type Line, stack, stat } from './panels.js';
import {
  BOUND,
  by,
  BY_INSTANCE,
  BY_MODEL,
  BY_SCENARIO,
  BY_SCENARIO_IF_ANY,
  Histogram,
  INSTANCE,
  JOB,
  MODEL,
  PHASE,
  SCENARIO,
  select,
  shares,
  SPLIT,
  STEP,
  sum,
} from './promql.js';

function line(...panels: Line['panels']): Line {
  return { height: 8, panels };
}

function percentiles(
  title: string,
  description: string,
  histogram: Histogram,
  percents = [95, 50, 99],
  ...labels: string[]
) {
  const queries = percents.map((percent, i) => ({
    expr: histogram.percentile(percent, STEP, JOB, ...labels),
    legendFormat: `${legend(JOB, ...labels)} P${percent} ${legend(BOUND)}`,
    exemplar: i === 0, // The others would draw the same dots.
  }));
  return graph({
    title,
    description,
    unit: 's',
    noValue: 'None in this time range',
    thin: '.* P(50|99) .*',
    queries,
  });
}

function phase(name: string, description: string, ...labels: string[]) {
  const histogram = phases.where(`${PHASE}="${name.toLowerCase()}"`);
  return percentiles(name, description, histogram, [95, 50], ...labels);
}

function byRoute(title: string, metric: string) {
  const description = 'Of all turns, whatever their outcome. Only the instance filter applies.';
  return percentiles(
    title,
    description,
    new Histogram(metric, [BY_INSTANCE]),
    [95],
    'llm_latency_turn_name'
  );
}

const shareOfTheTime = stack({
  title: 'Share of the time',
  description: "Each phase's share of all the calls' time. Shares add up; percentiles do not.",
  unit: 'percentunit',
  colors: {
    'client ?': 'purple',
    'network ?': 'blue',
    'queue reported': 'red',
    'queue estimated': 'super-light-red',
    'prefill reported': 'orange',
    'prefill estimated': 'super-light-orange',
    'server ?': 'gray',
    'decode ?': 'green',
    'tail ?': 'yellow',
  },
  queries: [
    { expr: shares(phases.sumRate(STEP), PHASE, SPLIT), legendFormat: legend(PHASE, SPLIT) },
  ],
});

const splits = stack({
  title: 'How calls were split',
  description: "Reported by the server's timings, estimated from the floor, or unknown.",
  unit: 'percentunit',
  colors: { reported: 'green', estimated: 'yellow', unknown: 'gray' },
  queries: [{ expr: shares(callRate(STEP), SPLIT), legendFormat: legend(SPLIT) }],
});

const againstBaseline = graph({
  title: 'Phases against their baseline',
  description:
    'The mean of ten minutes, where 100% is usual. It leaves out what longer prompts or answers ' +
    'explain. A phase that is near zero swings widely here without raising LlmPhaseSlower. Only the ' +
    'model and scenario filters apply.',
  unit: 'percentunit',
  noValue: 'Needs the trend rules, and half an hour of traffic',
  limit: { redAbove: 1.3 },
  queries: [
    {
      expr: `llm_latency:phase_seconds:ratio_to_baseline{${BY_SCENARIO}, ${BY_MODEL}} < +Inf`,
      legendFormat: legend(PHASE, SPLIT, SCENARIO, MODEL),
    },
  ],
});

const instances = line(
  graph({
    title: "Each instance's floor",
    description: "What the fleet's mean call takes by that floor, and the floor's basis.",
    unit: 's',
    noValue: 'No floor yet',
    queries: [{ expr: floorOfMeanCall, legendFormat: legend(INSTANCE, MODEL, SCENARIO, BASIS) }],
  }),
  graph({
    title: "Each instance's calls, P95",
    description:
      'An instance that is slow alone points to itself or its network, and not to the server.',
    unit: 's',
    queries: [
      {
        expr: duration.percentile(95, STEP, INSTANCE),
        legendFormat: legend(INSTANCE, BOUND),
        exemplar: true,
      },
    ],
  })
);

const budgets = line(
  graph({
    title: 'Burn rate, last hour',
    description: 'At 1, the error budget lasts just 30 days. Only the scenario filter applies.',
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
    description:
      'Of the last 30 days, or of as many as there are. Only the scenario filter applies.',
    unit: 'percentunit',
    noValue: 'Needs the objective rules',
    limit: { redBelow: 0 },
    queries: [
      {
        expr: `llm_latency:objective_budget_left:ratio{${BY_SCENARIO_IF_ANY}}`,
        legendFormat: legend(OBJECTIVE),
      },
    ],
  })
);

const TIMEOUT = [SCENARIO, 'llm_latency_timeout_hop', 'llm_latency_timeout_kind'];
const DECISION = ['llm_latency_guard_decision', 'llm_latency_guard_reason'];
const headroom = select('llm_latency_timeout_headroom(|_seconds)', [BY_INSTANCE, BY_SCENARIO]);

const limits = line(
  graph({
    title: 'Timeout headroom',
    description:
      'Each timeout less what calls need at P99, in the instance that has least. At zero, calls are ' +
      'being cut. The endpoint and model filters do not apply.',
    unit: 's',
    limit: { redBelow: 0 },
    queries: [{ expr: by('min', headroom, ...TIMEOUT), legendFormat: legend(...TIMEOUT) }],
  }),
  stack({
    title: 'Queue guard',
    description: 'Calls a second, by what the guard decided. The scenario filter does not apply.',
    unit: 'reqps',
    noValue: 'No guard is set up',
    colors: { 'admitted.*': 'green', 'probe.*': 'yellow', 'diverted.*': 'blue', 'queued.*': 'red' },
    queries: [{ expr: sum(guardRate(), ...DECISION), legendFormat: legend(...DECISION) }],
  })
);

export const details: Record<string, Line[]> = {
  'Turns, by route': [
    line(byRoute('Turn', TURN), byRoute('Time to the first answer', FIRST_ANSWER)),
  ],
  Calls: [
    line(
      percentiles('Duration', 'Of all calls, whatever their outcome.', duration),
      percentiles('Time to first token', 'Of streamed calls.', firstToken),
      percentiles(
        'Time per output token',
        "Each call's mean.",
        new Histogram('llm_latency_time_per_output_token')
      ),
      percentiles(
        'Inter-token latency',
        'Every gap between chunks, so that stalls show.',
        new Histogram('gen_ai_client_inference_time_per_output_chunk')
      )
    ),
  ],
  Phases: [
    line(shareOfTheTime, splits, againstBaseline),
    line(
      phase('Network', 'DNS, connect, TLS and upload, plus one round trip.'),
      phase('Queue', 'Waiting at the server. An estimate is the excess over the floor.', SPLIT),
      phase('Prefill', 'Processing the prompt. An estimate is the floor.', SPLIT),
      phase('Decode', 'Generating the answer, with unseen reasoning. An estimate for a whole call.')
    ),
    line(
      percentiles(
        'Slowdown (estimated)',
        'The part of prefill and decode that an idle server would not take. It is not a phase.',
        slowdown,
        [95, 50]
      ),
      phase(
        'Server',
        'Other time at the server: its own tools, or a wait that could not be split.'
      ),
      phase('Tail', 'From the last token to the end of a finished answer, if 100 ms or more.'),
      phase('Client', "Waiting in the caller's process: dispatcher, earlier attempts and back-off.")
    ),
  ],
  Instances: [instances],
  'Error budgets, timeouts and the guard': [budgets, limits],
};
