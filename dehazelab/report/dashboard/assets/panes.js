// Panes that wipe, zoom and pan together. They inherit the state as CSS variables.

import { html, nothing } from "lit-html";
import { data } from "data.js";
import { adjust, state } from "state.js";

export const LAYERS = {
  hazy: "hazy input",
  clear: "ground truth",
  output: "output",
  error: "error map",
  transmission: "transmission map",
};
const SCALE_TITLES = {
  error: "Absolute error, where 1 is black against white",
  transmission: "Transmission, from opaque haze to clear air",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 };
const STEP = 0.1; // of a pane, for each press of an arrow key
const GRIP = 20; // pixels either side of the divider that drag it while zoomed in

export function viewport(shape, panes) {
  const { wipe, zoom, x, y } = state;
  const style = `--shape: ${shape}; --wipe: ${100 * wipe}%; --zoom: ${zoom}; --focus: ${100 * x}% ${100 * y}%`;
  return html`<div id="panes" class=${zoom > 1 ? "zoomed" : ""} style=${style}>${panes}</div>`;
}

/** A pane of one layer, or of two with a wipe. A layer is its kind and its picture, if any. */
export function frame(label, ...layers) {
  const layer = ([kind, source], index) => html`
    <div class="layer ${index ? "before" : ""}">
      ${
        source
          ? html`<img src=${source} alt=${LAYERS[kind]} draggable="false"><span>${LAYERS[kind]}</span>`
          : html`<p>no ${LAYERS[kind]} here</p>`
      }
    </div>`;
  return html`
    <div class="frame" tabindex="0" role="group" aria-label=${label}
      @keydown=${press} @dblclick=${toggleZoom} @pointerdown=${drag}>
      ${layers.map(layer)} ${layers.length > 1 ? html`<i class="divider"></i>` : nothing}
    </div>`;
}

export function sliders() {
  const slider = (key, label, min, max, step) => html`
    <label>${label}
      <input id=${key} type="range" min=${min} max=${max} step=${step} autocomplete="off"
        .value=${state[key]} @input=${(event) => adjust({ [key]: event.target.valueAsNumber })}>
    </label>`;
  return [slider("wipe", "Wipe", 0, 1, 0.01), slider("zoom", "Zoom", 1, 8, 0.25)];
}

export function colourKey(kind) {
  if (!Object.hasOwn(data.scales, kind)) return nothing;
  const { top, colours } = data.scales[kind];
  return html`
    <div id="colour-key">
      <small>${SCALE_TITLES[kind]}</small>
      <span>0</span><i style="background: linear-gradient(to right, ${colours.join(", ")})"></i>
      <span>${top < 1 ? `≥ ${top}` : top}</span>
    </div>`;
}

/** The focus after the picture has moved by these shares of a pane. */
const panned = ({ x, y, zoom }, right, down) => ({
  x: x - right / (zoom - 1),
  y: y - down / (zoom - 1),
});

function locate(event) {
  const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
  return { x: (event.clientX - left) / width, y: (event.clientY - top) / height };
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [right, down] = ARROWS[event.key] ?? [];
  if (event.key in ZOOMS) adjust({ zoom: state.zoom * ZOOMS[event.key] });
  else if (state.zoom > 1 && event.key in ARROWS)
    adjust(panned(state, -STEP * right, -STEP * down));
  else if (right) adjust({ wipe: state.wipe + STEP * right });
  else return;
  event.preventDefault();
}

function toggleZoom(event) {
  adjust(state.zoom > 1 ? { zoom: 1 } : { zoom: 3, ...locate(event) });
}

/** A finger that starts up or down scrolls the page, and the browser then cancels the drag. */
function drag(down) {
  const [frame, start, before] = [down.currentTarget, locate(down), state];
  const gripped = Math.abs(start.x - before.wipe) * frame.clientWidth < GRIP;
  const wipes = gripped || before.zoom === 1;
  frame.setPointerCapture(down.pointerId);
  frame.onpointermove = (move) => {
    const now = locate(move);
    adjust(wipes ? { wipe: now.x } : panned(before, now.x - start.x, now.y - start.y));
  };
  frame.onpointercancel = () => adjust({ wipe: before.wipe, x: before.x, y: before.y });
  frame.onpointerup = (up) => {
    const tapped = up.pointerType === "touch" && Math.hypot(up.x - down.x, up.y - down.y) < 5;
    if (tapped && !wipes) adjust(panned(before, 0.5 - start.x, 0.5 - start.y));
  };
  frame.onlostpointercapture = () =>
    (frame.onpointermove = frame.onpointercancel = frame.onpointerup = null);
}
