// Training curves: a line for each run, in its row's colour and its seed's dashes.

import { html, nothing } from "lit-html";
import { charts, legend, logAxis } from "charts.js";
import { data } from "data.js";
import { firstOf, note, section } from "parts.js";
import { choose, state, toggled } from "state.js";
import { number, unique } from "values.js";

const MAIN = ["val/psnr", "val/ssim", "val/loss", "train/loss", "lr", "val/transmission_spread"];
const DASHES = [[], [7, 4], [12, 3, 2, 3], [3, 5], [16, 5]];
const UNFINISHED = [1.5, 2.5];
const MOST_LINES = 24;

export function curves({ chosen, ticked, filter }) {
  const scored = chosen.flatMap(({ label, colour, runs }) =>
    runs
      .map((run, index) => ({
        ...{ run, colour, dash: DASHES[index % DASHES.length] },
        label: runs.length > 1 ? `${label}, seed ${run.seed}` : label,
      }))
      .filter(({ run }) => filter.keepsRun(label, run)),
  );
  const unscored = (ticked.length ? [] : data.unscored)
    .filter((run) => filter.keepsRun(run.name, run))
    .map((run) => ({
      run,
      colour: run.colour,
      dash: UNFINISHED,
      label: `${run.name} (${run.status})`,
    }));
  const isRunning = ({ run }) => run.status === "running";
  const all = [...unscored.filter(isRunning), ...scored, ...unscored.filter((l) => !isRunning(l))];
  const [lines, more] = firstOf(
    all.filter(({ run }) => run.steps.length),
    MOST_LINES,
    "curves",
    "runs",
  );
  if (!lines.length) return nothing;

  const logged = unique(lines.flatMap(({ run }) => Object.keys(run.series)));
  const main = MAIN.filter((name) => logged.includes(name));
  const everything = state.more.includes("figures");
  const figures = everything || !main.length ? unique([...main, ...logged]) : main;
  const sources = unique(lines.map(({ run }) => run.data));
  const body = html`
    ${legend(lines)} ${charts(figures.map((figure) => chart(figure, lines)))} ${more}
    ${note(
      "Drag across a chart to zoom in, and double-click to zoom out.",
      lines.some(({ run }) => run.stages.length > 1) &&
        "Diamonds mark where a stage begins. The names are those of the first run that has several.",
      figures.includes("val/transmission_spread") &&
        "A transmission_spread near zero means that the model sees the same haze all over an image.",
      sources.length > 1 &&
        `Each run is validated on its own data (${sources.join(", ")}), so heights compare only within one.`,
    )}`;
  const tools = html`
    <label>
      <input id="all-figures" type="checkbox" autocomplete="off" .checked=${everything}
        @change=${() => choose({ more: toggled(state.more, "figures") })}>
      All logged figures
    </label>`;
  return section("curves", "Curves", body, main.length < logged.length ? tools : nothing);
}

function chart(figure, everyLine) {
  const lines = everyLine.filter(({ run }) => Object.hasOwn(run.series, figure));
  const datasets = lines.map(({ run, label, colour, dash }) => {
    const points = run.steps
      .map((x, index) => ({ x, y: number(run.series[figure][index]) }))
      .filter(({ y }) => Number.isFinite(y))
      .map(({ x, y }) => ({ x, y, tip: [label, `step ${x}: ${y}`] }));
    const starts = run.stages.slice(1).map(({ start }) => points.findIndex(({ x }) => x >= start));
    const isMarked = (index) => points.length === 1 || starts.includes(index);
    return {
      ...{ label, data: points, showLine: true, pointStyle: "rectRot", backgroundColor: colour },
      ...{ borderColor: colour, borderDash: dash, borderWidth: 1.8 },
      pointRadius: points.some((_, i) => isMarked(i))
        ? points.map((_, i) => (isMarked(i) ? 4 : 0))
        : 0,
    };
  });
  const values = datasets.flatMap((line) => line.data.map(({ y }) => y));
  return {
    ...{ title: figure, datasets, x: { title: "step" } },
    y: { title: figure, ...(figure.includes("loss") && logAxis(values)) },
    legend: lines.map(({ label, colour, dash }) => ({ label, colour, dash })),
    stages: lines.find(({ run }) => run.stages.length > 1)?.run.stages,
  };
}
