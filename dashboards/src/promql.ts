// PromQL that reads the metrics however they arrived: in exponential or explicit buckets, in seconds
// or in Micrometer's milliseconds, and with or without the suffixes that Mimir leaves off.

export const JOB = 'job';
export const INSTANCE = 'instance';
export const ADDRESS = 'server_address';
export const PORT = 'server_port';
export const SCENARIO = 'llm_latency_scenario';
export const MODEL = 'gen_ai_request_model';
export const PHASE = 'llm_latency_phase';
export const SPLIT = 'llm_latency_split';
export const OUTCOME = 'llm_latency_outcome';
/** On a percentile that is only an upper bound. */
export const BOUND = 'bound';

/** Follows the graph's step. */
export const STEP = '$__rate_interval';
/** The whole time range on show. */
export const RANGE = '$__range';

// Grafana escapes the chosen names as regular expressions, and a raw string keeps quotes as text.
function chosen(label: string, variable: string, orAbsent = ''): string {
  return `${label}=~\`\${${variable}:regex}${orAbsent}\``;
}

export const BY_INSTANCE = chosen(INSTANCE, 'instance');
export const BY_ENDPOINT = [chosen(ADDRESS, 'endpoint'), chosen(PORT, 'port')];
export const BY_MODEL = chosen(MODEL, 'model');
export const BY_SERVER = [BY_INSTANCE, ...BY_ENDPOINT, BY_MODEL];
export const BY_SCENARIO = chosen(SCENARIO, 'scenario');
export const BY_SCENARIO_IF_ANY = chosen(SCENARIO, 'scenario', '|');
export const BY_ALL = [...BY_SERVER, BY_SCENARIO];

/** The series of the metrics whose names match a pattern. */
export function select(names: string, matchers: string[]): string {
  return `{${[`__name__=~"${names}"`, ...matchers].join(', ')}}`;
}

export function counterRate(name: string, matchers: string[], window: string): string {
  return `rate(${select(`${name}(|_total)`, matchers)}[${window}])`;
}

export function by(operator: string, expr: string, ...labels: string[]): string {
  return labels.length ? `${operator} by (${labels.join(', ')}) (${expr})` : `${operator}(${expr})`;
}

export function sum(expr: string, ...labels: string[]): string {
  return by('sum', expr, ...labels);
}

/** Each group's share of all the groups. Absent while there is nothing to share. */
export function shares(expr: string, ...labels: string[]): string {
  return `${sum(expr, ...labels)} / on () group_left () (${sum(expr)} > 0)`;
}

export function withLabel(expr: string, label: string, value: string): string {
  return `label_replace(${expr}, "${label}", "${value}", "", "")`;
}

/** All the series of several vectors, even those whose labels are equal. */
export function union(...exprs: string[]): string {
  return exprs.map((expr, i) => withLabel(expr, 'operand', `${i}`)).join(' or ');
}

/** A histogram of times. Every result is in seconds. */
export class Histogram {
  constructor(
    private readonly name: string,
    private readonly matchers: string[] = BY_ALL
  ) {}

  where(...matchers: string[]): Histogram {
    return new Histogram(this.name, [...this.matchers, ...matchers]);
  }

  /**
   * Prometheus has no quantile of both kinds of histogram together. A group that has both gets the
   * higher of the two, which the true one cannot exceed, and the label BOUND.
   */
  percentile(percent: number, window: string, ...labels: string[]): string {
    const quantile = (buckets: string) => `histogram_quantile(${percent / 100}, ${buckets})`;
    const milliseconds = this.inMilliseconds('_bucket', window);
    const rescaled = `label_replace(${milliseconds}, "le", "\${1}e-3", "le", "([0-9.]+)")`;
    const explicit = `${rescaled} or ignoring (le) ${this.rate('(|_seconds)_bucket', window)}`;
    const exponential = this.rate('(|_seconds)', window);
    const each = union(
      quantile(sum(exponential, ...labels)),
      quantile(sum(explicit, 'le', ...labels))
    );

    const inUse = union(...this.counts(window).map((count) => `${sum(count, ...labels)} > 0`));
    const kinds = by('count_values', `"kinds", ${by('count', inUse, ...labels)}`, ...labels);
    const marks = `label_replace(${kinds}, "${BOUND}", "at most", "kinds", "2")`;
    return `${by('max', each, ...labels)} * on (${labels.join(', ')}) group_left (${BOUND}) ${marks}`;
  }

  sumRate(window: string): string {
    const exponential = `histogram_sum(${this.rate('(|_seconds)', window)})`;
    const milliseconds = `(${this.inMilliseconds('_sum', window)}) / 1000`;
    return `(${exponential} or ${milliseconds} or ${this.rate('(|_seconds)_sum', window)})`;
  }

  countRate(window: string): string {
    return `(${this.counts(window).join(' or ')})`;
  }

  private counts(window: string): string[] {
    return [
      `histogram_count(${this.rate('(|_seconds)', window)})`,
      this.rate('(|_seconds|_milliseconds)_count', window),
    ];
  }

  /** A name may not give the unit, but every histogram has a bound at 10 s and none at 10,000 s. */
  private inMilliseconds(suffix: string, window: string): string {
    const bound = this.where('le=~"10000(|.0)"').rate('(|_milliseconds)_bucket', window);
    return `${this.rate(`(|_milliseconds)${suffix}`, window)} and ignoring (le) ${bound}`;
  }

  private rate(suffixes: string, window: string): string {
    return `rate(${select(this.name + suffixes, this.matchers)}[${window}])`;
  }
}
