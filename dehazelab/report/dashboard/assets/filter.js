// The filter's language, which is that of `compare --rows`, and a minus to leave rows out.
//   tglnet lr=0.001, dcp     rows that match both words, and dcp
//   -gainnet                 all but the rows that match

import { heading } from "values.js";

/** Tests of whether the filter keeps a row, and a run that goes under a label. */
export function parseFilter(text) {
  const alternatives = text
    .toLowerCase()
    .split(/,(?![^[(]*[\])])/)
    .map((part) => part.split(/\s+/).filter((word) => word && word !== "-"))
    .filter((words) => words.length);
  const isDenial = (word) => word.startsWith("-");
  const denied = alternatives.flat().filter(isDenial);
  const wanted = alternatives
    .map((words) => words.filter((word) => !isDenial(word)))
    .filter((words) => words.length);

  const allowed = (label, run) => !denied.some((word) => matches(word.slice(1), label, run));
  const keepsRun = (label, run) =>
    allowed(label, run) &&
    (!wanted.length || wanted.some((words) => words.every((word) => matches(word, label, run))));
  // Baselines give every score its scale, so only a minus hides them.
  const keepsRow = ({ label, runs }) =>
    runs.length ? runs.some((run) => keepsRun(label, run)) : allowed(label);
  return { keepsRow, keepsRun };
}

/** KEY=VALUE must be a whole setting, though the key may lack its start. */
function matches(word, label, run) {
  const [, key, value] = word.match(/^([^=]+)=(.+)$/) ?? [];
  if (!key) return label.toLowerCase().includes(word.replace(/=$/, ""));
  if (label.toLowerCase().split(" ").includes(word)) return true;
  if (key === "seed") return String(run?.seed) === value;
  const ending = `.${heading(key)}`;
  const isEqual = (setting) => setting.toLowerCase() === value || Number(setting) === Number(value);
  return (run?.settings ?? new Map())
    .entries()
    .some(([name, each]) => isEqual(each) && `.${heading(name)}`.toLowerCase().endsWith(ending));
}
