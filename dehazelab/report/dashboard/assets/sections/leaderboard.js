// The table of scores, where rows are sorted, ticked and downloaded.

import { html, nothing } from "lit-html";
import { data } from "data.js";
import { FORMATS, cellsOf, download } from "downloads.js";
import { firstOf, glossary, named, note, section, tag } from "parts.js";
import { choose, state, toggled } from "state.js";
import { counted } from "values.js";

const MOST_ROWS = 30;

export function leaderboard(view) {
  const { board, metric, rows, compared } = view;
  if (!board) {
    const empty = html`<p class="card empty">No run has test scores yet.</p>`;
    return section("leaderboard", "Leaderboard", empty);
  }
  // Notes go under the name, and only the chosen metric has its validation score beside it.
  const columns = board.columns
    .filter(({ role }) => role !== "notes" && role !== "validation")
    .flatMap((column) =>
      column.key === metric.name
        ? [column, ...board.columns.filter(({ key }) => key === `val/${metric.name}`)]
        : [column],
    );
  const [listed, more] = firstOf(rows, MOST_ROWS, "leaderboard");
  const cells = cellsOf(view, rows);
  const labels = new Set(listed.map((row) => row.label));
  const count = (among) => among.filter((row) => row.kind !== "baseline").length;

  const body = html`
    <p class="muted">
      ${board.heading}.
      <span role="status">${
        rows.length < board.rows.length
          ? `The filter keeps ${count(rows)} of ${counted(count(board.rows), "row")}.`
          : nothing
      }</span>
      Tick rows to compare only those below.
    </p>
    <div class="card scroll">
      <table>
        <thead><tr><td></td>${columns.map((column) => header(view, column))}</tr></thead>
        <tbody>${listed.map((row) => line(view, columns, row, cells.get(row)))}</tbody>
      </table>
    </div>
    ${more}
    ${glossary(board.glossary.filter(([, , users]) => users.some((label) => labels.has(label))))}
    ${note(...board.notes.filter((text) => text !== data.caution))}`;

  const button = (format) =>
    html`<button ?disabled=${!compared.length} @click=${() => download(format, view)}>${format}</button>`;
  const tools = html`
    <div class="buttons" role="group" aria-label="Download the table">
      <span>Download ${counted(compared.length, compared === rows ? "row" : "ticked row")}</span>
      ${Object.keys(FORMATS).map(button)}
    </div>`;
  return section("leaderboard", "Leaderboard", body, tools);
}

const classOf = ({ role, key }, metric) => (key === metric.name ? `${role} chosen` : role);

/** A score's heading chooses the metric, and any other sorts. A second click reverses. */
function header({ metric, sort }, column) {
  const byRank = sort.column.role === "rank";
  const isSorted = byRank ? column.key === metric.name : column === sort.column;
  const sign = (isSorted || column === sort.column) && !sort.reversed ? "-" : "";
  const ranks = column.role === "score" || column.role === "rank";
  const changes = { sort: sign + (ranks ? "" : column.key) };
  if (column.role === "score") changes.metric = column.key;
  const order = column.best > 0 === sort.reversed ? "ascending" : "descending";
  return html`
    <th scope="col" class=${classOf(column, metric)} aria-sort=${isSorted ? order : nothing}>
      <button @click=${() => choose(changes)}>${column.title}</button>
    </th>`;
}

function line({ board, metric }, columns, row, cells) {
  const isTicked = state.tick.includes(row.label);
  const tick = () => choose({ tick: toggled(state.tick, row.label) });
  const tone = ["baseline", "quoted"].includes(row.kind) ? "" : "warn";
  const cell = (column) => {
    const [text, aside, best] = cells[board.columns.indexOf(column)];
    if (column.role === "model") {
      const remarks = row.remarks.map((remark) => tag(remark, tone));
      return html`<th scope="row" class="model" @click=${tick}>${named(row)} ${remarks}</th>`;
    }
    return html`<td class="${classOf(column, metric)} ${best ? "best" : ""}"><span>${text}</span> <small>${aside}</small></td>`;
  };
  return html`
    <tr class="${row.kind} ${isTicked ? "ticked" : ""}">
      <td class="tick">
        <input type="checkbox" autocomplete="off" aria-label=${row.label} .checked=${isTicked} @change=${tick}>
      </td>
      ${columns.map(cell)}
    </tr>`;
}
