// Lists of runs: those that have no rank, and where those of the chosen rows are.

import { html, nothing } from "lit-html";
import { data } from "data.js";
import { firstOf, glossary, section, tag } from "parts.js";

const MOST_RUNS = 12;
const STATUSES = {
  running: ["good", "has no test scores until it ends."],
  interrupted: [
    "warn",
    "was stopped. A training run continues with resume=FOLDER, or when its sweep is run again.",
  ],
  failed: ["bad", "ended with the error shown."],
  damaged: ["bad", "has a file that is missing or cannot be read."],
};

const table = (headings, lines) => html`
  <div class="card scroll">
    <table>
      <thead><tr>${headings.map((text) => html`<th>${text}</th>`)}</tr></thead>
      <tbody>${lines}</tbody>
    </table>
  </div>`;

export function unranked() {
  if (!data.problems.length) return nothing;
  const [listed, more] = firstOf(data.problems, MOST_RUNS, "unranked", "runs");
  const line = ({ name, status, reason, folder }) => html`
    <tr>
      <td class="prose">${name}</td><td>${tag(status, STATUSES[status][0])}</td>
      <td class="prose">${reason}</td><td class="setting prose">${folder}</td>
    </tr>`;
  const used = Object.entries(STATUSES).filter(([name]) => listed.some((p) => p.status === name));
  const body = html`
    ${table(["run", "status", "reason", "folder"], listed.map(line))} ${more}
    ${glossary(used.map(([name, [, meaning]]) => [`A run marked ${name}`, meaning]))}`;
  return section("unranked", "Not ranked", body);
}

export function finished({ chosen, filter }) {
  const runs = chosen.flatMap(({ label, runs }) =>
    runs.filter((run) => filter.keepsRun(label, run)).map((run) => ({ ...run, label })),
  );
  if (!runs.length) return nothing;
  const [listed, more] = firstOf(runs, MOST_RUNS, "folders", "runs");
  const line = ({ label, seed, commit, folder }) => html`
    <tr>
      <td class="prose">${label}</td><td>${seed}</td>
      <td class="setting">${commit?.replace(/^(\w{10})\w+/, "$1")}</td><td class="setting prose">${folder}</td>
    </tr>`;
  const body = html`${table(["row", "seed", "commit", "folder"], listed.map(line))} ${more}`;
  return section("folders", "Where the runs are", body);
}
