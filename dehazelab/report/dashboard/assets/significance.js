// Whether a lead is real, among whichever rows are shown. significance.py has the same test for
// the terminal, and gives the critical value of Student's t.

import { average, meanOf, number, ranked } from "values.js";

/** The best of the rows against each other one, or nothing if fewer than two can be tested. */
export function contest(board, metric, rows) {
  const testable = (row) => row.kind !== "quoted" && !Number.isNaN(meanOf(row, metric));
  const [leader, ...rivals] = ranked(rows.filter(testable), metric);
  if (!rivals.length) return undefined;
  const leads = rivals.map((rival) => ({ rival, ...lead(board, metric, leader, rival) }));
  const quoted = rows.some((row) => row.kind === "quoted");
  return { leader, leads, verdict: verdict(board, metric, leader, leads, quoted) };
}

/** For each image, how much better the first row is than the second. */
export function margins(metric, first, second) {
  const theirs = second.perImage[metric.name];
  const margin = (score, index) => metric.direction * (number(score) - number(theirs[index]));
  return first.perImage[metric.name].map(margin);
}

function lead(board, metric, leader, rival) {
  const differences = margins(metric, leader, rival);
  const whole = differences.length === board.count && differences.every(Number.isFinite);
  if (!whole || metric.criticalT === null) return { outcome: "not tested" };

  // Several hazes over one scene are one piece of evidence.
  const byScene = Map.groupBy(differences, (_, index) => board.scenes[index]);
  const means = [...byScene.values()].map(average);
  const mean = average(means);
  const error = Math.sqrt(average(means.map((each) => (each - mean) ** 2)) / (means.length - 1));
  const [low, high] = [mean - metric.criticalT * error, mean + metric.criticalT * error];
  const lucky = [leader, rival].some((row) => mean < number(row.scores[metric.name].spread));
  const outcome = low <= 0 ? "cannot tell" : lucky ? "within seed spread" : "behind";
  return { outcome, mean, low, high, wins: differences.filter((each) => each > 0).length };
}

function verdict(board, metric, leader, leads, quoted) {
  const [images, scenes] = [board.count, new Set(board.scenes).size];
  const evidence = `${images} images${scenes && scenes < images ? ` of ${scenes} scenes` : ""}`;
  const wanting = scenes < 2 ? "a second scene" : "a finite score for every image";
  const doubts = {
    "cannot tell": (whom) => `${evidence} cannot tell it from ${whom}`,
    "within seed spread": (whom) =>
      `its lead over ${whom} is smaller than the spread between seeds`,
    "not tested": (whom) => `its lead over ${whom} cannot be tested, for want of ${wanting}`,
  };
  const clauses = Object.entries(doubts).flatMap(([outcome, doubt]) => {
    const labels = leads.filter((each) => each.outcome === outcome).map(({ rival }) => rival.label);
    const whom =
      labels.length < 3 ? labels.join(" or ") : `${labels[0]} or ${labels.length - 1} others`;
    return labels.length ? [doubt(whom)] : [];
  });
  const opening = `${leader.label} has the best ${metric.title}${quoted ? " of the measured rows" : ""}`;
  const ending = clauses.length
    ? `but ${clauses.join(", and ")}`
    : `and on these ${images} images it is ahead of each row compared`;
  return `${opening}, ${ending}.${leader.seen ? " It was trained on some of these images." : ""}`;
}
