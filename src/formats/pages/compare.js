// Draws the report of a comparison. Pictures arrive as grey masks, and are coloured here through
// the palettes that the contact sheet uses too.

const measured = data.techniques.filter((technique) => !technique.refusal);
for (const technique of measured) {
  technique.time = technique.prepare + technique.query;
  technique.family = technique.spec.split(":")[0];
  technique.marks = []; // the elements that show whether it is chosen
}

const milliseconds = (time) => `${time.toFixed(time < 1 ? 2 : time < 100 ? 1 : 0)} ms`;
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
const percent = (share) => `${(100 * share).toFixed(3)}%`;
const decimal = (value) => (value > 0 && value < 5e-6 ? value.toExponential(0) : value.toFixed(5));
const dot = (family) => html("span", { class: `dot ${family}` });
const least = (list, key) => list.reduce((a, b) => ((b[key] - a[key] || b.time - a.time) < 0 ? b : a));

const columns = [
  ["spec", "Technique"],
  ["prepare", "Prepare", milliseconds,
    "The median time to create and focus the shadows of all lights. Maps are drawn here."],
  ["query", "Query", milliseconds, "The median time to find V, the share of light seen, at every pixel."],
  ["time", "Total", milliseconds, "The two together: a frame in which the lights have moved."],
  ["memory", "Memory", megabytes, "The most that a run holds at once, beyond the scene and the view."],
  ["error", "Mean error", decimal, "The mean of |V − truth| over all pixels."],
  ["lit", "Falsely lit", percent,
    `The share of all pixels that are too bright by more than ${data.falseBeyond}: leaks and detached shadows.`],
  ["dark", "Falsely dark", percent, "The share that are too dark by as much: acne."],
  ["penumbra", "In penumbras", decimal, "The mean error where a light that has a size is partly seen."],
  ["flicker", "Flicker", decimal,
    "The mean change in V at the same points of the scene, as the camera pans a little between runs."],
];

// ---- Words ----

function describe() {
  byId("name").textContent = data.name;
  byId("summary").textContent =
    `${data.width} × ${data.height} pixels, ${data.lights.length} ` +
    `${data.lights.length > 1 ? "lights" : "light"}, timed on ${data.device}`;
  const skipped = data.techniques.filter((technique) => technique.refusal);
  byId("refusals").hidden = !skipped.length;
  listFacts(byId("skipped"), skipped.map(({ spec, refusal }) => [html("code", {}, spec), refusal]));
  const flags = [...data.lights.map((light) => `--light ${light}`), `--camera ${data.camera}`];
  listFacts(byId("method"), [
    ["View", html("code", {}, `${flags.join(" ")} --size ${data.width}x${data.height}`)],
    ["Truth", [html("code", {}, data.truthSpec), `, found in ${milliseconds(data.truthTime)}`]],
    ...columns.slice(1).map(([, title, , meaning]) => [title, meaning]),
    ["Made by", `Gnomon ${data.version}`],
  ]);
}

function drawTiles() {
  const tile = (title, technique, figure) =>
    html("div", { class: "card" }, html("small", {}, title), html("b", {}, figure),
      html("code", {}, dot(technique.family), technique.spec));
  const [rightest, fastest] = [least(measured, "error"), least(measured, "time")];
  const close = measured.filter((technique) => technique.error <= 0.005);
  const maps = measured.filter((technique) => technique.family === "map");
  const tiles = byId("tiles");
  tiles.append(tile("Least error", rightest, decimal(rightest.error)),
    tile("Fastest", fastest, milliseconds(fastest.time)));
  if (close.length) {
    const best = least(close, "time");
    tiles.append(tile("Fastest with an error under 0.005", best, milliseconds(best.time)));
  }
  if (maps.length) {
    const best = least(maps, "error");
    tiles.append(tile("Least error of any shadow map", best, decimal(best.error)));
  }
}

// ---- The plot ----

const plot = { width: 620, height: 490, left: 58, right: 608, top: 12, bottom: 448 };

// A logarithmic axis from `start` to `end` on the page, with ticks at 1, 2 and 5 if they have room.
function logAxis(values, start, end, slack) {
  const low = Math.log10(Math.min(...values)) - 0.12, high = Math.log10(Math.max(...values)) + slack;
  const ticks = [];
  for (let power = Math.floor(low); power <= high; power++)
    for (const digit of high - low > 3 ? [1] : [1, 2, 5]) {
      const tick = Number(`${digit}e${power}`);
      if (Math.log10(tick) >= low && Math.log10(tick) <= high) ticks.push(tick);
    }
  return { ticks, at: (value) => start + ((end - start) * (Math.log10(value) - low)) / (high - low) };
}

// Finds a label the nearest place round its point that covers no other label or point.
function placeLabel(point, taken) {
  const width = 6.1 * point.technique.spec.length, height = 12;
  const overlaps = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  for (let rise = 0; Math.abs(rise) < plot.height; rise = rise > 0 ? -rise : 4 - rise)
    for (const x of [point.x + 10, point.x - 10 - width]) {
      const box = { x, y: point.y - height / 2 - rise, width, height };
      const isInside = x > plot.left && x + width < plot.width && box.y > 0 && box.y + height < plot.bottom;
      if (isInside && !taken.some((other) => overlaps(box, other))) {
        taken.push(box);
        return box;
      }
    }
  return null;
}

