// The Plotly charts: curves, score against each setting, and quality against cost.

const FIRST_CURVES = ["val/psnr", "val/ssim", "val/loss", "train/loss"];
const LOG_SPAN = 8; // an axis whose values span this factor is logarithmic

/** Plotly reads a few HTML tags, links among them, in any text that it is given. */
const plain = (text) => element("p", {}, String(text)).innerHTML;
const hover = (...lines) => ({ hoverinfo: "text", hovertext: lines.map(plain).join("<br>") });
const spansWidely = (values) =>
  Math.min(...values) > 0 && Math.max(...values) >= LOG_SPAN * Math.min(...values);

/** Replace a section's charts, and hide the section if there are none. */
function drawCharts(section, charts) {
  const grid = $(".charts", section);
  for (const old of $$(".plot", grid)) Plotly.purge(old);
  section.hidden = !charts.length;
  const plots = charts.map(() => element("div", { className: "plot" }));
  const cards = charts.map(({ title, subtitle = "" }, index) => {
    const heading = element("h3", {}, title, " ", element("small", {}, subtitle));
    return element("div", { className: "card" }, heading, plots[index]);
  });
  grid.replaceChildren(...cards);

  const axis = (options) => ({
    gridcolor: theme("grid"),
    zeroline: false,
    automargin: true,
    minorloglabels: "complete",
    ...options,
    title: { text: plain(options?.title ?? ""), standoff: 8 },
  });
  charts.forEach(({ traces, x, y, marks }, index) => {
    const layout = {
      xaxis: axis(x),
      yaxis: axis(y),
      margin: { l: 8, r: 12, t: 12, b: 8 },
      font: { family: theme("font"), size: 12, color: theme("muted") },
      hoverlabel: { align: "left", font: { family: theme("font") } },
      paper_bgcolor: theme("card"),
      plot_bgcolor: theme("card"),
      showlegend: false,
      // On a touch screen, a drag should scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
      ...marks,
    };
    const modeBarButtons = [["toImage", "resetScale2d"]];
    const config = { responsive: true, displaylogo: false, modeBarButtons };
    Plotly.newPlot(plots[index], traces, layout, config);
  });
}

/** Name each coloured entry, and count the grey ones. */
function drawLegend(section, entries) {
  const named = entries.filter(({ colour }) => colour !== theme("other"));
  const others = entries.length - named.length;
  if (others) named.push({ label: `${others} more`, colour: theme("other") });
  const items = named.map(({ label, colour }) => element("span", {}, swatch(colour), label));
  $(".legend", section).replaceChildren(...items);
}

function drawCurves({ rows, colour, matches }) {
  const byFolder = new Map(data.runs.map((run) => [run.folder, run]));
  const groups = [
    ...rows.map((row) => ({
      label: row.label,
      colour: colour(row),
      runs: row.folders.flatMap((folder) => byFolder.get(folder) ?? []),
    })),
    ...data.runs
      .filter((run) => !run.scored && matches(run.name))
      .map((run) => ({ label: `${run.name} (${run.status})`, colour: colour(run), runs: [run] })),
  ].filter((group) => group.runs.length);
  const lines = groups.flatMap(({ colour, runs }) => runs.map((run) => ({ ...run, colour })));

  const logged = unique(lines.flatMap((run) => Object.keys(run.series)));
  const columns = unique([...FIRST_CURVES.filter((name) => logged.includes(name)), ...logged]);
  const charts = columns.map((column) => {
    const runs = lines.filter((run) => column in run.series);
    const values = unique(runs.flatMap((run) => run.series[column].y).filter(Number.isFinite));
    const extremes = [Math.min(...values), Math.max(...values)];
    return {
      title: column,
      traces: runs.map((run) => curve(run, run.series[column])).reverse(), // the best on top
      x: { title: "step" },
      y: /loss|^lr$/.test(column) && spansWidely(extremes) ? { type: "log", tickformat: "~g" } : {},
      marks: stageMarks(runs[0].stages),
    };
  });
  drawCharts($("#curves"), charts);
  drawLegend($("#curves"), groups);
  const sources = unique(lines.map((run) => run.data));
  $("#curves .note").textContent =
    sources.length > 1
      ? `Each run is validated on its own data (${sources.join(", ")}), so heights compare only within one.`
      : "";
}

function curve(run, { x, y }) {
  const starts = run.stages.slice(1).map((stage) => x.findIndex((step) => step >= stage.start));
  return {
    x,
    y: y.map(number),
    mode: starts.length || x.length === 1 ? "lines+markers" : "lines",
    line: { color: run.colour, width: 1.6, dash: run.status === "finished" ? "solid" : "dot" },
    marker: {
      symbol: x.length === 1 ? "circle" : "diamond",
      size: x.map((_, index) => (starts.includes(index) || x.length === 1 ? 8 : 0)),
      opacity: 1,
    },
    meta: plain(run.name),
    hovertemplate: "%{meta}<br>step %{x}: %{y:.4g}<extra></extra>",
  };
}

