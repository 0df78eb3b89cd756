// Rows as points of a chart, with bars for the spread over seeds.

import { strokes } from "charts.js";
import { GREY } from "data.js";
import { number, rounded } from "values.js";

/** `x` gives a row's place, `score` its mean and spread, and `detail` a line for its tooltip. */
export function rowPoints(rows, metric, x, score, detail = () => []) {
  const mean = (row) => number(score(row).mean);
  const tip = (row) =>
    [row.label, `${metric.title} ${rounded(metric, mean(row))}`, detail(row)].flat();
  const bar = (row) =>
    [-1, 1].map((sign) => ({ x: x(row), y: mean(row) + sign * score(row).spread }));
  return [
    {
      data: rows.map((row) => ({ x: x(row), y: mean(row), tip: tip(row) })),
      pointBackgroundColor: rows.map((row) => row.colour),
      pointStyle: rows.map((row) => (row.kind === "quoted" ? "triangle" : "circle")),
      ...{ pointBorderWidth: 0, pointRadius: rows.length > 50 ? 3.5 : 5.5, pointHoverRadius: 7 },
    },
    strokes(rows.filter((row) => Number.isFinite(score(row).spread)).map(bar), GREY),
  ];
}

export const rowLegend = (rows) => rows.map(({ label, colour }) => ({ label, colour }));
