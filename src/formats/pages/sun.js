// A sun study. Each pixel of a view is one of 256 paints, dimmed by a relief. A layer has a plane of
// paints; a time of day is one bit a pixel, which picks the sunny or the shaded paint of its cover.

const COVER = { other: 1, receiver: 2, proposed: 3 };
const LISTED_POINTS = 500;
const HISTOGRAM_BARS = 40;
const STAGES = ["Before", "After", "Loss"];

const stageCount = data.views[0].stages.length;
const layersPerMeasure = stageCount === 2 ? 3 : 1;
const map = byId("map");
const picture = html("canvas");

const state = {
  view: 0,
  measure: 0, // the first of its layers; null shows the shadows at a time
  stage: stageCount - 1,
  frame: 0,
  zoom: 1,
  centre: [0.5, 0.5],
  timer: null,
};
let paints; // of the picture as it stands

const layerIndex = () => (state.measure ?? 0) + state.stage;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const css = (color) => `#${color.toString(16).padStart(6, "0")}`;
const capitalise = (text) => text[0].toUpperCase() + text.slice(1);

async function unpack(uri) {
  const text = atob(uri.slice(uri.indexOf(",") + 1));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpackView(view) {
  view.layers = await Promise.all(view.layers.map(unpack));
  for (const stage of view.stages) for (const key in stage) stage[key] = await unpack(stage[key]);
}

// With the stage of loss, shade that the proposal adds takes a paint from the ramp of loss.
function paintFrame(view) {
  const pixels = view.width * view.height;
  const [start, bit] = [(state.frame >> 3) * pixels, state.frame & 7];
  const { cover, frames } = view.stages[Math.min(state.stage, 1)];
  const before = view.stages[0].frames;
  const painted = new Uint8Array(pixels);
  for (let i = 0; i < pixels; i++) {
    const sunny = (frames[start + i] >> bit) & 1;
    const isLost = state.stage === 2 && cover[i] === COVER.receiver &&
      ((before[start + i] >> bit) & 1) > sunny;
    painted[i] = isLost ? newShadePaint() : data.paints.frames + 2 * cover[i] + sunny;
  }
  return painted;
}

const newShadePaint = () => Math.round(0.62 * data.paints.top);

function paintPicture() {
  const view = data.views[state.view];
  const { colors } = data.layers[layerIndex()];
  const { relief } = view.stages[Math.min(state.stage, 1)];
  const { top, rampRelief } = data.paints;
  paints = state.measure === null ? paintFrame(view) : view.layers[layerIndex()];
  const image = new ImageData(view.width, view.height);
  const bytes = image.data;
  for (let i = 0; i < paints.length; i++) {
    const color = colors[paints[i]];
    const light = 1 - (1 - relief[i] / 255) * (paints[i] <= top ? rampRelief : 1);
    bytes[4 * i] = (color >> 16) * light;
    bytes[4 * i + 1] = ((color >> 8) & 255) * light;
    bytes[4 * i + 2] = (color & 255) * light;
    bytes[4 * i + 3] = 255;
  }
  Object.assign(picture, { width: view.width, height: view.height });
  picture.getContext("2d").putImageData(image, 0, 0);
}

// Where the picture lies on the map, in CSS pixels.
function placement() {
  const view = data.views[state.view];
  const metres = [view.width * view.pixelWidth, view.height * view.pixelHeight];
  const room = [map.clientWidth, map.clientHeight];
  const perMetre = state.zoom * Math.min(room[0] / metres[0], room[1] / metres[1]);
  const size = metres.map((length) => length * perMetre);
  state.centre = state.centre.map((share, axis) => {
    const half = Math.min(room[axis] / size[axis] / 2, 0.5);
    return Math.min(Math.max(share, half), 1 - half);
  });
  const corner = room.map((length, axis) => length / 2 - state.centre[axis] * size[axis]);
  return { corner, size, perMetre, perPixel: [size[0] / view.width, size[1] / view.height] };
}

function spotOf(point, { corner, perPixel }) {
  const spot = point.spots[state.view];
  return spot[0] === null ? null : spot.map((at, axis) => corner[axis] + at * perPixel[axis]);
}

function drawPoints(pen, place) {
  const { colors } = data.layers[layerIndex()];
  const radius = Math.max(1.5, Math.min(7, (200 * state.zoom) / Math.sqrt(data.points.length)));
  for (const point of data.points) {
    const spot = spotOf(point, place);
    if (!spot) continue;
    pen.beginPath();
    pen.arc(...spot, state.measure === null ? radius / 2 : radius, 0, 2 * Math.PI);
    const { paint } = point.results[layerIndex()];
    pen.fillStyle = state.measure === null ? "#1d2129" : css(colors[paint]);
    pen.fill();
    if (radius > 3) pen.stroke();
  }
}

function drawScale(perMetre) {
  const power = 10 ** Math.floor(Math.log10(140 / perMetre));
  const metres = power * [5, 2, 1].find((step) => step * power * perMetre <= 140);
  byId("scale-length").textContent =
    metres < 1000 ? `${+metres.toPrecision(1)} m` : `${metres / 1000} km`;
  byId("scale-bar").style.width = `${metres * perMetre}px`;
}

function drawMap() {
  const place = placement();
  map.width = Math.round(map.clientWidth * devicePixelRatio);
  map.height = Math.round(map.clientHeight * devicePixelRatio);
  const pen = map.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.imageSmoothingEnabled = place.perPixel[0] * devicePixelRatio < 2;
  pen.imageSmoothingQuality = "high";
  pen.drawImage(picture, ...place.corner, ...place.size);
  drawPoints(pen, place);
  drawScale(place.perMetre);
}

function drawCompass() {
  const [x, y] = data.views[state.view].north;
  const frame = data.frames[state.frame];
  const [sunX, sunY] = frame.headings[state.view];
  const transform = `rotate(${(Math.atan2(x, -y) * 180) / Math.PI})`;
  const showsSun = state.measure === null && frame.elevation > 0;
  byId("compass").replaceChildren(
    svg("circle", { r: 38, fill: "#fffe" }),
    svg("circle", { r: 18, fill: "none", stroke: "#d5d2ca" }),
    svg("path", { d: "M0-18-9 14 0 7z", fill: "#1d2129", transform }),
    svg("path", { d: "M0-18 9 14 0 7z", fill: "#676d79", transform }),
    svg("text", { x: 27 * x, y: 27 * y + 4 }, "N"),
    svg("circle", { cx: 27 * sunX, cy: 27 * sunY, r: showsSun ? 6 : 0, fill: "#f5a623" }));
}

const swatch = (color, name) =>
  html("span", {}, furnishStyle(html("i", { class: "swatch" }), { background: css(color) }), name);

function furnishStyle(node, style) {
  Object.assign(node.style, style);
  return node;
}

// How the values in the picture, or those of the points, are spread along the ramp.
function histogram(layer) {
  const { top } = data.paints;
  const counts = Array(HISTOGRAM_BARS).fill(0);
  const shown = data.pointCount ? data.points.map((p) => p.results[layerIndex()].paint) : paints;
  for (const paint of shown)
    if (paint <= top && (paint > 0 || layer.stage < 2))
      counts[Math.floor((paint * HISTOGRAM_BARS) / (top + 1))]++;
  const most = Math.max(...counts, 1);
  return html("div", { class: "histogram" }, counts.map((count, bar) => furnishStyle(html("i"), {
    height: `${(100 * count) / most}%`,
    background: css(layer.colors[Math.round(((bar + 0.5) * top) / HISTOGRAM_BARS)]),
  })));
}

function ramp(layer) {
  const stops = layer.colors.slice(0, data.paints.top + 1).filter((_, paint) => paint % 10 === 0);
  const { ticks, rule } = data.views[state.view].legends[layerIndex()];
  const marks = ticks.map(([share, label]) =>
    furnishStyle(html("span", {}, label), { left: percent(share) }));
  if (layer.passing !== null && rule <= 1)
    marks.push(furnishStyle(html("b"), { left: percent(rule) }));
  return furnishStyle(html("div", { class: "ramp" }, marks),
    { background: `linear-gradient(to right, ${stops.map(css)})` });
}

function drawLegend() {
  const layer = data.layers[layerIndex()];
  const { colors } = layer;
  const { covers, frames } = data.paints;
  const isTime = state.measure === null;
  const swatches = isTime ? [swatch(colors[frames + 2 * COVER.receiver + 1], "Sun"),
    swatch(colors[frames + 2 * COVER.receiver], "Shade")] : [html("span", {}, capitalise(layer.unit))];
  if (isTime && state.stage === 2) swatches.push(swatch(colors[newShadePaint()], "New shade"));
  if (state.stage > 0) swatches.push(swatch(colors[covers + COVER.proposed], "Proposal"));
  byId("legend").replaceChildren(...(isTime ? [] : [histogram(layer), ramp(layer)]),
    html("div", { class: "swatches" }, swatches));
}

const framesOfDay = (day) => data.frames.flatMap((frame, i) => (frame.day === day ? [i] : []));

function drawClock() {
  const frame = data.frames[state.frame];
  const frames = framesOfDay(frame.day);
  Object.assign(byId("slider"), { max: frames.length - 1, value: state.frame - frames[0] });
  byId("slider").setAttribute("aria-valuetext", frame.time);
  byId("day").value = frame.day;
  byId("time").textContent = frame.time;
  byId("sun").textContent = `${frame.date} \u00b7 ` + (frame.elevation <= 0 ? "the sun is down"
    : `sun ${frame.elevation.toFixed(0)}\u00b0 high, azimuth ${frame.azimuth.toFixed(0)}\u00b0`);
}

// Each choice is a name and the value that it gives to `key` in the state.
function offer(id, key, choices) {
  const buttons = choices.map(([name, value]) => html("button", {
    onclick: () => {
      if (key === "measure") play(false);
      show(key === "view" ? { view: value, zoom: 1 } : { [key]: value });
    },
  }, name));
  byId(id).append(...buttons);
  byId(id).hidden = choices.length < 2;
  return () => buttons.forEach((button, i) =>
    button.setAttribute("aria-pressed", choices[i][1] === state[key]));
}

const measures = data.layers.flatMap((layer, i) => (i % layersPerMeasure ? [] : [[layer.title, i]]));
const markers = [
  offer("subjects", "measure", [...measures, ["Shadows", null]]),
  offer("stages", "stage", STAGES.slice(0, layersPerMeasure).map((name, i) => [name, i])),
  offer("views", "view", data.views.map((view, i) => [view.name, i])),
];

function show(changes) {
  Object.assign(state, changes);
  for (const mark of markers) mark();
  paintPicture();
  drawMap();
  drawCompass();
  drawLegend();
  drawClock();
}

function play(isOn) {
  clearInterval(state.timer);
  const advance = () => show({ measure: null, frame: (state.frame + 1) % data.frames.length });
  state.timer = isOn ? setInterval(advance, 120) : null;
  byId("play").textContent = isOn ? "Pause" : "Play";
  byId("play").setAttribute("aria-pressed", isOn);
}

const nameOf = (point, i) => point.labels[0] || `Point ${i + 1}`;

function readingAt(x, y) {
  const place = placement();
  const near = data.points.findIndex((point) => {
    const spot = spotOf(point, place);
    return spot && Math.hypot(spot[0] - x, spot[1] - y) < 9;
  });
  if (near >= 0)
    return `${nameOf(data.points[near], near)}: ${data.points[near].results[layerIndex()].text}`;

  const view = data.views[state.view];
  const [column, row] = [x, y].map((at, axis) =>
    Math.floor((at - place.corner[axis]) / place.perPixel[axis]));
  if (column < 0 || row < 0 || column >= view.width || row >= view.height) return "";
  const first = state.measure ?? 0;
  const lines = STAGES.slice(0, layersPerMeasure).flatMap((name, stage) => {
    const paint = view.layers[first + stage][row * view.width + column];
    const reading = view.legends[first + stage].readings[paint];
    return reading ? [`${stageCount === 2 ? name : data.layers[first].title}: \u2248 ${reading}`] : [];
  });
  return lines.join("\n");
}

function hover(event) {
  if (event.buttons === 1) {
    const { size } = placement();
    state.centre[0] -= event.movementX / size[0];
    state.centre[1] -= event.movementY / size[1];
    drawMap();
  }
  const reading = byId("reading");
  reading.textContent = readingAt(event.offsetX, event.offsetY);
  reading.hidden = !reading.textContent;
  reading.style.left = `${Math.min(event.offsetX + 14, map.clientWidth - reading.offsetWidth)}px`;
  reading.style.top = `${Math.min(event.offsetY + 14, map.clientHeight - reading.offsetHeight)}px`;
}

// The spot at `about`, in CSS pixels from the map's middle, stays where it is.
function zoom(factor, about = [0, 0]) {
  const { size } = placement();
  const zoomed = Math.min(Math.max(state.zoom * factor, 1), 32);
  state.centre = state.centre.map((share, axis) =>
    share + (about[axis] / size[axis]) * (1 - state.zoom / zoomed));
  state.zoom = zoomed;
  drawMap();
}

function listen() {
  const fromMiddle = (event) =>
    [event.offsetX - map.clientWidth / 2, event.offsetY - map.clientHeight / 2];
  furnish(map, {
    onpointermove: hover,
    onpointerleave: () => (byId("reading").hidden = true),
    ondblclick: (event) => zoom(2, fromMiddle(event)),
    onwheel: (event) => {
      if (!event.ctrlKey && state.zoom === 1) return; // the page scrolls
      event.preventDefault();
      zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, fromMiddle(event));
    },
  }, []);
  byId("zoom-in").onclick = () => zoom(1.6);
  byId("zoom-out").onclick = () => zoom(1 / 1.6);
  byId("play").onclick = () => play(state.timer === null);
  byId("slider").oninput = (event) => {
    play(false);
    show({ measure: null, frame: framesOfDay(data.frames[state.frame].day)[event.target.value] });
  };
  byId("day").onchange = (event) => show({ measure: null, frame: noonOf(+event.target.value) });
  new ResizeObserver(drawMap).observe(byId("stage"));
}

