// What contents.py wrote, linked up, and kept fresh if a server wrote it.

const POLLING = 2000; // milliseconds
const PALETTE = [
  ...["#2a6fdb", "#e8772e", "#17a07a", "#c94f9c", "#7a5bd6", "#c79a08"],
  ...["#2fb0d6", "#d64545", "#7c9a2d", "#9c6f52"],
];
const GOLDEN_ANGLE = 137.508;
export const GREY = "#939caa";

const textOf = (id) => document.getElementById(id).textContent;
const webps = textOf("webps").split(" ");
const colours = new Map();
let stamp = document.body.dataset.stamp;

export const served = Boolean(stamp);
export let connected = true;
export let data = linked(JSON.parse(textOf("data")), JSON.parse(textOf("galleries")));

/** Call `onNews` whenever the runs have changed, or the server has gone or come back. */
export async function poll(onNews) {
  while (served) {
    await new Promise((resolve) => setTimeout(resolve, POLLING));
    const asked = fetch(`news?since=${stamp}`).then((response) => response.json());
    const news = await asked.catch(() => undefined);
    const wasConnected = connected;
    connected = news !== undefined;
    if (news) [stamp, data] = [news.stamp, linked(news.data, news.galleries)];
    if (news || connected !== wasConnected) onNews();
  }
}

/** The address of one kind of a sample's pictures, if it has that kind. */
export function pictureOf(board, image, sample, kind) {
  const place = sample?.pictures[kind];
  if (place === undefined) return undefined;
  if (place !== null) return `data:image/webp;base64,${webps[place]}`;
  return `picture?${new URLSearchParams({ run: sample.run, set: board.set, image, kind })}`;
}

/** A label keeps its colour for as long as the page is open, whatever is shown. */
function colourOf(label) {
  if (!colours.has(label)) {
    const { size } = colours;
    const hue = Math.round(size * GOLDEN_ANGLE) % 360;
    colours.set(label, PALETTE[size] ?? `hsl(${hue}, 55%, ${size % 2 ? 45 : 58}%)`);
  }
  return colours.get(label);
}

function linked(data, galleries) {
  const runs = new Map(data.runs.map((run) => [run.id, run]));
  for (const run of data.runs) {
    const settings = Object.entries({ ...data.usualSettings[run.kind], ...run.unusual });
    run.settings = new Map(settings.filter(([, value]) => value !== null));
  }
  data.boards.forEach((board, index) => {
    board.samples = new Map(galleries[index].samples);
    board.leftOut = galleries[index].leftOut;
    for (const row of board.rows) {
      row.runs = row.runs.map((id) => runs.get(id));
      row.settings = row.runs[0]?.settings ?? new Map();
      row.colour = row.kind === "baseline" ? GREY : colourOf(row.label);
    }
  });
  data.unscored = data.runs.filter((run) => !run.scored);
  for (const run of data.unscored) run.colour = colourOf(run.name);
  return data;
}
