// Charts, by Chart.js. A section describes each as a spec:
//   { title, subtitle, x, y, datasets, legend: [{ label, colour, dash }], stages, onPick }
// where an axis is { title, log, ticks: [[value, text]], min, max }, and a point may have a `tip`.

import { html, nothing, svg } from "lit-html";
import { save, swatch } from "parts.js";
import { counted } from "values.js";

const LOG_SPAN = 8; // an axis whose values span this factor is logarithmic
const MOST_IN_LEGEND = 24;
const PAPER = { ink: "#17202b", muted: "#3d4754", grid: "#e6e9ee", card: "#ffffff" };
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

export const charts = (specs) => html`<div class="charts">${specs.map(card)}</div>`;

export function legend(entries) {
  const mark = ({ colour, dash }) =>
    dash
      ? html`<svg width="26" height="8">${svg`<path d="M0 4h26" stroke=${colour} stroke-width="2"
          stroke-dasharray=${dash.join(" ") || nothing} />`}</svg>`
      : swatch(colour);
  const item = (entry) => html`<span>${mark(entry)}${entry.label}</span>`;
  return html`<div class="legend">${shortened(entries).map(item)}</div>`;
}

/** A logarithmic axis with round ticks if the values are positive and far apart, else nothing. */
export function logAxis(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (!(low > 0 && high >= LOG_SPAN * low && high < Infinity)) return undefined;
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const multiples = last - first > 3 ? [1] : last - first > 2 ? [1, 3] : [1, 2, 5];
  const exponents = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const ticks = exponents.flatMap((power) => multiples.map((m) => Number(`${m}e${power}`)));
  const text = (tick) =>
    tick < 0.001 ? tick.toExponential() : tick < 1 ? String(tick) : compact(tick);
  return { log: true, min: low / 1.3, max: high * 1.3, ticks: ticks.map((t) => [t, text(t)]) };
}

/** One dataset of separate thin lines, each a list of points. */
export const strokes = (lines, colour, more = {}) => ({
  data: lines.flatMap((points) => [...points, { x: null, y: null }]),
  ...{ showLine: true, borderColor: colour, borderWidth: 1.2, pointRadius: 0, order: 1 },
  ...more,
});

const card = (spec) => html`
  <figure class="card chart">
    <figcaption>
      <h3>${spec.title} <small>${spec.subtitle}</small></h3>
      <button aria-label="Save the chart ${spec.title}" @click=${() => saveChart(spec)}>Save</button>
    </figcaption>
    <dehaze-chart role="img" aria-label=${spec.title} .spec=${spec}></dehaze-chart>
  </figure>`;

const shortened = (entries) =>
  entries.length <= MOST_IN_LEGEND
    ? entries
    : entries.slice(0, MOST_IN_LEGEND - 1).concat({
        label: `and ${counted(entries.length - MOST_IN_LEGEND + 1, "other")}`,
        colour: "transparent",
      });

// Charts are drawn one at a time, the nearest first, so that a click is answered at once.
const waiting = new Set();

export function drawWaitingCharts() {
  document.body.ariaBusy = waiting.size > 0;
  clearTimeout(drawWaitingCharts.timer);
  const drawNearest = () => {
    const distance = (chart) => Math.abs(chart.getBoundingClientRect().top - innerHeight / 2);
    const [nearest] = [...waiting].sort((a, b) => distance(a) - distance(b));
    waiting.delete(nearest);
    nearest?.draw();
    drawWaitingCharts();
  };
  if (waiting.size) drawWaitingCharts.timer = setTimeout(drawNearest, 20);
}

class ChartElement extends HTMLElement {
  #spec;
  #drawn;

  set spec(spec) {
    this.#spec = spec;
    waiting.add(this);
  }