const noonOf = (day) => framesOfDay(day).reduce((best, i) =>
  (data.frames[i].elevation > data.frames[best].elevation ? i : best));

function listTiles() {
  const tiles = [];
  const arrow = (layers, read) => layers.slice(0, stageCount).map(read).join(" \u2192 ");
  const isInstant = data.daylight === null;
  for (const [title, first] of measures) {
    const layers = data.layers.slice(first, first + layersPerMeasure);
    const isMask = isInstant && layers[0].name.startsWith("visibility");
    tiles.push([isMask ? "In the sun" : `${title}, mean`, arrow(layers, (layer) => layer.mean)]);
    if (layers[0].passing !== null)
      tiles.push([`Gets at least ${+data.required.toFixed(3)} h`,
        arrow(layers, (layer) => percent(layer.passing))]);
    if (first === 0 && stageCount === 2)
      tiles.push(["Loses some", layers[2].nonzero],
        [`Greatest loss${layers[2].where}`, layers[2].max]);
  }
  if (!isInstant) tiles.push(["The sun is up for", `${data.daylight.toFixed(1)} h`]);
  if (tiles.length < 4)
    tiles.push([isInstant ? "Sun's elevation" : "Highest sun",
      data.elevation > 0 ? `${data.elevation.toFixed(1)}\u00b0` : "The sun is down"]);
  byId("tiles").append(...tiles.map(([name, value]) =>
    html("div", { class: "card" }, html("small", {}, name), html("b", {}, value))));
}

