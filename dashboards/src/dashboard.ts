// Prints the dashboard as JSON. "npm run build" writes it to llm-latency.json.

import * as grafana from '@grafana/schema';
import { details } from './details.js';
import { CALLS } from './metrics.js';
import { overview } from './overview.js';
import { datasource, layOut } from './panels.js';
import { ADDRESS, INSTANCE, MODEL, PORT, SCENARIO, select } from './promql.js';

function filter(name: string, label: string, metricLabel: string): grafana.VariableModel {
  return {
    type: 'query',
    name,
    label,
    datasource,
    query: `label_values(${select(`${CALLS}(|_total)`, [])}, ${metricLabel})`,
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
  time: { from: 'now-15m', to: 'now' },
  refresh: '30s',
  templating: {
    list: [
      {
        type: 'datasource',
        name: 'datasource',
        label: 'Data source',
        query: 'prometheus',
        current: { text: 'default', value: 'default' }, // Or else Grafana takes the first.
      },
      filter('instance', 'Instance', INSTANCE),
      filter('endpoint', 'Endpoint', ADDRESS),
      filter('port', 'Port', PORT),
      filter('model', 'Model', MODEL),
      filter('scenario', 'Scenario', SCENARIO),
    ],
  },
  panels: layOut(overview, details),
};

console.log(JSON.stringify(dashboard, null, 2));
