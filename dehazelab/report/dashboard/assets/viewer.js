// One test image across runs. The wipe, zoom and pan are CSS variables that all panes inherit.

const galleries = JSON.parse($("#galleries").textContent);
const jpegs = $("#jpegs").textContent.split(" ");
const LAYERS = {
  hazy: "hazy input",
  clear: "ground truth",
  output: "output",
  error: "error map",
  transmission: "transmission",
};
const SCALES = {
  error: "The error map's colours span 0 to 0.25 of full scale.",
  transmission: "The transmission map's colours span 0 to 1.",
};
const MOST_PANES = 11;
const GRIP = 24; // pixels either side of the divider that drag it while zoomed in

const clamp = (value) => Math.min(1, Math.max(0, value));
const picture = (index, alt) =>
  element("img", { src: `data:image/jpeg;base64,${jpegs[index]}`, alt, draggable: false });

let chosenScene;
let focus = { x: 0.5, y: 0.5 }; // the point of the image that zooming keeps still

function moveViewer() {
  $("#panes").style.cssText =
    `--wipe: ${$("#wipe").value}%; --zoom: ${$("#zoom").value};` +
    `--focus: ${100 * focus.x}% ${100 * focus.y}%`;
  $("#panes").classList.toggle("zoomed", $("#zoom").valueAsNumber > 1);
}

function makeMovable(frame) {
  const locate = (event) => {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return { x: (event.clientX - left) / width, y: (event.clientY - top) / height };
  };
  frame.ondblclick = (event) => {
    focus = locate(event);
    $("#zoom").value = $("#zoom").valueAsNumber > 1 ? 1 : 3;
    moveViewer();
  };
  frame.onpointerdown = (down) => {
    const [start, origin, hidden] = [locate(down), focus, $("#zoom").valueAsNumber - 1];
    const gripped = Math.abs(start.x - $("#wipe").value / 100) * frame.clientWidth < GRIP;
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (move) => {
      const now = locate(move);
      const panned = (axis) => clamp(origin[axis] - (now[axis] - start[axis]) / hidden);
      if (gripped || !hidden) $("#wipe").value = 100 * now.x;
      else focus = { x: panned("x"), y: panned("y") };
      moveViewer();
    };
  };
  frame.onlostpointercapture = () => (frame.onpointermove = null);
}

function pane(pictures, kinds, ...caption) {
  const layers = kinds.map((kind, index) =>
    element(
      "div",
      { className: index ? "layer before" : "layer" },
      kind in pictures
        ? picture(pictures[kind], LAYERS[kind])
        : element("p", {}, `no ${LAYERS[kind]}`),
      element("span", {}, LAYERS[kind]),
    ),
  );
  // The frame takes its shape from any of its pictures, since either layer may have none.
  const shape = picture(Object.values(pictures)[0], "");
  const frame = element("div", { className: "frame" }, shape, ...layers);
  if (kinds.length > 1) frame.append(element("i", { className: "divider" }));
  makeMovable(frame);
  return element("figure", {}, frame, element("figcaption", {}, ...caption));
}

function drawViewer(view) {
  const { board, metric, rows, colour } = view;
  const gallery = galleries[data.boards.indexOf(board)];
  $("#pictures").hidden = !gallery?.scenes.length && !gallery?.left_out;
  if ($("#pictures").hidden) return;
  if (!gallery.scenes.includes(chosenScene)) chosenScene = gallery.scenes[0];
  const { inputs = {}, outputs = {}, scores } = chosenScene ?? {};

  const thumbnails = gallery.scenes.map((scene) => {
    const index = scene.inputs.hazy ?? Object.values(Object.values(scene.outputs)[0])[0];
    const onclick = () => {
      chosenScene = scene;
      drawViewer(view);
      $("#scenes [aria-pressed=true]").focus();
    };
    const properties = { onclick, title: scene.name, ariaPressed: scene === chosenScene };
    return element("button", properties, picture(index, ""), element("span", {}, scene.name));
  });
  $("#scenes").replaceChildren(...thumbnails);

  const saved = Object.assign({}, inputs, ...Object.values(outputs));
  const menu = (kinds) => kinds.filter((kind) => kind in saved).map((kind) => [kind, LAYERS[kind]]);
  offer($("#before"), menu(["hazy", "clear", "output"]));
  offer($("#after"), menu(["output", "error", "transmission"]));
  $("#before").onchange = $("#after").onchange = () => drawViewer(view);
  const kinds = [$("#after").value, $("#before").value].filter(Boolean);

  const contenders = rows.filter((row) => !row.baseline);
  const pictured = contenders.filter((row) => Object.hasOwn(outputs, row.label));
  const panes = pictured.slice(0, MOST_PANES).map((row) => {
    const score = rounded(metric, number(scores[row.label][metric]));
    return pane(
      { ...inputs, ...outputs[row.label] },
      kinds,
      element("span", { title: row.folders[0] }, swatch(colour(row)), row.label),
      element("b", {}, `${data.metrics[metric].title} ${score}`),
    );
  });
  if ("clear" in inputs) panes.unshift(pane(inputs, ["clear"], element("span", {}, "Reference")));
  $("#panes").replaceChildren(...panes);
  moveViewer();

  $("#pictures-note").textContent = [
    SCALES[$("#after").value],
    "Pictures are reduced JPEGs from each row's first seed; scores come from the originals.",
    pictured.length < contenders.length &&
      `This image is here for ${pictured.length} of ${contenders.length} rows.`,
    pictured.length > MOST_PANES && `The best ${MOST_PANES} are shown; filter to see others.`,
    gallery.left_out &&
      `To keep the page small, ${gallery.left_out} saved results on this set were left out: ` +
        "those of lower rows and easier images. Compare fewer runs to see them.",
  ]
    .filter(Boolean)
    .join(" ");
}

$("#wipe").oninput = $("#zoom").oninput = moveViewer;
