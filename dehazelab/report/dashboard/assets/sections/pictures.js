// One test image across rows, chosen from a strip that starts with the leader's worst.

import { html, nothing } from "lit-html";
import { data, pictureOf, served } from "data.js";
import { LAYERS, colourKey, frame, sliders, viewport } from "panes.js";
import { firstOf, menu, named, note, section } from "parts.js";
import { choose, state } from "state.js";
import { bestFirst, counted, number, ranked, rounded } from "values.js";

const MOST_PANES = 11;
const MOST_THUMBNAILS = 60;
const SIDES = { left: ["hazy", "clear", "output"], right: ["output", "error", "transmission"] };

export function pictures({ board, metric, chosen, filter }) {
  const rows = chosen.filter((row) => row.kind === "train" || row.kind === "evaluate");
  if (!rows.length || !(board.samples.size || board.leftOut)) return nothing;

  const [leader] = ranked(rows, metric);
  const score = (row, index) => number(row.perImage[metric.name][index]);
  const badness = (index) => -metric.direction * score(leader, index);
  const worstFirst = bestFirst([...board.images.keys()], (i) =>
    isNaN(badness(i)) ? Infinity : badness(i),
  );
  const samplesOf = (index) => board.samples.get(board.images[index]) ?? [];
  const pictured = worstFirst.filter((index) => samplesOf(index).length);
  const asked = board.images.indexOf(state.image);
  const index = asked < 0 ? (pictured[0] ?? worstFirst[0]) : asked;
  const image = board.images[index];

  /** Any run's will do for an input, which is the same for all. */
  const input = (at, kind) =>
    samplesOf(at)
      .values()
      .map((sample) => pictureOf(board, board.images[at], sample, kind))
      .find(Boolean);
  const thumbnail = (at) => html`
    <button title=${board.images[at]} aria-pressed=${at === index}
      @click=${() => choose({ image: board.images[at] })}>
      <img alt="" loading="lazy"
        src=${input(at, "hazy") ?? pictureOf(board, board.images[at], samplesOf(at)[0], "output") ?? nothing}>
      <span class="image">${board.images[at]}</span>
      <small>#${worstFirst.indexOf(at) + 1} · ${rounded(metric, score(leader, at))}</small>
    </button>`;

  const [left, right] = Object.entries(SIDES).map(([side, kinds]) =>
    kinds.includes(state[side]) ? state[side] : kinds[0],
  );
  const inputs = { hazy: input(index, "hazy"), clear: input(index, "clear") };
  const pane = (row) => {
    const runs = row.runs.filter((run) => filter.keepsRun(row.label, run));
    const sampleOf = (run) => samplesOf(index).find((sample) => sample.run === run.id);
    const run = runs.find(sampleOf) ?? row.runs.find(sampleOf);
    const sample = run && sampleOf(run);
    const layer = (kind) => [kind, inputs[kind] ?? pictureOf(board, image, sample, kind)];
    const shown = sample ? number(sample.scores[board.metrics.indexOf(metric)]) : score(row, index);
    return html`
      <figure>
        ${frame(row.label, layer(right), layer(left))}
        <figcaption title=${run?.folder ?? nothing}>
          <span>${named(row)} <small>${run && row.runs.length > 1 ? `seed ${run.seed}` : ""}</small></span>
          <b>${metric.title} ${rounded(metric, shown)}</b>
        </figcaption>
      </figure>`;
  };
  const reference = html`
    <figure>${frame("Reference", ["clear", inputs.clear])}<figcaption>Reference</figcaption></figure>`;

  const [thumbnails, moreImages] = firstOf(pictured, MOST_THUMBNAILS, "images", "images");
  const [listed, moreRows] = firstOf(rows, MOST_PANES, "pictures");
  const side = (name, label, kind) =>
    menu(
      name,
      label,
      SIDES[name].map((k) => [k, LAYERS[k]]),
      kind,
      (k) => choose({ [name]: k }),
    );
  const body = html`
    <p class="muted">The worst images of <b>${leader.label}</b> by ${metric.title} come first.</p>
    <div id="images" role="group" aria-label="Test images">${thumbnails.map(thumbnail)}${moreImages}</div>
    <div class="controls">
      ${side("left", "Left", left)} ${side("right", "Right", right)} ${sliders()} ${colourKey(right)}
    </div>
    <h3 id="image">${image} <small>#${worstFirst.indexOf(index) + 1} of ${worstFirst.length}, from the worst</small></h3>
    ${viewport(board.shapes[index], [inputs.clear ? reference : nothing, listed.map(pane)])}
    ${moreRows} ${explanation(board, pictured.length)}`;
  return section("pictures", "Pictures", body);
}

const explanation = (board, pictured) =>
  note(
    "Drag to wipe, and double-click to zoom. When zoomed, drag or tap to pan.",
    "With a pane in focus, + and − zoom, and the arrow keys wipe or pan.",
    pictured < board.images.length &&
      `${pictured} of the ${board.images.length} images have pictures here.`,
    served && pictured < board.images.length && "Evaluate with save_images=true to keep them all.",
    !served && `Pictures are reduced to ${data.pictureSide} pixels, and show one seed of each row.`,
    board.leftOut &&
      `To keep this file small, ${counted(board.leftOut, "saved result")} on this set ` +
        `${board.leftOut > 1 ? "were" : "was"} left out, from the easier images and the lower rows.`,
    !served && "dehazelab compare --serve shows every saved picture at its full size.",
    "Scores come from the original images.",
  );
