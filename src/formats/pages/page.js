// What the script of every page starts with.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);

// An attribute named on... is a listener. Children that are strings become text, never markup.
function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat());
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  furnish(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Fills a <dl class="facts"> from pairs of a name and a value.
function listFacts(list, pairs) {
  list.append(...pairs.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

async function loadImage(uri) {
  const image = html("img", { src: uri });
  await image.decode();
  return image;
}

// The RGBA bytes of a picture in the data, as an ImageData.
async function loadPixels(uri) {
  const image = await loadImage(uri);
  const canvas = html("canvas", { width: image.width, height: image.height });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.drawImage(image, 0, 0);
  return pen.getImageData(0, 0, image.width, image.height);
}
