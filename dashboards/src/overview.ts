// The first screen. Every panel applies to every application, and none needs the recording rules.

import {
  callRate,
  duration,
  FIRST_ANSWER,
  firstToken,
  FLOOR_KEY,
  floorOfMeanCall,
  guardRate,
  OBJECTIVE,
  phases,
  slowdown,
  TURN,
} from './metrics.js';
import { graph, legend, type Line, stack, stat } from './panels.js';
import {
  ADDRESS,
  BOUND,
  by,
  BY_INSTANCE,
  BY_SCENARIO_IF_ANY,
  BY_SERVER,
  counterRate,
  Histogram,
  JOB,
  OUTCOME,
  PHASE,
  PORT,
  RANGE,
  select,
  shares,
  STEP,
  sum,
  union,
  withLabel,
} from './promql.js';

const OK = `${OUTCOME}="ok"`;
const FAILED = `${OUTCOME}=~"error|timeout|truncated"`;

// A turn has no endpoint, model or scenario, so choosing one of those leaves only calls.
const turns = new Histogram(TURN);

function unlessTurns(ofCalls: string, window: string): string {
  return `(${ofCalls} unless on (${JOB}) ${turns.countRate(window)})`;
}

/** A percentile for each service: of its turns, or else of its calls. */
function wait(
  name: string,
  percent: number,
  window: string,
  ofTurns: Histogram,
  ofCalls: Histogram
) {
  const calls = unlessTurns(ofCalls.percentile(percent, window, JOB), window);
  const expr = [
    withLabel(ofTurns.percentile(percent, window, JOB), 'of', 'turns'),
    withLabel(calls, 'of', 'calls'),
  ].join(' or ');
  return { expr, legendFormat: `${legend(JOB, 'of')}${name} ${legend(BOUND)}` };
}

function wholeWait(name: string, percent: number, window: string) {
  return wait(name, percent, window, turns.where(OK), duration.where(OK));
}

const WAITS =
  "Of each service's successful turns, which are its users' whole requests. Of its calls if it " +
  'has no turns, or if you chose an endpoint, a model or a scenario.';

const PART = 'llm_latency_turn_part';
/** In the order in which they pass. */
const PARTS = [
  ['before_first_call', 'before the first call', '#8a6d3b'],
  ['embeddings', 'embeddings', '#2aa198'],
  ['rerank', 'reranking', '#8fd3cd'],
  ['client', 'client', 'purple'],
  ['network', 'network', 'blue'],
  ['queue', 'queue', 'red'],
  ['prefill', 'prefill', 'orange'],
  ['server', 'server', 'gray'],
  ['decode', 'decode', 'green'],
  ['tail', 'tail', 'yellow'],
  ['between_calls', 'between calls', '#c9ab76'],
  ['after_last_call', 'after the last call', '#5c4a2a'],
];
const PART_COLORS = Object.fromEntries(PARTS.map(([, name, color]) => [name, color]));

/** Prometheus sorts lines by their labels, so a letter puts the parts in order. */
function named(byPart: string): string {
  const names = PARTS.map(([part, name], i) =>
    Object.entries({ [PART]: part, title: name, a: String.fromCharCode(97 + i) }).reduce(
      (expr, [label, value]) => withLabel(expr, label, value),
      'vector(1)'
    )
  );
  return `(${byPart}) * on (${PART}) group_left (a, title) (${names.join(' or ')})`;
}

function timeInParts(window: string): string {
  const ofCalls = unlessTurns(phases.sumRate(window), window);
  return union(
    new Histogram('llm_latency_turn_part_duration').sumRate(window),
    `label_replace(${ofCalls}, "${PART}", "$1", "${PHASE}", "(.*)")`
  );
}

const waitRate = sum(union(turns.countRate(STEP), unlessTurns(callRate(STEP), STEP)));

const atTheServer = phases.where(`${PHASE}=~"queue|prefill|decode|server"`);
const queue = phases.where(`${PHASE}="queue"`);
const work = new Histogram('llm_latency_work');
const workOrLoad = new Histogram('llm_latency_work_or_load');

function time(window: string, ...histograms: Histogram[]): string {
  return sum(union(...histograms.map((each) => each.sumRate(window))));
}

/**
 * The time at the server in these parts and the rest, each divided by a whole. A part that no call
 * has had is absent, and not zero: work is unknown on a server that was never idle.
 */
