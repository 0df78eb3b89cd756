// How the ticked rows' settings differ, and the command that reproduces each row.

import { html, nothing } from "lit-html";
import { firstOf, named, note, section } from "parts.js";
import { MISSING, heading, unique } from "values.js";

const MOST_COMMANDS = 12;
const FIRST = ["kind", "label", "model.name", "data.name"];
const TITLES = {
  label: "name",
  "model.fingerprint": "fingerprint of the network",
  "data.fingerprint": "fingerprint of the training files",
};

export function differences({ chosen, ticked, pair }) {
  const withRuns = (rows) => rows.filter((row) => row.runs.length);
  const [rows, more] = firstOf(withRuns(chosen), MOST_COMMANDS, "commands");
  if (!rows.length) return nothing;
  const compared = withRuns(ticked.length > 1 ? chosen : pair);
  const body = html`
    ${compared.length > 1 ? table(compared, ticked.length > 1) : nothing}
    <div class="card commands">${rows.map(command)}</div>
    ${more}
    ${note(
      "Each command gives that row's settings with this version of dehazelab.",
      "Run it in the folder where the row was run, with the same data and the same code of your own.",
    )}`;
  return section("differences", "Differences and commands", body);
}

function table(rows, areTicked) {
  const values = (key, among) => unique(among.map((row) => row.settings.get(key)));
  // An evaluation lacks all the settings of training, which would bury the real differences.
  const kinds = [...Map.groupBy(rows, (row) => row.kind).values()];
  const differs = (key) =>
    values(key, rows).filter((value) => value !== undefined || FIRST.includes(key)).length > 1 ||
    kinds.some((alike) => values(key, alike).length > 1);
  const keys = unique([...FIRST, ...rows.flatMap((row) => [...row.settings.keys()])]).filter(
    differs,
  );
  const line = (key) => html`
    <tr>
      <th scope="row" class="prose">${Object.hasOwn(TITLES, key) ? TITLES[key] : heading(key)}</th>
      ${rows.map((row) => html`<td class="setting prose">${row.settings.get(key) ?? MISSING}</td>`)}
    </tr>`;
  return html`
    <p class="muted">
      The settings in which ${areTicked ? "the ticked rows differ." : "two rows differ. Tick others to compare them."}
    </p>
    <div class="card scroll">
      <table>
        <thead><tr><th>setting</th>${rows.map((row) => html`<th class="prose">${named(row)}</th>`)}</tr></thead>
        <tbody>${keys.map(line)}</tbody>
      </table>
    </div>`;
}

function command(row) {
  const copy = ({ target }) => {
    getSelection().selectAllChildren(target.nextElementSibling);
    navigator.clipboard?.writeText(row.command).catch(() => {}); // it is selected, to copy by hand
  };
  return html`
    <div>
      ${named(row)}
      <button aria-label="Copy the command of ${row.label}" @click=${copy}>Copy</button>
      <code>${row.command}</code>
    </div>`;
}
