// The figures that both the first screen and the details show.

import {
  ADDRESS,
  by,
  BY_ALL,
  BY_ENDPOINT,
  BY_MODEL,
  BY_SCENARIO_IF_ANY,
  BY_SERVER,
  counterRate,
  Histogram,
  INSTANCE,
  JOB,
  MODEL,
  PORT,
  SCENARIO,
  select,
  STEP,
  sum,
  union,
} from './promql.js';

export const CALLS = 'llm_latency_calls';
export const TURN = 'llm_latency_turn_duration';
export const FIRST_ANSWER = 'llm_latency_turn_time_to_first_answer';
export const OBJECTIVE = 'llm_latency_objective';

export const duration = new Histogram('gen_ai_client_inference_duration');
export const firstToken = new Histogram('gen_ai_client_inference_time_to_first_chunk');
export const phases = new Histogram('llm_latency_phase_duration');
export const slowdown = new Histogram('llm_latency_slowdown');

export function callRate(window: string, ...matchers: string[]): string {
  return counterRate(CALLS, [...BY_ALL, ...matchers], window);
}

export function guardRate(...matchers: string[]): string {
  return counterRate('llm_latency_guard_decisions', [...BY_SERVER, ...matchers], STEP);
}

const SERVER = [MODEL, ADDRESS, PORT];
/** The labels of floors that instances should agree on. */
export const FLOOR_KEY = [...SERVER, SCENARIO, 'llm_latency_service_tier', 'llm_latency_upstream'];
export const BASIS = 'llm_latency_floor_basis';
const OWN_FLOOR = [...FLOOR_KEY, JOB, INSTANCE, BASIS];

function floorTerm(name: string): string {
  const series = select(`llm_latency_floor_${name}(|_seconds)`, [...BY_SERVER, BY_SCENARIO_IF_ANY]);
  return `(last_over_time(${series}[${STEP}]) > 0)`;
}

/** Over all instances, so that each one's floor is read for the same call. */
function meanTokens(side: 'input' | 'output'): string {
  const name = `gen_ai_client_inference_operation_${side}_tokens`;
  const total = (part: 'sum' | 'count') => {
    const rate = (suffix: string) =>
      `rate(${select(name + suffix, [...BY_ENDPOINT, BY_MODEL])}[${STEP}])`;
    return sum(`histogram_${part}(${rate('')}) or ${rate(`_${part}`)}`, ...SERVER);
  };
  return `(${total('sum')} / (${total('count')} > 0))`;
}

function floorPart(side: 'input' | 'output'): string {
  const perToken = floorTerm(`time_per_${side}_token`);
  return `${perToken} * on (${SERVER.join(', ')}) group_left () ${meanTokens(side)}`;
}

/** What the mean call takes by each instance's floor. One that has no pace yet is left out. */
export const floorOfMeanCall =
  `(${sum(union(floorTerm('overhead'), floorPart('input'), floorPart('output')), ...OWN_FLOOR)}` +
  ` and ${by('group', floorPart('output'), ...OWN_FLOOR)})`;
