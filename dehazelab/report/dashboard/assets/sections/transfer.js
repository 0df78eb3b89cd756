// The trained-on × tested-on matrix.

import { html, nothing } from "lit-html";
import { data } from "data.js";
import { firstOf, section, tag } from "parts.js";
import { state } from "state.js";
import { MISSING, collator, meanOf, ranked, rounded, unique } from "values.js";

const MOST_LINES = 30;

export function transfer({ metric, filter, ticked }) {
  const boards = data.boards.filter(({ metrics }) =>
    metrics.some(({ name }) => name === metric.name),
  );
  if (boards.length < 2) return nothing;
  const merit = (row) => metric.direction * meanOf(row, metric);
  const isShown = (row) =>
    filter.keepsRow(row) &&
    (!ticked.length || state.tick.includes(row.label)) &&
    !isNaN(merit(row));
  const origin = (row) => {
    const untrained = row.parameters === 0 || row.kind === "baseline";
    const model = row.kind === "quoted" ? row.label : row.model;
    return JSON.stringify([row.trainedOn || (untrained ? "nothing" : "not known"), model]);
  };
  // For each board: the rows of each model and training data, best first.
  const columns = boards.map(({ rows }) =>
    Map.groupBy(ranked(rows.filter(isShown), metric), origin),
  );

  function cell(column, key) {
    if (!column.has(key)) return html`<td class="heat muted">${MISSING}</td>`;
    const [best, ...rest] = column.get(key);
    const merits = [...column.values()].map(([row]) => merit(row)).filter(Number.isFinite);
    const [low, high] = [Math.min(...merits), Math.max(...merits)];
    const heat = high > low ? Math.min(1, (merit(best) - low) / (high - low)) : 0.5;
    const title = rest.length ? `${best.label}, the best of ${rest.length + 1}` : best.label;
    return html`
      <td class="heat" style="--heat: ${heat}" title=${title}>
        ${rounded(metric, meanOf(best, metric))} ${best.seen ? tag("seen in training", "warn") : nothing}
      </td>`;
  }
  const isBare = (trainedOn) => ["nothing", "not known"].includes(trainedOn);
  const origins = unique(columns.flatMap((column) => [...column.keys()]))
    .map((key) => [key, ...JSON.parse(key)])
    .sort(([, a], [, b]) => isBare(a) - isBare(b) || collator.compare(a, b));
  const [listed, more] = firstOf(origins, MOST_LINES, "transfer");
  const line = ([key, trainedOn, model]) => html`
    <tr>
      <td class="prose ${isBare(trainedOn) ? "muted" : ""}">${trainedOn}</td><td>${model}</td>
      ${columns.map((column) => cell(column, key))}
    </tr>`;
  const body = html`
    <p class="muted">
      Each cell is the best ${metric.title} of that model and training data. Colours compare down a column only.
    </p>
    <div class="card scroll">
      <table>
        <thead><tr>
          <th>trained on</th><th>model</th>${boards.map(({ title }) => html`<th class="heat">${title}</th>`)}
        </tr></thead>
        <tbody>${listed.map(line)}</tbody>
      </table>
    </div>
    ${more}`;
  return section("transfer", "Trained on × tested on", body);
}
