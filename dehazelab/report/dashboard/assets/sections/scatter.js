// Each image's score under two rows, which shows where one wins and where it loses.

import { html, nothing } from "lit-html";
import { charts, strokes } from "charts.js";
import { GREY } from "data.js";
import { menu, named, note, section } from "parts.js";
import { margins } from "significance.js";
import { choose, scrollTo, state } from "state.js";
import { bestFirst, counted, number, rounded, unique } from "values.js";

const MOST_LISTED = 5;
const MOST_OFFERED = 30;

function open(image) {
  choose({ image });
  scrollTo("pictures");
}

export function scatter({ board, metric, rows, pair }) {
  if (pair.length < 2) return nothing;
  const [first, second] = pair;
  const score = (row, index) => number(row.perImage[metric.name][index]);
  const points = margins(metric, first, second)
    .map((margin, index) => {
      const [image, y, x] = [board.images[index], score(first, index), score(second, index)];
      const tip = [
        image,
        ...pair.map((row) => `${row.label}: ${rounded(metric, score(row, index))}`),
      ];
      return { image, x, y, margin, tip, colour: margin ? pair[margin > 0 ? 0 : 1].colour : GREY };
    })
    .filter(({ margin }) => Number.isFinite(margin));
  if (!points.length) return nothing;

  const scores = points.flatMap(({ x, y }) => [x, y]).sort((a, b) => a - b);
  const diagonal = [scores[0], scores.at(-1)].map((value) => ({ x: value, y: value }));
  const pictured = ({ image }) => board.samples.has(image);
  const spec = {
    title: `${metric.title} of each image`,
    subtitle: board.title,
    x: { title: second.label },
    y: { title: first.label },
    datasets: [
      {
        data: points,
        pointBorderColor: points.map(({ colour }) => colour),
        pointBackgroundColor: points.map((point) =>
          pictured(point) ? point.colour : "transparent",
        ),
        pointRadius: points.map(({ image }) => (image === state.image ? 8 : 4.5)),
        pointHoverRadius: 8,
        pointBorderWidth: 1.5,
      },
      strokes([diagonal], GREY, { borderDash: [4, 4] }),
    ],
    legend: pair.map(({ label, colour }) => ({ label: `${label} is better`, colour })),
    onPick: ({ image }) => open(image),
  };

  const wins = (row, sign) => {
    const won = bestFirst(
      points.filter(({ margin }) => sign * margin > 0),
      (p) => sign * p.margin,
    );
    const item = ({ image, margin }) => html`
      <li>
        <button @click=${() => open(image)}>${image}</button>
        <span>by ${rounded(metric, Math.abs(margin))}</span>
      </li>`;
    return html`
      <div class="card wins">
        <h3>${named(row)} is better on ${counted(won.length, "image")}</h3>
        <ol>${won.slice(0, MOST_LISTED).map(item)}</ol>
      </div>`;
  };
  const choice = (place, id, label) => {
    const offered = unique([...rows.slice(0, MOST_OFFERED), pair[place]]).filter(
      (row) => row.kind !== "quoted" && row !== pair[1 - place],
    );
    const tick = (chosen) => choose({ tick: pair.map((row) => row.label).with(place, chosen) });
    return menu(
      id,
      label,
      offered.map((row) => [row.label, row.label]),
      pair[place].label,
      tick,
    );
  };
  const body = html`
    <div class="controls">${choice(0, "first", "Row")} ${choice(1, "second", "against")}</div>
    <div class="beside">${charts([spec])}<div>${wins(first, 1)} ${wins(second, -1)}</div></div>
    ${note(
      "Each point is an image, in the colour of the row that does better on it. Click one to open it.",
      !points.every(pictured) && "Hollow points have no pictures here.",
    )}`;
  return section("scatter", "Where each wins and loses", body);
}
