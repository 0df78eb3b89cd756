// The page's one state. It lives in the address: #curves&set=ohaze&metric=ssim&tick=dcp

const DEFAULTS = {
  set: "",
  metric: "",
  filter: "",
  tick: [], // labels, in the order in which they were ticked
  sort: "", // a column's key, after a minus for worst first; "" is by rank
  more: [], // a list's name for each time that more of it was asked for
  image: "",
  left: "hazy",
  right: "output",
  wipe: 0.35,
  zoom: 1,
  x: 0.5, // the point of the image that zooming keeps still
  y: 0.5,
};
const LIMITS = { wipe: [0, 1], zoom: [1, 8], x: [0, 1], y: [0, 1] };
const PAUSE = 120; // milliseconds; browsers refuse an address that changes at every mouse move

export let state = read();
let redraw;
let pending;

/** Change the state, as a step that Back undoes. */
export function choose(changes) {
  if (pending) write("replaceState");
  apply(changes);
  write("pushState");
}

/** Change the state as part of a drag, or of typing, which is no step of its own. */
export function adjust(changes) {
  apply(changes);
  clearTimeout(pending);
  pending = setTimeout(() => write("replaceState"), PAUSE);
}

/** A list with an item added, or taken out if it was there. */
export const toggled = (list, item) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

/** The address of the present view, at a section. */
export function address(section) {
  const changed = Object.entries(state).filter(([key, value]) => value !== DEFAULTS[key]);
  const pairs = changed.flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  return `#${[section, String(new URLSearchParams(pairs))].filter(Boolean).join("&")}`;
}

export function scrollTo(section) {
  document.querySelector(`section#${CSS.escape(section) || "none"}`)?.scrollIntoView();
}

/** Call `draw` now, and with the keys that changed whenever some do. */
export function follow(draw) {
  redraw = draw;
  const arrive = () => {
    clearTimeout(pending);
    pending = null;
    state = read();
    draw(Object.keys(DEFAULTS));
    // In a step that this page made, the browser remembers how far it was scrolled.
    if (!history.state) scrollTo(location.hash.slice(1).split("&")[0]);
  };
  addEventListener("popstate", arrive);
  arrive();
}

function apply(changes) {
  state = limited({ ...state, ...changes });
  redraw(Object.keys(changes));
}

function write(method) {
  clearTimeout(pending);
  pending = null;
  const sections = [...document.querySelectorAll("section")];
  const isAbove = (section) => section.getBoundingClientRect().top < innerHeight / 2;
  history[method]("ours", "", address(scrollY > 100 && sections.findLast(isAbove)?.id));
}

function read() {
  const typed = new URLSearchParams(location.hash.slice(1));
  const value = (key, usual) =>
    Array.isArray(usual) ? typed.getAll(key) : (typed.get(key) ?? usual);
  const entries = Object.entries(DEFAULTS).map(([key, usual]) => [key, value(key, usual)]);
  return limited(Object.fromEntries(entries));
}

function limited(state) {
  for (const [key, [low, high]] of Object.entries(LIMITS)) {
    const value = Math.min(high, Math.max(low, state[key]));
    state[key] = Number.isNaN(value) ? DEFAULTS[key] : Number(value.toFixed(3));
  }
  return state;
}
