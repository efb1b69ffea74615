// The few kinds of panel that the dashboard is made of, and their layout.

import * as grafana from '@grafana/schema';
import type { Options as StatOptions } from '@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen';
import type { Options as GraphOptions } from '@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen';

export const datasource: grafana.DataSourceRef = { type: 'prometheus', uid: '${datasource}' };

type Query = { expr: string; legendFormat?: string; exemplar?: boolean };

interface Spec {
  title: string;
  description: string;
  unit: string;
  queries: Query[];
  /** What an empty panel says. */
  noValue?: string;
  /** The value that divides good from bad. */
  limit?: { redAbove: number } | { redBelow: number };
  decimals?: number;
  /** Colours, by a pattern for a series' whole name. */
  colors?: Record<string, string>;
}

interface GraphSpec extends Spec {
  /** Patterns for the names of the lines that are drawn so. */
  dashed?: string;
  thin?: string;
  /** The axis reaches at least this. */
  softMax?: number;
}

/**
 * Grafana's rates span four of these, which holds two samples of an export every minute. Only a
 * query's own minimum has that effect, and not a panel's.
 */
const MIN_STEP = '30s';

export function legend(...labels: string[]): string {
  return labels.map((label) => `{{${label}}}`).join(' ');
}

/** Lines over time. */
export function graph(spec: GraphSpec): grafana.Panel {
  const { Dashed, Off } = grafana.GraphThresholdsStyleMode;
  const thresholdsStyle = { mode: spec.limit ? Dashed : Off };
  const panel = timeSeries(spec, { lineWidth: 2, axisSoftMax: spec.softMax, thresholdsStyle });
  const overrides = panel.fieldConfig!.overrides;
  if (spec.dashed)
    overrides.push(override(spec.dashed, 'custom.lineStyle', { fill: 'dash', dash: [8, 6] }));
  if (spec.thin) overrides.push(override(spec.thin, 'custom.lineWidth', 1));
  return panel;
}

/** Parts of a whole over time. */
export function stack(spec: Spec): grafana.Panel {
  const stacking = { mode: grafana.StackingMode.Normal, group: 'A' };
  return timeSeries(spec, { fillOpacity: 75, lineWidth: 0, stacking });
}

/** One named number for each series: as of the range's end, or else the `latest` in the range. */
export function stat(spec: Spec & { latest?: boolean }): grafana.Panel {
  const options = {
    reduceOptions: { calcs: ['lastNotNull'] },
    orientation: grafana.VizOrientation.Vertical,
    graphMode: grafana.BigValueGraphMode.None,
    colorMode: grafana.BigValueColorMode.Value,
    justifyMode: grafana.BigValueJustifyMode.Center,
    textMode: grafana.BigValueTextMode.ValueAndName,
    wideLayout: false,
    text: { titleSize: 15, valueSize: 36 },
  } satisfies Partial<StatOptions>;
  const color = spec.limit
    ? { mode: grafana.FieldColorModeId.Thresholds }
    : { mode: grafana.FieldColorModeId.Fixed, fixedColor: 'text' };
  return panel('stat', spec, options, { color }, !spec.latest);
}

function timeSeries(spec: Spec, custom: grafana.GraphFieldConfig): grafana.Panel {
  const options = {
    legend: {
      showLegend: true,
      displayMode: grafana.LegendDisplayMode.List,
      placement: 'bottom',
      calcs: [],
    },
    tooltip: { mode: grafana.TooltipDisplayMode.Multi, sort: grafana.SortOrder.Descending },
  } satisfies GraphOptions;
  const color = { mode: grafana.FieldColorModeId.PaletteClassic };
  // Points would be taken for exemplars.
  const style = { axisSoftMin: 0, showPoints: grafana.VisibilityMode.Never, ...custom };
  return panel('timeseries', spec, options, { color, custom: style }, false);
}

function panel(
  type: 'stat' | 'timeseries',
  { title, description, unit, decimals, queries, noValue, limit, colors = {} }: Spec,
  options: Record<string, unknown>,
  field: grafana.FieldConfig,
  instant: boolean
): grafana.Panel {
  const timing = { instant, range: !instant, interval: instant ? undefined : MIN_STEP };
  return {
    type,
    title,
    description,
    datasource,
    targets: queries.map((query, i) => ({ refId: 'ABCDEF'[i], ...query, ...timing })),
    options,
    fieldConfig: {
      defaults: { ...field, unit, decimals, noValue, thresholds: limit && thresholds(limit) },
      overrides: Object.entries(colors).map(([names, fixedColor]) =>
        override(names, 'color', { mode: grafana.FieldColorModeId.Fixed, fixedColor })
      ),
    },
  };
}

function override(names: string, id: string, value: unknown) {
  return { matcher: { id: 'byRegexp', options: `/^${names}$/` }, properties: [{ id, value }] };
}

function thresholds(limit: NonNullable<Spec['limit']>): grafana.ThresholdsConfig {
  const [below, value, above] =
    'redAbove' in limit ? ['green', limit.redAbove, 'red'] : ['red', limit.redBelow, 'green'];
  const steps = [
    { color: below, value: null },
    { color: above, value },
  ];
  return { mode: grafana.ThresholdsMode.Absolute, steps };
}

const COLUMNS = 24;

/** Panels side by side. They share the width equally, unless it is given in columns. */
export interface Line {
  height: number;
  widths?: number[];
  panels: grafana.Panel[];
}

/** Places the first screen's lines, and under them a collapsed row for each section. */
export function layOut(
  first: Line[],
  sections: Record<string, Line[]>
): grafana.Dashboard['panels'] {
  let id = 0;
  const place = (lines: Line[], y: number) =>
    lines.flatMap(({ height: h, widths, panels }) => {
      let x = 0;
      y += h;
      return panels.map((each, i) => {
        const w = widths?.[i] ?? COLUMNS / panels.length;
        x += w;
        return { id: ++id, ...each, gridPos: { x: x - w, y: y - h, w, h } };
      });
    });
  const top = place(first, 0);
  const below = first.reduce((y, { height }) => y + height, 0);
  const rows = Object.entries(sections).map(([title, lines], i): grafana.RowPanel => {
    const gridPos = { x: 0, y: below + i, w: COLUMNS, h: 1 };
    return {
      id: ++id,
      type: 'row',
      title,
      collapsed: true,
      gridPos,
      panels: place(lines, gridPos.y + 1),
    };
  });
  return [...top, ...rows];
}
