// Reading, ordering and wording the figures.

export const MISSING = "–";
export const collator = new Intl.Collator("en", { numeric: true });

/** In the page's JSON, null is an undefined number, and the infinities are text. */
export const number = (value) => (value === null || value === undefined ? NaN : Number(value));
export const meanOf = (row, metric) => number(row.scores[metric.name]?.mean);
export const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const unique = (values) => [...new Set(values)];

/** Items from the greatest merit down, with the undefined ones last. */
export function bestFirst(items, merit) {
  const merits = new Map(items.map((item) => [item, merit(item)]));
  const lacks = (item) => Number.isNaN(merits.get(item));
  return items.toSorted((a, b) => lacks(a) - lacks(b) || merits.get(b) - merits.get(a) || 0);
}

export const ranked = (rows, metric) =>
  bestFirst(rows, (row) => metric.direction * meanOf(row, metric));

export const rounded = (metric, value) =>
  Number.isNaN(value) ? MISSING : value.toFixed(metric.decimals).replace("Infinity", "inf");

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A group's name is chosen by `data=nyu`, so it is headed `data`. */
export const heading = (key) => key.replace(/\.name$/, "");