function listPoints() {
  const spells = data.points.flatMap((point) => point.intervals.flat());
  const from = Math.floor(spells.reduce((least, spell) => Math.min(least, spell[0]), Infinity));
  const to = Math.ceil(spells.reduce((most, spell) => Math.max(most, spell[1]), -Infinity));
  const day = (intervals) => html("div", { class: "day" }, intervals.map(([start, end, title]) =>
    furnishStyle(html("i", { title }),
      { left: percent((start - from) / (to - from)), width: percent((end - start) / (to - from)) })));
  const result = ({ text, passes }) => (passes === undefined ? html("td", {}, text)
    : html("td", { class: passes ? "passes" : "fails" }, `${text} ${passes ? "\u2713" : "\u2717"}`));
  const row = (point, i) => html("tr", {}, html("td", {}, nameOf(point, i)),
    point.labels.slice(1).map((label) => html("td", {}, label)), point.results.map(result),
    point.intervals.length ? html("td", { class: "spells" }, point.intervals.map(day),
      point.intervals.at(-1).map((spell) => spell[2]).join(", ") || "never") : []);

  const names = [data.labelNames[0] ?? "Point", ...data.labelNames.slice(1),
    ...data.layers.map((layer) => capitalise(layer.name.replace(/[-_]/g, " ")))];
  const sunny = html("th", { class: "spells" }, stageCount === 2 ? "Sunny, before and after" : "Sunny");
  byId("table").append(
    html("thead", {}, html("tr", {}, names.map((name) => html("th", {}, name)),
      data.points[0].intervals.length ? sunny : [])),
    html("tbody", {}, data.points.slice(0, LISTED_POINTS).map(row)));
  if (data.pointCount > LISTED_POINTS)
    byId("points-note").textContent = `Of ${data.pointCount} points, the map shows ` +
      `${data.points.length} and this table ${LISTED_POINTS}.`;
  byId("points").hidden = false;
}

async function start() {
  byId("site").textContent = data.site;
  byId("subtitle").textContent = [data.when, data.where, data.receivers].join(" \u00b7 ");
  for (const id of ["findings", "assumptions"])
    byId(id).append(...data[id].map((line) => html("li", {}, line)));
  listTiles();
  if (data.points.length) listPoints();
  const days = new Map(data.frames.map((frame) => [frame.day, frame.date]));
  byId("day").append(...[...days].map(([value, date]) => html("option", { value }, date)));
  byId("day").hidden = days.size < 2;
  byId("controls").hidden = data.frames.length < 2;

  await Promise.all(data.views.map(unpackView));
  show({ view: data.firstView, frame: noonOf(data.frames[0].day) });
  listen();
  document.body.classList.add("ready");
}

start();