  draw() {
    const style = getComputedStyle(this);
    const theme = Object.fromEntries(
      Object.keys(PAPER).map((name) => [name, style.getPropertyValue(`--${name}`)]),
    );
    // A chart that would look the same keeps its zoom.
    const looks = JSON.stringify([this.#spec, theme]);
    if (looks === this.#drawn) return;
    this.#drawn = looks;
    this.chart?.destroy();
    this.replaceChildren(document.createElement("canvas"));
    this.chart = new Chart(this.firstChild, configuration(this.#spec, theme));
    this.ondblclick = () => this.chart.resetZoom();
  }

  disconnectedCallback() {
    waiting.delete(this);
    this.chart?.destroy();
    this.chart = this.#drawn = undefined;
  }
}
customElements.define("dehaze-chart", ChartElement);

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.locale = "en";
Chart.Interaction.modes.nearestTip = (chart, event) => {
  const { x, y } = Chart.helpers.getRelativePosition(event, chart);
  const away = ({ element }) => Math.hypot(element.x - x, element.y - y);
  const near = chart.data.datasets.flatMap(({ data }, datasetIndex) =>
    chart
      .getDatasetMeta(datasetIndex)
      .data.map((element, index) => ({ element, datasetIndex, index }))
      .filter((point) => data[point.index].tip && away(point) < 30),
  );
  return near.sort((a, b) => away(a) - away(b)).slice(0, 1);
};

function configuration({ x, y, datasets, stages = [], onPick }, theme) {
  const axis = ({ title, log, ticks, min, max }) => ({
    ...{ type: log ? "logarithmic" : "linear", min, max },
    title: { display: true, text: title, color: theme.muted },
    grid: { color: theme.grid },
    border: { color: theme.grid },
    ticks: {
      ...{ color: theme.muted, maxTicksLimit: ticks ? 12 : 7, includeBounds: false },
      ...(ticks && { callback: (value) => ticks.find(([tick]) => tick === value)?.[1] }),
    },
    ...(ticks && {
      afterBuildTicks(scale) {
        const inside = ticks.filter(([value]) => value >= scale.min && value <= scale.max);
        scale.ticks = inside.map(([value]) => ({ value }));
      },
    }),
  });
  const pointAt = ([hit]) => hit && datasets[hit.datasetIndex].data[hit.index];
  // On a touch screen a drag scrolls the page, and where points open images a drag is a click.
  const zooms = !onPick && !matchMedia("(pointer: coarse)").matches;
  return {
    type: "scatter",
    data: { datasets: structuredClone(datasets) },
    options: {
      ...{ animation: false, maintainAspectRatio: false, interaction: { mode: "nearestTip" } },
      layout: { padding: { top: stages.length ? 14 : 4, right: 8 } },
      scales: { x: axis(x), y: axis(y) },
      onClick: (_, hits) => hits.length && onPick?.(pointAt(hits)),
      onHover: (_, hits, { canvas }) =>
        (canvas.style.cursor = onPick && hits.length ? "pointer" : ""),
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          callbacks: { title: () => "", label: ({ raw }) => raw.tip },
        },
        zoom: { zoom: { drag: { enabled: zooms, threshold: 8 }, mode: "xy" } },
      },
    },
    plugins: [{ id: "backdrop", beforeDraw: (chart) => drawBackdrop(chart, stages, theme) }],
  };
}

/** The background, and a named line where each stage of training begins. */
function drawBackdrop({ ctx, width, height, chartArea, scales }, stages, theme) {
  ctx.save();
  ctx.fillStyle = theme.card;
  ctx.fillRect(0, 0, width, height);
  ctx.fillStyle = theme.muted;
  ctx.font = `10px ${Chart.defaults.font.family}`;
  stages.forEach(({ name, start }, index) => {
    const left = Math.max(chartArea.left, scales.x.getPixelForValue(start));
    ctx.fillText(name, left + 2, chartArea.top - 3);
    if (index) ctx.fillRect(left, chartArea.top, 0.5, chartArea.height);
  });
  ctx.restore();
}

/** As a PNG that stands alone: on white, with its title and legend. */
function saveChart(spec) {
  const entries = shortened(spec.legend);
  const config = configuration(spec, PAPER);
  const item = ({ label, colour, dash }) => ({
    ...{ text: label, fillStyle: colour, strokeStyle: colour, fontColor: PAPER.ink },
    ...{ pointStyle: dash ? "line" : "circle", lineDash: dash, lineWidth: 2 },
  });
  const lines = entries.some((entry) => entry.dash);
  Object.assign(config.options, {
    responsive: false,
    devicePixelRatio: 2,
    layout: { padding: 16 },
  });
  Object.assign(config.options.plugins, {
    title: { display: true, text: spec.title, color: PAPER.ink, font: { size: 16 } },
    subtitle: {
      display: true,
      text: spec.subtitle ?? "",
      color: PAPER.muted,
      padding: { bottom: 16 },
    },
    legend: {
      position: "bottom",
      labels: {
        ...{ usePointStyle: true, pointStyleWidth: lines ? 32 : undefined },
        generateLabels: () => entries.map(item),
      },
    },
  });
  const size = { width: 800, height: 500 + 11 * entries.length };
  const chart = new Chart(Object.assign(document.createElement("canvas"), size), config);
  save(chart.toBase64Image(), `${spec.title.replaceAll("/", " ")}.png`);
  chart.destroy();
}
