// The Plotly charts: curves, score against each setting, and quality against cost.

const MAIN_CURVES = ["val/psnr", "val/ssim", "val/loss", "train/loss", "lr", "val/transmission_spread"];
const LOG_SPAN = 8; // an axis whose values span this factor is logarithmic

/** Plotly reads a few HTML tags, links among them, and %{templates} in any text that it is given. */
const plain = (text) => element("p", {}, String(text)).innerHTML.replaceAll("%", "&#37;");

// Plotly slows with each trace, so what looks alike shares one. The best go last, to lie on top.
const alike = (items, look) => [...Map.groupBy(items, look).values()].reverse();
const joined = (lines, values) => lines.flatMap((line) => [...values(line), null]);

/** A logarithmic axis with round ticks if the values are positive and far apart, else nothing. */
function logAxis(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (!(low > 0 && high >= LOG_SPAN * low)) return undefined;
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const multiples = last - first > 4 ? [1] : last - first > 2 ? [1, 3] : [1, 2, 5];
  const exponents = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const tickvals = exponents.flatMap((power) => multiples.map((m) => Number(`${m}e${power}`)));
  const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
  const text = (tick) => (tick < 0.001 ? tick.toExponential() : compact(tick));
  return { type: "log", tickvals, ticktext: tickvals.map(text) };
}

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
    ...options,
    title: { text: plain(options?.title ?? ""), standoff: 12 },
  });
  charts.forEach(({ traces, x, y, marks }, index) => {
    const layout = {
      xaxis: axis(x),
      yaxis: axis(y),
      margin: { l: 8, r: 12, t: 18, b: 8 },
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
  const main = MAIN_CURVES.filter((name) => logged.includes(name));
  const columns = $("#all-curves").checked || !main.length ? unique([...main, ...logged]) : main;
  $("#all-curves").parentElement.hidden = main.length === logged.length;
  const charts = columns.map((column) => {
    const runs = lines.filter((run) => column in run.series);
    const values = unique(runs.flatMap((run) => run.series[column].y).filter(Number.isFinite));
    return {
      title: column,
      traces: alike(runs, (run) => run.colour + run.status).flatMap((each) => curves(each, column)),
      x: { title: "step" },
      y: column.includes("loss") ? logAxis(values) : undefined,
      marks: stageMarks(runs.find((run) => run.stages.length > 1)?.stages ?? []),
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

function curves(runs, column) {
  const [{ colour, status }] = runs;
  const line = {
    x: joined(runs, (run) => run.series[column].x),
    y: joined(runs, (run) => run.series[column].y.map(number)),
    text: joined(runs, (run) => Array(run.series[column].x.length).fill(plain(run.name))),
    mode: "lines",
    line: { color: colour, width: 1.6, dash: status === "finished" ? "solid" : "dot" },
    hovertemplate: "%{text}<br>step %{x}: %{y:.4g}<extra></extra>",
  };
  const marks = runs.flatMap(({ series, stages }) => {
    const { x, y } = series[column];
    if (x.length === 1) return [{ x: x[0], y: y[0], symbol: "circle" }]; // too short for a line
    const starts = stages.slice(1).map(({ start }) => x.findIndex((step) => step >= start));
    return starts.map((index) => ({ x: x[index], y: y[index], symbol: "diamond" }));
  });
  const markers = {
    x: marks.map((mark) => mark.x),
    y: marks.map((mark) => number(mark.y)),
    mode: "markers",
    marker: { color: colour, size: 8, symbol: marks.map((mark) => mark.symbol) },
    hoverinfo: "skip",
  };
  return [line, markers];
}

function stageMarks(stages) {
  const shapes = stages.slice(1).map(({ start }) => ({
    type: "line",
    x0: start,
    x1: start,
    y0: 0,
    y1: 1,
    yref: "paper",
    layer: "below",
    line: { color: theme("muted"), width: 1, dash: "dot" },
  }));
  const annotations = stages.map(({ name, start }) => ({
    text: plain(name),
    x: start,
    y: 1,
    yref: "paper",
    xanchor: "left",
    yanchor: "bottom",
    showarrow: false,
    font: { size: 10 },
  }));
  return { shapes, annotations };
}

function points(rows, x, { metric, colour }, detail = () => "") {
  const score = (row) => `${data.metrics[metric].title} ${rounded(metric, meanOf(row, metric))}`;
  return alike(rows, colour).map((each) => ({
    x: each.map(x),
    y: each.map((row) => meanOf(row, metric)),
    mode: "markers",
    marker: { color: colour(each[0]), size: 10, line: { color: theme("card"), width: 1 } },
    error_y: {
      array: each.map((row) => number(row.scores[metric].spread)),
      color: colour(each[0]),
      thickness: 1.2,
      width: 3,
    },
    hoverinfo: "text",
    hovertext: each.map((row) => [row.label, score(row), detail(row)].map(plain).join("<br>")),
  }));
}

/** Thin lines, each through a list of rows. */
const guides = (lines, x, { metric }, shape = "linear") => ({
  x: joined(lines, (rows) => rows.map(x)),
  y: joined(lines, (rows) => rows.map((row) => meanOf(row, metric))),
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
    const lines = alike(rows.toSorted((a, b) => x(a) - x(b)), rest);
    const ticktext = values.map((value) => plain(value.replace(/^.+(.{20})$/s, "…$1")));
    return {
      title: key,
      traces: [guides(lines, x, view), ...points(rows, x, view)],
      x: {
        ...(numeric ? logAxis(values.map(place)) : { range: [-0.5, values.length - 0.5] }),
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
  // A prior has no parameters. On a logarithmic axis, its zero stands in for the first tick.
  const costs = rows.map(cost).filter(Boolean);
  const free = costs.length < rows.length && logAxis(costs);
  const zero = free ? 10 ** Math.floor(Math.log10(Math.min(...costs)) - 0.5) : 0;
  const x = (row) => cost(row) || zero;
  const axis = logAxis(rows.map(x)) ?? { rangemode: "tozero" };
  if (free) axis.ticktext[0] = "0";
  return {
    ...titles,
    traces: [guides([front], x, view, "hv"), ...points(rows, x, view, unit)],
    x: axis,
    y: { title },
  };
}

function drawCost(view) {
  const rows = plottable(view);
  const timed = Map.groupBy(rows.filter((row) => row.latency), (row) => row.latency.conditions);
  const charts = [...timed].map(([subtitle, comparable]) =>
    costChart(view, comparable, (row) => row.latency.ms, {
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
