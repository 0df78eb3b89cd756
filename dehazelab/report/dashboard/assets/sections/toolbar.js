// The top of the page, and the controls that every section follows.

import { html, nothing } from "lit-html";
import { connected, data, served } from "data.js";
import { menu, tag } from "parts.js";
import { address, adjust, choose, scrollTo, state } from "state.js";
import { counted } from "values.js";

const LINKS = {
  leaderboard: "Scores",
  leads: "Leads",
  pictures: "Pictures",
  scatter: "By image",
  curves: "Curves",
  settings: "Settings",
  differences: "Commands",
  cost: "Cost",
};

function link(section, text) {
  const go = (event) => {
    event.preventDefault();
    history.pushState("ours", "", address(section));
    scrollTo(section);
  };
  return html`<a href=${address(section)} @click=${go}>${text}</a>`;
}

export function header() {
  const finished = data.runs.filter((run) => run.status === "finished");
  const unranked = `${counted(data.problems.length, "run")} not ranked`;
  const live = connected
    ? tag("following the runs", "good")
    : tag("the server has stopped", "warn");
  return html`
    <header class="wide">
      <h1><span>dehazelab</span> Run comparison</h1>
      <p class="muted">
        ${counted(finished.length, "finished run")} · ${counted(data.boards.length, "leaderboard")}
        ${data.problems.length ? html`· ${link("unranked", unranked)}` : nothing}
        ${served ? live : nothing}
      </p>
      ${data.caution ? html`<p class="caution">${data.caution}</p>` : nothing}
    </header>`;
}

export function toolbar({ board, metric }, present) {
  const sets = data.boards.map(({ title }) => [title, title]);
  const metrics = board?.metrics.map(({ name, title }) => [name, title]);
  const untick = html`
    <button id="untick" class="chip" title=${state.tick.join("\n")} @click=${() => choose({ tick: [] })}>
      Clear ${counted(state.tick.length, "tick")}
    </button>`;
  const links = Object.entries(LINKS).filter(([id]) => present.includes(id));
  return html`
    <div class="toolbar">
      <div class="wide">
        ${board ? menu("set", "Test set", sets, board.title, (set) => choose({ set, image: "" })) : nothing}
        ${board ? menu("metric", "Metric", metrics, metric.name, (metric) => choose({ metric })) : nothing}
        <input id="filter" type="search" aria-label="Filter rows" .value=${state.filter}
          placeholder="Filter: tglnet lr=0.001, dcp"
          title="Rows must match all the words. A comma means or, and -word leaves rows out."
          autocomplete="off" autocapitalize="off" spellcheck="false"
          @input=${(event) => adjust({ filter: event.target.value })}>
        ${state.tick.length ? untick : nothing}
        <nav>${links.map(([id, text]) => link(id, text))}</nav>
      </div>
    </div>`;
}