function drawPoint(point, label) {
  const { technique, x, y } = point;
  const group = svg("g",
    { class: `point ${technique.family} ${technique.front ? "on-front" : ""}`, onclick: () => choose(technique) },
    svg("title", {}, `${technique.spec}: ${milliseconds(technique.time)}, error ${decimal(technique.error)}`));
  if (label) {
    const middle = label.y + label.height / 2, near = label.x > x ? label.x - 2 : label.x + label.width + 2;
    if (Math.abs(middle - y) > 6) group.append(svg("line", { x1: x, y1: y, x2: near, y2: middle }));
    group.append(svg("text", { x: label.x, y: middle + 3.5 }, technique.spec));
  }
  group.append(svg("circle", { cx: x, cy: y, r: technique.front ? 6.5 : 5 }));
  technique.marks.push(group);
  return group;
}

function drawPlot() {
  // No error at all has no logarithm, so it gets a line of its own below the axis.
  const errors = measured.map((technique) => technique.error).filter((error) => error > 0);
  const hasExact = errors.length < measured.length, exactY = plot.bottom - 16;
  const timeOf = (technique) => Math.max(technique.time, 1e-3);
  const across = logAxis(measured.map(timeOf), plot.left, plot.right, 0.3);
  const up = logAxis(errors.length ? errors : [0.001, 0.1], plot.bottom - (hasExact ? 40 : 0), plot.top, 0.15);
  const points = measured.map((technique) =>
    ({ technique, x: across.at(timeOf(technique)), y: technique.error > 0 ? up.at(technique.error) : exactY }));

  const front = points.filter((point) => point.technique.front).sort((a, b) => a.x - b.x);
  const stairs = `M${front[0].x} ${plot.top}${front.map(({ x, y }) => `H${x}V${y}`).join("")}H${plot.right}`;
  const level = (y, text) => [
    svg("line", { class: "rule", x1: plot.left, x2: plot.right, y1: y, y2: y }),
    svg("text", { x: plot.left - 6, y: y + 4, "text-anchor": "end" }, text)];
  const taken = points.map(({ x, y }) => ({ x: x - 7, y: y - 7, width: 14, height: 14 }));
  byId("plot").append(svg("svg", { viewBox: `0 0 ${plot.width} ${plot.height}`, role: "img" },
    svg("path", { class: "beaten", d: `${stairs}V${plot.top}Z` }),
    across.ticks.flatMap((tick) => [
      svg("line", { class: "rule", x1: across.at(tick), x2: across.at(tick), y1: plot.top, y2: plot.bottom }),
      svg("text", { x: across.at(tick), y: plot.bottom + 15, "text-anchor": "middle" }, `${tick}`)]),
    up.ticks.flatMap((tick) => level(up.at(tick), tick < 1e-4 ? tick.toExponential(0) : `${tick}`)),
    hasExact ? level(exactY, "none") : [],
    svg("text", { x: (plot.left + plot.right) / 2, y: plot.height - 6, "text-anchor": "middle" },
      "milliseconds to prepare and query"),
    svg("text", { transform: `translate(9 ${plot.bottom / 2}) rotate(-90)`, "text-anchor": "middle" },
      "mean error"),
    svg("path", { class: "front", d: stairs }),
    points.map((point) => drawPoint(point, placeLabel(point, taken)))));

  const families = new Set(measured.map((technique) => technique.family));
  byId("families").append(...[...families].map((family) => html("span", {}, dot(family), family)));
}

// ---- The table ----

function sortBy(key, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const sorted = [...measured].sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])));
  byId("figures").tBodies[0].append(...sorted.map((technique) => technique.row));
}

function drawTable() {
  const table = byId("figures");
  for (const [key, title, , meaning = ""] of columns) {
    const heading = html("th", { scope: "col", title: meaning, onclick: () => sortBy(key, heading) },
      html("button", {}, title));
    table.tHead.rows[0].append(heading);
  }
  for (const technique of measured) {
    const cell = ([key, , format]) => technique[key] === null
      ? html("td", {}, "–")
      : html("td", { class: technique[key] === least(measured, key)[key] ? "best" : "" }, format(technique[key]));
    technique.row = html("tr", { onclick: () => choose(technique, true) },
      html("td", {}, dot(technique.family), html("code", {}, technique.spec),
        technique.front ? html("span", { class: "badge" }, "Pareto") : []),
      columns.slice(1).map(cell));
    technique.marks.push(technique.row);
    table.tBodies[0].append(technique.row);
  }
}

// ---- Pictures ----

const whole = [0, 0, data.width, data.height];
const shown = { technique: null, mode: "Shaded" };
let palettes, relief, truth;

async function loadGrey(uri) {
  const rgba = (await loadPixels(uri)).data, grey = new Uint8Array(rgba.length / 4);
  for (let i = 0; i < grey.length; i++) grey[i] = rgba[4 * i];
  return grey;
}

