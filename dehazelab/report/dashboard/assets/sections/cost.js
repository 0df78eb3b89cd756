// Quality against time, parameters and MACs.

import { html, nothing } from "lit-html";
import { charts, legend, logAxis, strokes } from "charts.js";
import { GREY } from "data.js";
import { note, section } from "parts.js";
import { rowLegend, rowPoints } from "points.js";
import { meanOf } from "values.js";

const inFull = new Intl.NumberFormat("en", { maximumFractionDigits: 1 }).format;

export function cost(view) {
  const { metric, chosen } = view;
  const rows = chosen.filter(
    (row) => row.kind !== "baseline" && Number.isFinite(meanOf(row, metric)),
  );
  if (rows.length < 2) return nothing;
  const timed = Map.groupBy(
    rows.filter((row) => row.latency),
    (row) => row.latency.conditions,
  );
  const counts = { parameters: "parameters", macs: "MACs" };
  const specs = [
    ...timed.entries().map(([conditions, alike]) => ({
      ...chart(view, alike, "milliseconds a frame", (row) => row.latency.ms),
      subtitle: conditions,
    })),
    ...Object.entries(counts).map(([key, unit]) =>
      chart(
        view,
        rows.filter((row) => row[key] !== null),
        unit,
        (row) => row[key],
      ),
    ),
  ].filter((spec) => spec.legend.length > 1);
  if (!specs.length) return nothing;
  const body = html`
    ${legend(rowLegend(rows))} ${charts(specs)}
    ${note(
      "The steps trace the best score that each cost buys.",
      timed.size > 1 && "Each machine, engine and frame size has a chart of its own.",
    )}`;
  return section("cost", "Quality against cost", body);
}

function chart({ board, metric }, rows, unit, cost) {
  const merit = (row) => metric.direction * meanOf(row, metric);
  const front = [];
  for (const row of rows.toSorted((a, b) => cost(a) - cost(b) || merit(b) - merit(a))) {
    if (!front.length || merit(row) > merit(front.at(-1))) front.push(row);
  }
  // A prior has no parameters. On a logarithmic axis, its zero stands in for the first tick.
  const costs = rows.map(cost).filter(Boolean);
  const free = costs.length < rows.length && logAxis(costs);
  const zero = free ? Number(`1e${Math.floor(Math.log10(Math.min(...costs)) - 0.5)}`) : 0;
  const x = (row) => cost(row) || zero;
  const axis = logAxis(rows.map(x));
  if (free) axis.ticks[0][1] = "0";

  const detail = (row) => `${inFull(cost(row))} ${unit}`;
  const steps = front.map((row) => ({ x: x(row), y: meanOf(row, metric) }));
  return {
    title: `${metric.title} against ${unit}`,
    x: { title: unit, ...axis },
    y: { title: `${metric.title} on ${board.title}` },
    datasets: [
      ...rowPoints(rows, metric, x, (row) => row.scores[metric.name], detail),
      strokes([steps], GREY, { stepped: "before" }),
    ],
    legend: rowLegend(rows),
  };
}