function serverTime(parts: Record<string, Histogram[]>, window: string, whole: string) {
  const all = sum(atTheServer.sumRate(window));
  const split = `(${time(window, ...Object.values(parts).flat())} or vector(0))`;
  return Object.entries(parts)
    .map(([name, histograms]) => [name, time(window, ...histograms)])
    .concat([['not split', `(${all} - ${split} > 0.01 * ${all})`]])
    .map(([legendFormat, part]) => ({ expr: `${part} / (${whole} > 0)`, legendFormat }));
}

const WORK_AND_LOAD =
  'Work is what an idle server would take too, and a faster model cuts it. Load is queue and ' +
  'slowdown, which only capacity or a fallback cuts. The rest is work or load until the server ' +
  'has been seen idle.';
const WORK_COLORS = {
  work: 'blue',
  'work or load': 'purple',
  load: 'red',
  'load: slowdown': 'orange',
  'load: queue': 'red',
  'not split': 'gray',
};

const OBJECTIVES = [BY_INSTANCE, BY_SCENARIO_IF_ANY];

function withinObjective(window: string): string {
  const rate = (counter: string) =>
    sum(counterRate(`${OBJECTIVE}_${counter}`, OBJECTIVES, window), OBJECTIVE);
  return `clamp_max(${rate('good')} / (${rate('calls')} > 0), 1)`;
}

function target(window: string): string {
  return by(
    'max',
    `max_over_time(${select(`${OBJECTIVE}_target`, OBJECTIVES)}[${window}])`,
    OBJECTIVE
  );
}

function failedShare(window: string): string {
  return `(${sum(callRate(window, FAILED))} or vector(0)) / (${sum(callRate(window))} > 0)`;
}

const answers: Line = {
  height: 4,
  widths: [5, 5, 4, 7, 3],
  panels: [
    stat({
      title: 'Users wait, P95',
      description: `Over the time range. ${WAITS}`,
      unit: 's',
      queries: [wholeWait('', 95, RANGE)],
    }),
    stat({
      title: 'Time at the server, by estimate',
      description: `Over the time range. ${WORK_AND_LOAD}`,
      unit: 'percentunit',
      decimals: 0,
      colors: WORK_COLORS,
      queries: serverTime(
        { work: [work], 'work or load': [workOrLoad], load: [slowdown, queue] },
        RANGE,
        // A rate misses each series' first value, so the parts can add up to more than the whole.
        by('max', union(time(RANGE, atTheServer), time(RANGE, work, workOrLoad, slowdown, queue)))
      ),
    }),
    stat({
      title: 'Most time is in',
      description: "The two largest parts of users' waits over the time range, and their shares.",
      unit: 'percentunit',
      decimals: 0,
      colors: PART_COLORS,
      queries: [
        {
          expr: `sort_desc(${named(`topk(2, ${shares(timeInParts(RANGE), PART)})`)})`,
          legendFormat: legend('title'),
        },
      ],
    }),
    stat({
      title: 'Within objectives',
      description:
        'The share within each limit over the time range: ✓ where that is enough, and ✗ where it ' +
        'is not. The endpoint and model filters do not apply to objectives.',
      unit: 'percentunit',
      decimals: 1,
      colors: { '✓.*': 'green', '✗.*': 'red' },
      queries: [
        {
          expr: `${withinObjective(RANGE)} < ${target(RANGE)}`,
          legendFormat: `✗ ${legend(OBJECTIVE)}`,
        },
        {
          expr: `${withinObjective(RANGE)} >= ${target(RANGE)}`,
          legendFormat: `✓ ${legend(OBJECTIVE)}`,
        },
        { expr: `1 - ${failedShare(RANGE)}`, legendFormat: 'calls without failure' },
      ],
    }),
    stat({
      title: 'Floors differ by',
      description:
        "How much longer the mean call takes by one instance's floor than by another's, for the " +
        'same model and endpoint. Instances that disagree split the same time differently, so give ' +
        'them one floor. The row "Instances" shows each.',
      unit: 'percentunit',
      decimals: 0,
      noValue: 'No floor yet',
      limit: { redAbove: 0.2 },
      latest: true,
      queries: [
        {
          expr: `max(${by('max', floorOfMeanCall, ...FLOOR_KEY)} / ${by('min', floorOfMeanCall, ...FLOOR_KEY)}) - 1`,
          legendFormat: 'between instances',
        },
      ],
    }),
  ],
};

