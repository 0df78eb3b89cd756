// Draws the page from the state, and again whenever the state or the data changes.

import { html, nothing, render } from "lit-html";
import { drawWaitingCharts } from "charts.js";
import { data, poll, served } from "data.js";
import { adjust, follow, state } from "state.js";
import { viewOf } from "view.js";
import { cost } from "sections/cost.js";
import { curves } from "sections/curves.js";
import { differences } from "sections/differences.js";
import { leaderboard } from "sections/leaderboard.js";
import { leads } from "sections/leads.js";
import { pictures } from "sections/pictures.js";
import { finished, unranked } from "sections/runs.js";
import { scatter } from "sections/scatter.js";
import { settings } from "sections/settings.js";
import { header, toolbar } from "sections/toolbar.js";
import { transfer } from "sections/transfer.js";

const SECTIONS = {
  ...{ leaderboard, leads, pictures, scatter, curves, settings, differences, cost, transfer },
  ...{ unranked, finished },
};
const OF_THE_PANES = new Set(["left", "right", "wipe", "zoom", "x", "y"]);

let view;
let drawn;

function draw(changed = []) {
  // A drag changes the state at every move of the mouse, and nothing but the panes follows it.
  if (changed.length && changed.every((key) => OF_THE_PANES.has(key))) {
    drawn.pictures = pictures(view);
  } else {
    view = viewOf(state);
    drawn = Object.fromEntries(Object.entries(SECTIONS).map(([id, each]) => [id, each(view)]));
  }
  const present = Object.keys(drawn).filter((id) => drawn[id] !== nothing);
  const page = html`
    ${header()} ${toolbar(view, present)}
    <main class="wide">${Object.values(drawn)}</main>
    <footer class="wide note">
      Written by dehazelab ${data.version}.
      ${served ? nothing : "This file holds all that it shows and needs no network."}
    </footer>`;
  render(page, document.body);
  drawWaitingCharts();
}

follow(draw);
// A new leaderboard must not take the place of the one that is being read.
poll(() => adjust({ set: view.board?.title ?? state.set }));
matchMedia("(prefers-color-scheme: dark)").onchange = () => draw();
