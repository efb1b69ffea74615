// Draws the report's charts. Names come from a log: they are set as text, never as markup.
(() => {
  'use strict';

  const report = JSON.parse(document.getElementById('report').textContent);
  const root = document.getElementById('charts');
  const PHASES = ['client', 'network', 'queue', 'prefill', 'server', 'decode', 'tail'];
  const FIGURES = {ttft: 'First token (TTFT)', tpot: 'Time per token (TPOT)', duration: 'Whole call'};
  const SYMBOLS = ['circle', 'rect', 'triangle', 'diamond'];
  const DASHES = ['solid', 'dashed', 'dotted'];
  const DAY_MS = 86400000;

  const colour = name => getComputedStyle(document.body).getPropertyValue('--' + name).trim();
  const digits = value => Number(value.toPrecision(3)).toLocaleString('en-US');
  const time = ms => ms == null ? '–' : ms < 1000 ? digits(ms) + ' ms' : digits(ms / 1000) + ' s';

  function label(phase) {
    const {count, estimates} = report.total.times[phase] ?? {};
    return phase + (!estimates ? '' : estimates < count ? ' (partly estimated)' : ' (estimated)');
  }

  function element(tag, parent, className, text) {
    return parent.appendChild(Object.assign(document.createElement(tag), {className, textContent: text}));
  }

  function axis(settings) {
    return {
      nameLocation: 'middle',
      nameGap: 26,
      axisTick: {show: false},
      axisLine: {show: settings.type === 'category', lineStyle: {color: colour('rule')}},
      splitLine: {lineStyle: {color: colour('rule')}},
      ...settings,
      axisLabel: {color: colour('faint'), hideOverlap: true, ...settings.axisLabel},
    };
  }

  const timeAxis = settings => axis({type: 'value', axisLabel: {formatter: time}, ...settings});
  const legend = names => ({type: 'scroll', top: 4, left: 0, data: names, itemWidth: 14, itemHeight: 9, textStyle: {color: colour('faint')}});

  const pending = [];

  /** Adds a card now, and draws its chart once all cards have found their width. */
  function card(row, title, note, option, className = '') {
    const figure = element('figure', row, '', '');
    element('h2', figure, '', title);
    element('p', figure, 'note', note);
    const box = element('div', figure, 'chart ' + className, '');
    pending.push(() => {
      const chart = echarts.init(box, null, {renderer: 'svg'});
      chart.setOption({
        animation: false,
        textStyle: {color: colour('faint'), fontFamily: 'system-ui, sans-serif'},
        ...option,
        grid: {left: 4, right: 18, top: 34, bottom: option.xAxis.name ? 22 : 2, containLabel: true, ...option.grid},
        tooltip: {renderMode: 'richText', confine: true, trigger: 'axis', valueFormatter: time, ...option.tooltip},
      });
      new ResizeObserver(() => chart.resize()).observe(box);
    });
  }

  const stacked = (name, fill, data) => ({name, type: 'bar', stack: 'call', barMaxWidth: 64, barCategoryGap: '18%', color: colour(fill), data});

  /** Returns stacked bars that divide each entry's mean duration among the phases. */
  function phaseBars(entries) {
    return PHASES.filter(phase => entries.some(entry => phase in entry.shares))
        .map(phase => stacked(label(phase), phase, entries.map(entry => phase in entry.shares ? entry.shares[phase] * entry.mean : null)));
  }

  /** Returns stacked bars that divide each step's mean duration into work and load, topped by load's share. */
  function loadBars(steps) {
    const bar = (name, fill, share) => stacked(name, fill, steps.map(step => step.times.duration ? share(step) * step.times.duration.mean_ms : null));
    const split = steps.every(step => !step.times.duration || 'slowdown_share' in step);
    const series = [
      bar('elsewhere', 'network', step => 1 - (step.work_share ?? 0) - (step.work_or_load_share ?? 0) - step.load_share),
      bar('work', 'work', step => step.work_share ?? 0),
      ...steps.some(step => step.work_or_load_share) ? [bar('work or load', 'server', step => step.work_or_load_share ?? 0)] : [],
      ...split
          ? [bar('slowdown', 'slowdown', step => step.slowdown_share), bar('queue', 'queue', step => step.load_share - step.slowdown_share)]
          : [bar('load', 'load', step => step.load_share)],
    ];
    const formatter = ({dataIndex}) => `${steps[dataIndex].work_or_load_share > 0.2 ? '≥' : '≈'}${Math.round(steps[dataIndex].load_share * 100)}%`;
    series.at(-1).label = {show: true, position: 'top', color: colour('bad'), fontWeight: 600, formatter};
    return series;
  }

  function drawLoadCurve(row, curve) {
    const loads = curve.points.map(point => point.load);
    const turn = curve.load_takes_over_at;
    const steps = curve.points.map(point => point.figures);
    const known = steps.every(step => !step.times.duration || 'load_share' in step);
    const series = known ? loadBars(steps) : phaseBars(steps.map(step => ({shares: step.shares, mean: step.times.duration?.mean_ms})));
    if (turn) {
      // A category axis marks from the middle of a bar, so the area has a hidden axis of its own.
      series.push({type: 'line', xAxisIndex: 1, data: [], markArea: {
        silent: true,
        itemStyle: {color: colour('queue'), opacity: 0.08},
        label: {position: ['100%', -16], align: 'right', color: colour('bad'), fontWeight: 600, opacity: 1, formatter: 'load takes over'},
        data: [[{xAxis: loads.indexOf(turn) - 0.5}, {xAxis: loads.length - 0.5}]],
      }});
    }
    const unit = {rate: 'calls per second, offered', concurrency: 'calls at once', in_flight: 'calls in flight'}[curve.kind];
    card(row, curve.name || 'As the load rises', known ? "The mean call, and load's share of it (estimated)" : 'The mean call by phase', {
      legend: legend(series.map(bar => bar.name).filter(Boolean)),
      grid: {top: 48, bottom: 22},
      xAxis: [
        axis({type: 'category', data: loads, name: unit, axisLabel: {formatter: load => load.replace(/\/s| .*/, '')}}),
        {type: 'value', show: false, min: -0.5, max: loads.length - 0.5, axisPointer: {show: false}},
      ],
      yAxis: timeAxis({min: 0, boundaryGap: [0, '8%']}),
      series,
    });
  }

  function drawThroughput(row, curves) {
    const figure = curves.every(curve => curve.points.some(point => point.figures.times.ttft)) ? 'ttft' : 'duration';
    const spreads = curves.flatMap(curve => curve.points.map(point => point.figures.times[figure])).filter(Boolean);
    const rank = spreads.every(spread => 'p95_ms' in spread) ? 'p95' : 'p50';
    const series = curves.map((curve, i) => ({
      name: curve.name,
      type: 'line',
      color: colour(i % 2 ? 'faint' : 'text'),
      symbol: SYMBOLS[i % SYMBOLS.length],
      symbolSize: 8,
      lineStyle: {type: DASHES[i % DASHES.length], width: 1.5},
      label: {show: true, position: 'top', align: 'right', color: colour('faint'), fontSize: 11, formatter: point => point.name},
      labelLayout: {hideOverlap: true},
      data: curve.points.filter(point => point.figures.times[figure])
          .map(point => ({name: point.load, value: [point.figures.calls_per_second, point.figures.times[figure][rank + '_ms']]})),
    }));
    card(row, 'Throughput against latency', `${rank.toUpperCase()} of the ${figure === 'ttft' ? 'first token' : 'whole call'} at each load`, {
      legend: legend(curves.map(curve => curve.name).filter(Boolean)),
      grid: {top: 44},
      tooltip: {trigger: 'item', formatter: point => `${point.name}: ${time(point.value[1])} at ${digits(point.value[0])} calls/s`},
      xAxis: axis({type: 'value', name: 'calls per second, completed'}),
      yAxis: timeAxis({}),
      series,
    });
  }

  function drawForecast(row, figure, {curve, objectives, subject}) {
    const times = point => figure === 'ttft' ? point.ttft : 'p50_ms' in point && point;
    const points = curve.filter(point => times(point) && (!point.unsustainable || point.scale <= 1));
    if (points.length < 3) return;
    const at = value => points.map(point => [point.scale, value(times(point))]);
    const series = [['p50', 'decode'], ['p95', 'queue']].flatMap(([rank, fill]) => {
      const band = [...at(it => it[rank + '_low_ms']), ...at(it => it[rank + '_high_ms']).reverse()];
      return [
        {name: rank.toUpperCase(), type: 'line', symbolSize: 6, color: colour(fill), data: at(it => it[rank + '_ms'])},
        {type: 'line', symbol: 'none', silent: true, lineStyle: {opacity: 0}, areaStyle: {color: colour(fill), opacity: 0.18}, data: band},
      ];
    });
    const today = points.filter(point => point.scale === 1).flatMap(point => ['p50_ms', 'p95_ms'].map(key => [1, times(point)[key]]));
    series.push({name: 'today', type: 'scatter', symbol: 'diamond', symbolSize: 13, z: 4, color: colour('text'), data: today});
    const endless = curve.find(point => point.unsustainable);
    const right = Math.ceil(2 * Math.max(points.at(-1).scale, endless ? endless.scale + 0.25 : 0)) / 2;
    const limits = objectives.filter(objective => objective.figure === figure);
    series.push(...limits.map(({objective, limit_ms}) => (
      {name: objective, type: 'line', symbol: 'none', color: colour('text'), lineStyle: {type: 'dashed', width: 1}, data: [[0, limit_ms], [right, limit_ms]]})));
    series[0].markArea = endless && {
      silent: true,
      itemStyle: {color: colour('queue'), opacity: 0.08},
      label: {position: ['100%', -16], align: 'right', color: colour('bad'), fontWeight: 600, opacity: 1, formatter: 'the queue grows without end'},
      data: [[{xAxis: endless.scale}, {xAxis: right}]],
    };
    const note = `Estimated${subject ? ' for ' + subject : ''}, with the interval. A lighter log cannot show a cliff, such as a full KV cache`;
    card(row, `Forecast: ${figure === 'ttft' ? 'first token' : 'latency'} against load`, note, {
      legend: legend(series.map(line => line.name).filter(Boolean)),
      grid: {top: 48},
      tooltip: {trigger: 'item', formatter: point => `${point.seriesName} at ${point.value[0]}×: ${time(point.value[1])}`},
      xAxis: axis({type: 'value', max: right, interval: 0.5, name: "multiple of today's rate"}),
      yAxis: timeAxis({}),
      series,
    });
  }

  function drawHistory(row, intervals) {
    const first = intervals[0];
    const seconds = (Date.parse(first.to) - Date.parse(first.from)) / 1000;
    const days = Date.parse(intervals.at(-1).to) - Date.parse(first.from) > DAY_MS;
    const moment = iso => days ? iso.slice(5, 16).replace('T', ' ') : iso.slice(11, seconds < 60 ? 19 : 16);
    const series = phaseBars(intervals.map(interval => ({shares: interval.shares, mean: interval.duration.mean_ms})));
    const causes = new Map();
    for (const mark of report.marks) {
      const index = Math.max(0, intervals.findLastIndex(interval => Date.parse(interval.from) < Date.parse(mark.at)));
      if (!causes.has(index)) causes.set(index, mark.cause.replaceAll('_', ' '));
    }
    series[0].markLine = {
      silent: true,
      symbol: 'none',
      lineStyle: {color: colour('bad')},
      label: {color: colour('bad'), formatter: mark => mark.name},
      // Labels take two rows in turn, so that neighbours do not overlap.
      data: [...causes].sort(([a], [b]) => a - b).slice(0, 5).map(([xAxis, name], i) => ({xAxis, name, label: {distance: i % 2 ? 18 : 4}})),
    };
    const unloaded = intervals.map(interval => 'load_share' in interval ? (1 - interval.load_share) * interval.duration.mean_ms : null);
    const lines = unloaded.some(Boolean) ? [{name: 'without load (estimated)', type: 'line', symbolSize: 3, color: colour('text'), data: unloaded}] : [];
    const width = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
    card(row, 'The phases over time', `The mean call in each ${width} that had any${causes.size ? '. Dashed lines mark changes' : ''}`, {
      grid: {top: causes.size > 1 ? 62 : 48},
      legend: legend(lines.map(line => line.name)),
      xAxis: axis({type: 'category', name: 'UTC', data: intervals.map(interval => moment(interval.from))}),
      yAxis: timeAxis({}),
      series: [...series, ...lines],
    });
  }

  function drawPrompts(row, {sample, floors}) {
    const dots = PHASES.map(phase => ({
      name: 'mostly ' + phase,
      type: 'scatter',
      symbolSize: 6,
      color: colour(phase),
      itemStyle: {opacity: 0.65},
      data: sample.filter(call => call.main_phase === phase).map(call => [call.uncached_tokens, Math.max(call.ttft_ms, 0.1)]),
    })).filter(series => series.data.length);
    const lines = floors.map((floor, i) => ({
      name: floors.length > 1 ? `floor of ${floor.model ?? '?'} at ${floor.endpoint ?? '?'}` : 'floor',
      type: 'line',
      z: 3,
      symbol: floor.points.length > 1 ? 'none' : 'diamond',
      symbolSize: 12,
      color: colour('text'),
      lineStyle: {type: DASHES[i % DASHES.length], width: 1.5},
      data: floor.points.map(point => [point.uncached_tokens, point.wait_ms]),
    }));
    const sizes = sample.map(call => call.uncached_tokens);
    const wide = Math.min(...sizes) > 0 && Math.max(...sizes) > 50 * Math.min(...sizes);
    const shown = sample.length < report.total.times.ttft.count ? `A sample of ${sample.length} calls` : 'Each dot is a call';
    card(row, 'First token against prompt length', shown + (floors.length ? '. The floor is the estimated wait of an unqueued one' : ''), {
      legend: legend([...dots, ...lines].map(series => series.name)),
      tooltip: {trigger: 'item', formatter: point => `${digits(point.value[0])} tokens: ${time(point.value[1])}`},
      xAxis: axis({type: wide ? 'log' : 'value', name: 'prompt tokens, not cached', boundaryGap: [0, '5%']}),
      yAxis: timeAxis({type: 'log'}),
      series: [...dots, ...lines],
    });
  }

  function drawDistribution(row, figure, bins) {
    const spread = report.total.times[figure];
    card(row, FIGURES[figure], `P50 ${time(spread.p50_ms)}, P95 ${time(spread.p95_ms)}, P99 ${time(spread.p99_ms)}`, {
      grid: {top: 14},
      tooltip: {formatter: ([{dataIndex: i}]) => `${bins[i].count} from ${time(bins[i].from_ms)} to ${time(bins[i].to_ms)}`},
      xAxis: axis({type: 'category', data: bins.map(bin => time(Math.sqrt(bin.from_ms * bin.to_ms)))}),
      yAxis: axis({type: 'value', minInterval: 1, splitNumber: 3}),
      series: [{type: 'bar', color: colour('faint'), barMaxWidth: 40, barCategoryGap: '8%', data: bins.map(bin => bin.count)}],
    }, 'low');
  }

  const [loadRow, timeRow, spreadRow] = [0, 1, 2].map(() => element('div', root, 'row', ''));
  const curves = report.load_curves.filter(curve => curve.points.some(point => point.figures.times.duration));
  const swept = curves.filter(curve => curve.kind !== 'in_flight');
  curves.forEach(curve => drawLoadCurve(loadRow, curve));
  if (swept.length) drawThroughput(loadRow, swept);
  if (report.capacity) {
    drawForecast(loadRow, 'duration', report.capacity);
    if (report.capacity.objectives.some(objective => objective.figure === 'ttft')) drawForecast(loadRow, 'ttft', report.capacity);
  }
  if (Object.keys(report.total.shares).length) drawHistory(timeRow, report.history);
  if (report.prompts.sample.length) drawPrompts(timeRow, report.prompts);
  Object.entries(report.distributions).forEach(([figure, bins]) => drawDistribution(spreadRow, figure, bins));
  pending.forEach(draw => draw());
})();