const causes: Line = {
  height: 8,
  panels: [
    graph({
      title: 'How long users wait',
      description: `${WAITS} A dot is one sampled request, and links to its trace.`,
      unit: 's',
      dashed: '.*first answer.*',
      thin: '.*(P50|first answer).*',
      queries: [
        { ...wholeWait(' P95', 95, STEP), exemplar: true },
        wholeWait(' P50', 50, STEP),
        wait(', first answer P95', 95, STEP, new Histogram(FIRST_ANSWER), firstToken),
      ],
    }),
    stack({
      title: 'Where that time goes',
      description:
        'The mean wait, in its parts. Queue and prefill are estimates unless the server reports them.',
      unit: 's',
      colors: PART_COLORS,
      queries: [
        {
          expr: named(`${sum(timeInParts(STEP), PART)} / on () group_left () (${waitRate} > 0)`),
          legendFormat: legend('title'),
        },
      ],
    }),
    stack({
      title: 'Work against load, by estimate',
      description: `The mean call's time at the server. ${WORK_AND_LOAD}`,
      unit: 's',
      colors: WORK_COLORS,
      queries: serverTime(
        {
          work: [work],
          'work or load': [workOrLoad],
          'load: slowdown': [slowdown],
          'load: queue': [queue],
        },
        STEP,
        sum(callRate(STEP))
      ),
    }),
  ],
};

/** Every instance reports the whole server. */
function serversOwn(state: 'running' | 'waiting'): string {
  const series = select(`llm_latency_server_${state}`, BY_SERVER);
  return by('avg', `avg_over_time(${series}[${STEP}]) >= 0`, ADDRESS, PORT);
}

/** The seconds spent somewhere in each second are the mean number of calls there. */
function ourCallsIn(where: Histogram): string {
  return `${sum(where.sumRate(STEP), ADDRESS, PORT)} unless ${serversOwn('running')}`;
}

const ENDPOINT = `{{${ADDRESS}}}:{{${PORT}}}`;

const context: Line = {
  height: 7,
  panels: [
    graph({
      title: 'Calls at the server',
      description:
        "Running and waiting are by the server's own metrics, and include other tenants. Where " +
        'those are not read, "ours" is the mean number of our own calls there, and "queued" of those ' +
        'that wait, which may be an estimate.',
      unit: 'short',
      dashed: '.* (waiting|queued)',
      queries: [
        { expr: serversOwn('running'), legendFormat: `${ENDPOINT} running` },
        { expr: serversOwn('waiting'), legendFormat: `${ENDPOINT} waiting` },
        { expr: ourCallsIn(atTheServer), legendFormat: `${ENDPOINT} ours` },
        { expr: ourCallsIn(queue), legendFormat: `${ENDPOINT} queued` },
      ],
    }),
    graph({
      title: 'Missing an objective',
      description: 'The share that is over each limit, or fails. A P95 objective allows 5%.',
      unit: 'percentunit',
      softMax: 0.1,
      colors: {
        '.*duration\\..*': 'red',
        '.*turn\\..*': 'orange',
        '.*(ttft|first_answer)\\..*': 'purple',
        'failed calls': 'text',
      },
      queries: [
        { expr: `1 - ${withinObjective(STEP)}`, legendFormat: legend(OBJECTIVE) },
        { expr: failedShare(STEP), legendFormat: 'failed calls' },
      ],
    }),
    graph({
      title: 'Calls a second',
      description:
        'By how they ended. Those that a queue guard diverted or refused are among them.',
      unit: 'short',
      dashed: '.* by the guard',
      colors: {
        ok: 'green',
        error: 'red',
        timeout: 'orange',
        truncated: 'yellow',
        'diverted.*': 'blue',
      },
      queries: [
        { expr: sum(callRate(STEP), OUTCOME), legendFormat: legend(OUTCOME) },
        {
          expr: sum(guardRate('llm_latency_guard_decision="diverted"')),
          legendFormat: 'diverted by the guard',
        },
        {
          expr: sum(guardRate('llm_latency_guard_decision="queued"')),
          legendFormat: 'refused by the guard',
        },
      ],
    }),
  ],
};

export const overview = [answers, causes, context];
