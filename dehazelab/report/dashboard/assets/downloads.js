// The rows that are shown, in their order, in the formats of `compare -o`. Python has prepared
// the cells; what depends on the view is the order, the ranks and which scores are the best.

import { data } from "data.js";
import { save } from "parts.js";
import { MISSING, number, unique } from "values.js";

export const FORMATS = {
  CSV: ["csv", asCsv],
  Markdown: ["md", asMarkdown],
  LaTeX: ["tex", asLatex],
};

export function download(format, view) {
  const [suffix, write] = FORMATS[format];
  const href = URL.createObjectURL(new Blob([write(view)], { type: "text/plain" }));
  save(href, `${view.board.title}.${suffix}`);
}

/** For each row, its cells as [text, aside, whether it is the best of these rows]. */
export function cellsOf({ board, ranks }, rows) {
  const merit = (row, index) => board.columns[index].best * number(row.cells[index][1]);
  const best = board.columns.map(({ role }, index) =>
    role === "score"
      ? Math.max(...rows.map((row) => merit(row, index)).filter((m) => !isNaN(m)))
      : NaN,
  );
  const cells = (row) =>
    row.cells.map(([text, , aside], index) => [
      board.columns[index].role === "rank" ? String(ranks.get(row) ?? MISSING) : text,
      aside,
      merit(row, index) === best[index],
    ]);
  return new Map(rows.map((row) => [row, cells(row)]));
}

function asCsv({ board, compared, ranks }) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    if (/^-?Infinity$/.test(value)) return value.replace("Infinity", "inf");
    // A spreadsheet runs a cell that starts with one of these, unless an apostrophe leads it.
    const text = value.replace(/^[-=+@\t\r']/, "'$&");
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const rank = board.csvHeader.indexOf("rank");
  const lines = [board.csvHeader, ...compared.map((row) => row.csv.with(rank, ranks.get(row)))];
  return lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
}

function asMarkdown(view) {
  const { columns, heading, notes } = view.board;
  const escape = (text) =>
    text
      .trim()
      .replace(/\s+/g, " ")
      .replace(/[\\`*_[\]<>|&~$]/g, "\\$&");
  const cell = ([text, aside, best]) =>
    `${best ? `**${escape(text)}**` : escape(text)} ${escape(aside)}`.trimEnd();
  const lines = [
    columns.map(({ title }) => escape(title)),
    columns.map(({ numeric }) => (numeric ? "--:" : ":--")),
    ...cellsOf(view, view.compared)
      .values()
      .map((cells) => cells.map(cell)),
  ];
  const table = lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
  return `## ${escape(heading)}\n\n${table}\n\n${escape(notes.join(" "))}\n`;
}

function asLatex({ board, compared }) {
  const { preamble, pageBreak, emphases } = data.latex;
  const merits = board.rows[0].latex.map((_, index) =>
    unique(compared.map((row) => row.latex[index][1]).filter((merit) => merit !== null)).sort(
      (a, b) => b - a,
    ),
  );
  const cell = ([text, merit, suffix], index) =>
    (emphases[merits[index].indexOf(merit)] ?? "%s").replace("%s", () => text) + suffix;
  const lines = compared.map((row) => `${row.latex.map(cell).join(" & ")} \\\\`);
  const pages = Map.groupBy(lines, (_, index) => Math.floor(index / board.latex.rows)).values();
  const tables = pages.map((page) =>
    [board.latex.opening, ...page, board.latex.closing].join("\n"),
  );
  return `${preamble}\n${[...tables].join(pageBreak)}\n`;
}
