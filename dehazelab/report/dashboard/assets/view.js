// What the state selects from the data. Every section and every download is drawn from this.

import { data } from "data.js";
import { parseFilter } from "filter.js";
import { MISSING, bestFirst, collator, meanOf, number, ranked } from "values.js";

/**
 * - `rows`: those that pass the filter, as sorted. The leaderboard shows them.
 * - `ticked`: those of them that are ticked, in the order of ticking.
 * - `chosen`: the ticked rows, or all `rows` if none is. Pictures and charts show them.
 * - `compared`: the same, but it takes two ticks, as one row is no comparison.
 * - `pair`: two rows with scores for each image: ticked ones first, then the best.
 */
export function viewOf(state) {
  const board = data.boards.find(({ title }) => title === state.set) ?? data.boards[0];
  const filter = parseFilter(state.filter);
  if (!board) return { filter, rows: [], ticked: [], chosen: [], compared: [], pair: [] };

  const metric = board.metrics.find(({ name }) => name === state.metric) ?? board.metrics[0];
  const byRank = ranked(board.rows, metric);
  const kept = byRank.filter(filter.keepsRow);
  const sort = sortOf(board, state.sort);
  const rows = sorted(kept, board, metric, sort);
  const ticked = state.tick.flatMap((label) => rows.filter((row) => row.label === label));
  const inOrder = rows.filter((row) => ticked.includes(row));
  const candidates = [...ticked, ...kept.filter((row) => row.kind !== "baseline"), ...kept];
  const hasImages = (row) => row.perImage[metric.name].some((score) => score !== null);
  return {
    ...{ board, metric, filter, sort, rows, ticked },
    ranks: ranksOf(byRank, metric),
    chosen: ticked.length ? inOrder : rows,
    compared: ticked.length > 1 ? inOrder : rows,
    pair: [...new Set(candidates).values().filter(hasImages).take(2)],
  };
}

/** Among all rows, filtered or not. Ties share a rank, and baselines have none. */
function ranksOf(byRank, metric) {
  const scored = (row) => row.kind !== "baseline" && !Number.isNaN(meanOf(row, metric));
  const rows = byRank.filter(scored);
  const means = rows.map((row) => meanOf(row, metric));
  return new Map(rows.map((row, index) => [row, means.indexOf(means[index]) + 1]));
}

function sortOf(board, typed) {
  const key = typed.replace(/^-/, "");
  const column = board.columns.find((each) => each.key === key) ?? board.columns[0];
  return { column, reversed: typed.startsWith("-") };
}

/** Rows that have nothing in the column come last either way. */
function sorted(byRank, board, metric, { column, reversed }) {
  const sign = reversed ? -1 : 1;
  const cell = (row) => row.cells[board.columns.indexOf(column)];
  if (column.role === "rank") {
    return bestFirst(byRank, (row) => sign * metric.direction * meanOf(row, metric));
  }
  if (column.numeric) return bestFirst(byRank, (row) => sign * column.best * number(cell(row)[1]));
  return byRank.toSorted((first, second) => {
    const [[a], [b]] = [cell(first), cell(second)];
    return (a === MISSING) - (b === MISSING) || sign * (a - b || collator.compare(a, b));
  });
}
