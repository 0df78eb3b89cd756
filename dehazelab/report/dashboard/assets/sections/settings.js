// The score against each setting that was varied: on validation images, which may choose a
// setting, and beside that on the test set, which may not.

import { html, nothing } from "lit-html";
import { charts, legend, logAxis, strokes } from "charts.js";
import { GREY } from "data.js";
import { firstOf, note, section } from "parts.js";
import { rowLegend, rowPoints } from "points.js";
import { bestFirst, collator, heading, number, unique } from "values.js";

const MOST_SETTINGS = 4;
const MOST_ADVICE = 4;
const MOST_TICKS = 8;

export function settings({ board, metric, chosen }) {
  const rows = chosen.filter((row) => row.kind === "train");
  const valuesOf = (key) => unique(rows.map((row) => row.settings.get(key))).filter(Boolean);
  const keys = (board?.keys ?? []).filter((key) => valuesOf(key).length > 1);
  if (!keys.length) return nothing;

  // Validation has only PSNR and SSIM, whatever the test sets are scored with.
  const psnr = { name: "psnr", title: "PSNR", decimals: 2, direction: 1 };
  const validated = rows.some((row) => row.val[metric.name]) ? metric : psnr;
  const sources = [
    { name: "validation", metric: validated, score: (row) => row.val[validated.name] ?? {} },
    { name: `${board.title} test`, metric, score: (row) => row.scores[metric.name] },
  ];
  const panel = (key) => {
    const having = rows.filter((row) => row.settings.has(key));
    const others = (row) => board.keys.filter((k) => k !== key).map((k) => row.settings.get(k));
    const groups = Map.groupBy(having, (row) => JSON.stringify([row.model, others(row)]));
    const families = [...groups.values()].filter((family) => family.length > 1);
    const { place, axis } = layOut(key, valuesOf(key));
    return html`
      <h3 class="key">${heading(key)}</h3>
      <ul class="advice">${families.slice(0, MOST_ADVICE).map((each) => advice(key, each, sources))}</ul>
      ${charts(sources.map((source) => chart(key, having, families, place, axis, source)))}`;
  };
  const [listed, more] = firstOf(keys, MOST_SETTINGS, "settings", "settings");
  const body = html`
    <p class="muted">
      Choose by the validation score. A setting that is chosen by its test score makes that score
      look better than it is.
    </p>
    ${legend(rowLegend(rows))} ${listed.map(panel)} ${more}
    ${note(
      "Lines join rows that differ in that setting alone. Bars show the standard deviation over seeds.",
      unique(rows.map((row) => row.split)).length > 1 &&
        "Some of these rows were validated on different images, and those scores do not compare.",
    )}`;
  return section("settings", "Which setting is better?", body);
}

/** Which value each source favours, among rows that differ in this setting alone. */
function advice(key, family, sources) {
  const [byValidation, byTest] = sources.map(({ metric, score }) => {
    const merit = (row) => metric.direction * number(score(row).mean);
    const [best] = bestFirst(family, merit);
    return Number.isNaN(merit(best)) ? undefined : best;
  });
  if (!byValidation || unique(family.map((row) => row.split)).length > 1) return nothing;
  const test =
    byTest === byValidation
      ? "The test set agrees."
      : byTest && `The test set would have chosen ${byTest.settings.get(key)}.`;
  const shared = (word) => family.every((row) => row.label.split(" ").includes(word));
  const name = byValidation.label.split(" ").filter(shared).join(" ") || byValidation.model;
  const value = byValidation.settings.get(key);
  return html`<li>For ${name}, validation chooses <b>${value}</b>. ${test}</li>`;
}

function layOut(key, values) {
  const numeric = values.every((value) => Number.isFinite(Number(value)));
  if (numeric && values.length > MOST_TICKS) {
    return { place: (row) => Number(row.settings.get(key)), axis: logAxis(values.map(Number)) };
  }
  values.sort(numeric ? (a, b) => a - b : collator.compare);
  const ticks = values.map((value, index) => [index, value.replace(/^.+(.{20})$/s, "…$1")]);
  const place = (row) => values.indexOf(row.settings.get(key));
  return { place, axis: { ticks, min: -0.5, max: values.length - 0.5 } };
}

function chart(key, having, families, place, axis, { name, metric, score }) {
  const point = (row) => ({ x: place(row), y: number(score(row).mean) });
  const scored = (rows) => rows.filter((row) => Number.isFinite(point(row).y));
  const lines = families.map((family) =>
    scored(family)
      .map(point)
      .sort((a, b) => a.x - b.x),
  );
  return {
    title: `${name} ${metric.title} against ${heading(key)}`,
    x: { title: heading(key), ...axis },
    y: { title: `${name} ${metric.title}` },
    datasets: [...rowPoints(scored(having), metric, place, score), strokes(lines, GREY)],
    legend: rowLegend(scored(having)),
  };
}