// Each gives the colour of a mask's pixel, as the four bytes of an ImageData.
const modes = {
  Shaded: (mask, i) => palettes[256 * relief[i] + mask[i]],
  Mask: (mask, i) => 0xff000000 | (0x010101 * mask[i]),
  Errors: (mask, i) => palettes[256 * (256 + relief[i]) + 128 + (((mask[i] - truth[i]) / 2) | 0)],
};

function paint(canvas, mask, mode, [left, top, width, height]) {
  const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer);
  const colourAt = modes[mode];
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++)
      pixels[y * width + x] = colourAt(mask, (top + y) * data.width + left + x);
  Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function shrink(canvas, widest) {
  const width = Math.min(widest, canvas.width);
  const small = html("canvas", { width, height: Math.ceil((canvas.height * width) / canvas.width) });
  const pen = Object.assign(small.getContext("2d"), { imageSmoothingQuality: "high" });
  pen.drawImage(canvas, 0, 0, small.width, small.height);
  return small;
}

function markWorst(marker, technique) {
  const [left, top, width, height] = technique.worst.map((pixels, i) => `${(100 * pixels) / whole[2 + (i % 2)]}%`);
  Object.assign(marker.style, { left, top, width, height });
  marker.hidden = technique.error === 0;
  return marker;
}

function cropsOf(technique, mode) {
  const figure = (caption, mask, how) =>
    html("figure", {}, paint(html("canvas"), mask, how, technique.worst), html("figcaption", {}, caption));
  return [
    figure(technique.error > 0 ? "where it is worst" : "it has no error", technique.grey, mode),
    figure("the truth there", truth, mode),
    figure("the difference", technique.grey, "Errors")];
}

function drawWipe() {
  const { technique, mode } = shown, plain = mode === "Errors" ? "Shaded" : mode;
  paint(byId("before"), technique.grey, mode, whole);
  paint(byId("behind"), truth, plain, whole);
  byId("label").textContent = technique.spec;
  markWorst(byId("marker"), technique);
  byId("crops").replaceChildren(...cropsOf(technique, plain));
  for (const button of byId("modes").querySelectorAll(".mode"))
    button.setAttribute("aria-pressed", button.textContent === mode);
}

function choose(technique, scrolls = false) {
  for (const each of measured)
    for (const mark of each.marks) mark.classList.toggle("chosen", each === technique);
  shown.technique = technique;
  byId("choice").selectedIndex = measured.indexOf(technique);
  if (technique.grey) drawWipe();
  if (scrolls) byId("viewer").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

function connectViewer() {
  const [wipe, split, choice] = ["wipe", "split", "choice"].map(byId);
  wipe.style.setProperty("--aspect", data.width / data.height);
  split.addEventListener("input", () => wipe.style.setProperty("--split", `${split.value}%`));
  choice.append(...measured.map((technique) => html("option", {}, technique.spec)));
  choice.addEventListener("change", () => choose(measured[choice.selectedIndex]));
  const setMode = (mode) => {
    shown.mode = mode;
    choose(shown.technique);
  };
  const enlarge = ({ target }) => target.setAttribute("aria-pressed", byId("viewer").classList.toggle("large"));
  byId("modes").append(
    ...Object.keys(modes).map((mode) => html("button", { class: "mode", onclick: () => setMode(mode) }, mode)),
    html("button", { "aria-pressed": false, onclick: enlarge }, "Enlarge"));
}

function drawColourKey() {
  const swatch = (column, meaning) => {
    const [red, green, blue] = new Uint8Array(palettes.buffer, 4 * (256 * 511 + column), 3);
    return html("span", {}, html("span", { class: "dot", style: `background: rgb(${red} ${green} ${blue})` }), meaning);
  };
  byId("colours").append(
    swatch(255, "too bright: leaks, and shadows that have come off"),
    swatch(0, "too dark: acne, and shadows that have spread"),
    html("span", {}, "The box marks the part that is magnified."));
}

function drawCard(technique, scratch) {
  return html("article", { onclick: () => choose(technique, true) },
    html("h3", {}, html("code", {}, dot(technique.family), technique.spec),
      html("span", { class: "note" }, decimal(technique.error))),
    html("div", { class: "framed" }, shrink(paint(scratch, technique.grey, "Errors", whole), 840),
      markWorst(html("div", { class: "marker" }), technique)),
    html("div", { class: "crops" }, cropsOf(technique, "Shaded")));
}

async function drawPictures() {
  palettes = new Uint32Array((await loadPixels(data.palettes)).data.buffer);
  [relief, truth] = await Promise.all([loadGrey(data.relief), loadGrey(data.truth)]);
  drawColourKey();
  const scratch = html("canvas");
  for (const technique of measured) {
    technique.grey = await loadGrey(technique.mask);
    if (technique === shown.technique) drawWipe();
    byId("gallery").append(drawCard(technique, scratch));
  }
}

describe();
byId("measured").hidden = !measured.length;
if (measured.length) {
  drawTiles();
  drawPlot();
  drawTable();
  connectViewer();
  choose(measured.find((technique) => technique.family !== "ray") ?? measured[0]);
  drawPictures();
}
