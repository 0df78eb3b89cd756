// The trained-on × tested-on matrix.

function drawTransfer({ metric, passes }) {
  const boards = data.boards.filter((board) => board.metrics.includes(metric));
  const merit = (row) => data.metrics[metric].direction * meanOf(row, metric);
  const origin = (row) => JSON.stringify([row.trainedOn, row.model]);
  // For each board: the rows of each model and training data, best first.
  const columns = boards.map((board) => {
    const scored = board.rows.filter((row) => passes(row) && !Number.isNaN(merit(row)));
    return Map.groupBy(scored.sort((a, b) => merit(b) - merit(a)), origin);
  });
  const origins = unique(columns.flatMap((column) => [...column.keys()]));
  $("#transfer").hidden = !origins.length;
  if (!origins.length) return;

  function cell(column, key) {
    if (!column.has(key)) return element("td", { className: "heat muted" }, "–");
    const [best, ...rest] = column.get(key);
    const merits = [...column.values()].map(([row]) => merit(row)).filter(Number.isFinite);
    const [low, high] = [Math.min(...merits), Math.max(...merits)];
    const style = `--heat: ${high > low ? clamp((merit(best) - low) / (high - low)) : 0.5}`;
    const title = rest.length ? `${best.label}, the best of ${rest.length + 1}` : best.label;
    const flag = best.seen ? [" ", tag("seen", "warn")] : [];
    const text = rounded(metric, meanOf(best, metric));
    return element("td", { className: "heat", style, title }, text, ...flag);
  }

  const lines = origins
    .map((key) => [key, ...JSON.parse(key)])
    .sort(([, a], [, b]) => !a - !b || collator.compare(a, b))
    .map(([key, trainedOn, model]) =>
      element(
        "tr",
        {},
        element("td", { className: trainedOn ? "prose" : "muted" }, trainedOn || "nothing"),
        element("td", {}, model),
        ...columns.map((column) => cell(column, key)),
      ),
    );
  const headers = [
    ...["trained on", "model"].map((text) => element("th", {}, text)),
    ...boards.map(({ title }) =>
      element("th", { className: "heat" }, `${data.metrics[metric].title} on ${title}`),
    ),
  ];
  $("#transfer table").replaceChildren(
    element("thead", {}, element("tr", {}, ...headers)),
    element("tbody", {}, ...lines),
  );
}