function stageMarks(stages) {
  const shapes = stages.slice(1).map(({ name, start }) => ({
    type: "line",
    x0: start,
    x1: start,
    y0: 0,
    y1: 1,
    yref: "paper",
    layer: "below",
    line: { color: theme("muted"), width: 1, dash: "dot" },
    label: { text: plain(name), textposition: "start", textangle: -90, xanchor: "left" },
  }));
  return { shapes };
}

function point(row, x, { metric, colour }, ...details) {
  const mean = meanOf(row, metric);
  const spread = row.scores[metric].spread;
  return {
    x: [x],
    y: [mean],
    mode: "markers",
    marker: { color: colour(row), size: 10, line: { color: theme("card"), width: 1 } },
    error_y: { array: [spread], visible: spread > 0, color: colour(row), thickness: 1.2, width: 3 },
    ...hover(row.label, `${data.metrics[metric].title} ${rounded(metric, mean)}`, ...details),
  };
}

const guide = (x, y, shape = "linear") => ({
  x,
  y,
  mode: "lines",
  hoverinfo: "skip",
  line: { color: theme("other"), width: 1.2, shape },
});

const plottable = ({ rows, metric }) =>
  rows.filter((row) => !row.baseline && Number.isFinite(meanOf(row, metric)));

function drawSettings(view) {
  const { board, metric } = view;
  const keys = ["model", ...(board?.settings ?? [])];
  const setting = (row, key) => (key === "model" ? row.model : row.settings[key]);
  const charts = keys.flatMap((key) => {
    const rows = plottable(view).filter((row) => setting(row, key) !== undefined);
    const values = unique(rows.map((row) => setting(row, key))).sort(collator.compare);
    if (values.length < 2) return [];
    const numeric = values.every((value) => Number.isFinite(number(value)));
    const place = (value) => (numeric ? number(value) : values.indexOf(value));
    const x = (row) => place(setting(row, key));

    const rest = (row) => JSON.stringify(keys.map((other) => other !== key && setting(row, other)));
    const guides = [...Map.groupBy(rows, rest).values()].map((alike) => {
      alike.sort((a, b) => x(a) - x(b));
      return guide(alike.map(x), alike.map((row) => meanOf(row, metric)));
    });
    const ticktext = values.map((value) => plain(value.replace(/^.+(.{20})$/s, "…$1")));
    return {
      title: key,
      traces: [...guides, ...rows.map((row) => point(row, x(row), view)).reverse()],
      x: {
        type: numeric && spansWidely(values.map(place)) ? "log" : "linear",
        ...(!numeric && { range: [-0.5, values.length - 0.5] }),
        ...((!numeric || values.length < 8) && { tickvals: values.map(place), ticktext }),
      },
      y: { title: data.metrics[metric].title },
    };
  });
  drawCharts($("#settings"), charts);
}

function costChart(view, rows, cost, { unit, ...titles }) {
  const { title, direction } = data.metrics[view.metric];
  const merit = (row) => direction * meanOf(row, view.metric);
  const front = [];
  for (const row of rows.toSorted((a, b) => cost(a) - cost(b) || merit(b) - merit(a))) {
    if (!front.length || merit(row) > merit(front.at(-1))) front.push(row);
  }
  // A prior has no parameters, and zero has no place on a logarithmic axis.
  const costs = rows.map(cost).filter(Boolean);
  const logarithmic = costs.length > 0 && spansWidely(costs);
  const floor = logarithmic ? Math.min(...costs) / LOG_SPAN : 0;
  const x = (row) => cost(row) || floor;
  const compact = new Intl.NumberFormat("en", { notation: "compact" });
  const ticks = unique([0, ...costs.flatMap((value) => powersAround(value))]).filter(
    (tick) => tick >= 2 * floor || (!tick && costs.length < rows.length),
  );
  const points = rows.map((row) => point(row, x(row), view, unit(row))).reverse();
  return {
    ...titles,
    traces: [guide(front.map(x), front.map((row) => meanOf(row, view.metric)), "hv"), ...points],
    x: logarithmic && {
      type: "log",
      tickvals: ticks.map((tick) => tick || floor),
      ticktext: ticks.map(compact.format),
    },
    y: { title },
  };
}

function powersAround(value) {
  const below = 10 ** Math.floor(Math.log10(value));
  return [below, 3 * below, 10 * below];
}

function drawCost(view) {
  const rows = plottable(view);
  const timed = Map.groupBy(rows.filter((row) => row.latency), (row) => row.latency.conditions);
  const charts = [...timed].map(([subtitle, alike]) =>
    costChart(view, alike, (row) => row.latency.ms, {
      title: "Milliseconds a frame",
      subtitle,
      unit: ({ latency }) => `${latency.ms.toFixed(1)} ms ${latency.engine}`,
    }),
  );
  const counted = rows.filter((row) => row.parameters !== null);
  if (counted.length) {
    const unit = (row) => `${row.parameters.toLocaleString("en")} parameters`;
    charts.push(costChart(view, counted, (row) => row.parameters, { title: "Parameters", unit }));
  }
  drawCharts($("#cost"), charts);
  drawLegend($("#cost"), rows.map((row) => ({ label: row.label, colour: view.colour(row) })));
}
