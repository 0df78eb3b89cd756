// The toolbar chooses a board, a metric and a filter; every section is drawn from those.

const TYPING_PAUSE = 200; // milliseconds

function currentView() {
  const board = data.boards[$("#board").value];
  offer($("#metric"), (board?.metrics ?? []).map((name) => [name, data.metrics[name].title]));
  const words = $("#filter").value.toLowerCase().split(/\s+/);
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  const settings = (row) => Object.entries(row.settings).map((pair) => pair.join("="));
  const passes = (row) =>
    row.baseline || matches([`model=${row.label}`, ...settings(row), ...row.runs].join(" "));
  const rows = board?.rows.filter(passes) ?? [];

  // The best rows get the colours. Runs that have no scores yet get those that are left.
  const unscored = data.runs.filter((run) => !run.scored && matches(run.name));
  const coloured = [...rows.filter((row) => !row.baseline), ...unscored];
  const palette = theme("palette").split(/\s+/);
  const grey = theme("other");
  const colour = (entry) => palette[coloured.indexOf(entry)] ?? grey;
  return { board, metric: $("#metric").value, rows, matches, passes, colour };
}

let pending;

/** Tables answer at once. Charts are slow to draw, so they wait for a pause in typing. */
function draw(delay = 0) {
  const view = currentView();
  for (const section of [drawLeaderboard, drawLeads, drawViewer, drawTransfer]) section(view);
  document.body.ariaBusy = true;
  clearTimeout(pending);
  pending = setTimeout(() => {
    for (const section of [drawCurves, drawSettings, drawCost]) section(view);
    for (const link of $$("nav a")) link.hidden = $(link.hash).hidden;
    document.body.ariaBusy = false;
  }, delay);
}

$("#board").onchange = $("#metric").onchange = $("#all-curves").onchange = () => draw();
$("#filter").oninput = () => draw(TYPING_PAUSE);
matchMedia("(prefers-color-scheme: dark)").onchange = () => draw();
draw();
