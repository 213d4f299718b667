// SPDX-License-Identifier: GPL-3.0-or-later
// Draws the audit. Text from the data only ever becomes text nodes.
const audit = JSON.parse(document.getElementById("audit").textContent);
const BANDS = BAND_EDGES.length - 1;
const [SUPPORTING, OPPOSING, BASELINE] = ["#e69f00", "#56b4e9", "#98a1b0"];
const PLOT = { x: 46, y: 8, width: 304, height: 170 };
/** Smaller weights than this never get the full colour, so that noise stays faint. */
const MIN_FULL_WEIGHT = 0.1;

function createNode(namespace, tag, attributes, children) {
  const node = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2));
  return node;
}
const html = (tag, attributes, ...children) => createNode("1999/xhtml", tag, attributes, children);
const svg = (tag, attributes, ...children) => createNode("2000/svg", tag, attributes, children);
const createNote = (text) => html("p", { class: "note" }, text);
const createLabel = (text, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, text);
const createPlot = (label, ...children) => svg("svg", { viewBox: "0 0 370 212", role: "img", "aria-label": label }, ...children);

const formatPercent = (share) => (share === null ? "–" : `${(100 * share).toFixed(1)}%`);
const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
function formatTime(seconds) {
  const tenths = Math.round(10 * seconds);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
const toX = (fraction) => PLOT.x + PLOT.width * fraction;
const toY = (fraction) => PLOT.y + PLOT.height * (1 - fraction);

/** The height of a frequency among the mel bands, from 0 to 1. */
function getBandFraction(hertz) {
  const above = BAND_EDGES.findIndex((edge) => edge > hertz);
  if (above <= 0) return above < 0 ? 1 : 0;
  return (above - (BAND_EDGES[above] - hertz) / (BAND_EDGES[above] - BAND_EDGES[above - 1])) / BANDS;
}

function drawCurves(curves, name) {
  const drawLine = (curve, attributes) =>
    svg("polyline", { points: curve.scores.map((score, i) => [toX(curves.fractions[i]), toY(score)]).join(" "), fill: "none", "stroke-width": 2, ...attributes });
  const [ranked, random] = [curves[name], curves[`random_${name}`]];
  const isDeletion = name === "deletion";
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((tick) => [
    svg("line", { x1: toX(0), x2: toX(1), y1: toY(tick), y2: toY(tick), stroke: "#2b313c" }),
    createLabel(tick.toFixed(2), toX(0) - 6, toY(tick) + 4, "end"),
    createLabel(`${100 * tick}%`, toX(tick), toY(0) + 15, "middle"),
  ]);
  const axis = createLabel(`components ${isDeletion ? "masked" : "restored"}`, toX(0.5), toY(0) + 30, "middle");
  const lines = [drawLine(random, { stroke: BASELINE, "stroke-dasharray": "5 4" }), drawLine(ranked, { stroke: SUPPORTING })];
  const caption = `${isDeletion ? "Deletion" : "Insertion"}: area ${ranked.area.toFixed(3)}, random ${random.area.toFixed(3)}`;
  return html("figure", {}, createPlot(caption, ticks, axis, lines), html("figcaption", {}, caption));
}

function renderSpectrogram(levels) {
  const canvas = html("canvas", { width: FRAMES, height: BANDS });
  const image = new ImageData(FRAMES, BANDS);
  for (let cell = 0; cell < levels.length; ++cell) {
    const offset = 4 * ((BANDS - 1 - (cell % BANDS)) * FRAMES + Math.floor(cell / BANDS));
    image.data.fill(10 + (225 * (levels.charCodeAt(cell) - FIRST_LEVEL)) / MAX_LEVEL, offset, offset + 3);
    image.data[offset + 3] = 255;
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}

function drawExplanation(record, spectrogram) {
  const timeToX = (seconds) => toX(((seconds - record.time) * FRAME_RATE) / FRAMES + 0.5);
  const hertzToY = (hertz) => toY(getBandFraction(hertz));
  const bandBlocks = record.edges_hertz.length - 1;
  const fullWeight = Math.max(MIN_FULL_WEIGHT, ...record.weights.map(Math.abs));
  const ranked = [...(record.has_effect ? record.mask : []), ...(record.has_opposing_effect ? record.opposing : [])];
  const blocks = record.weights.map((weight, component) => {
    const [left, right] = record.edges_seconds.slice(Math.floor(component / bandBlocks)).map(timeToX);
    const [bottom, top] = record.edges_hertz.slice(component % bandBlocks).map(hertzToY);
    const colour = weight > 0 ? SUPPORTING : OPPOSING;
    const area = { x: left, y: top, width: right - left, height: bottom - top };
    const style = { fill: colour, "fill-opacity": (0.55 * Math.abs(weight)) / fullWeight, stroke: ranked.includes(component) ? colour : "none", "stroke-width": 1.5 };
    return svg("rect", { ...area, ...style }, svg("title", {}, `weight ${weight.toFixed(3)} ± ${record.standard_errors[component]?.toFixed(3) ?? "?"}`));
  });
  const labels = [
    ...[200, 1000, 3000, 7000].map((hertz) => createLabel(hertz < 1000 ? `${hertz} Hz` : `${hertz / 1000} kHz`, toX(0) - 4, hertzToY(hertz) + 4, "end")),
    ...[-0.6, 0, 0.6].map((offset) => record.time + offset).filter((time) => time >= 0).map((time) => createLabel(formatTime(time), timeToX(time), toY(0) + 15, "middle")),
    createLabel(`full colour: weight ±${fullWeight.toFixed(2)}`, toX(1), toY(0) + 30, "end"),
  ];
  const plot = createPlot(record.sentence, svg("image", { ...PLOT, href: spectrogram, preserveAspectRatio: "none" }), blocks, labels);
  const name = audit.detectors.length > 1 ? [html("b", {}, record.model.name), " · "] : [];
  return html("figure", {}, plot, html("figcaption", {}, name, record.sentence));
}

function drawCase(item, index) {
  const spectrogram = renderSpectrogram(item.spectrogram);
  const label = item.label === null ? "No label" : item.label ? "Labelled as voice" : "Labelled as no voice";
  const extent = item.end - item.start > 0.2 ? ` · from ${formatTime(item.start)} to ${formatTime(item.end)}` : "";
  const title = html("h3", { title: item.file }, `${index + 1}. ${item.file.split("/").at(-1)} at ${formatTime(item.time)}`);
  const panels = html("div", { class: "panels" }, item.explanations.map((record) => drawExplanation(record, spectrogram)));
  return html("article", {}, title, createNote(label + extent), panels);
}

function drawSummary() {
  const formatAreas = (curves, name) => (curves ? `${curves[name].area.toFixed(3)} (${curves[`random_${name}`].area.toFixed(3)})` : "–");
  const columns = {
    Detector: (detector) => detector.name,
    ...(audit.labelled_track_count && {
      Accuracy: (detector) => formatPercent(detector.accuracy),
      Precision: (detector) => formatPercent(detector.precision),
      Recall: (detector) => formatPercent(detector.recall),
      "False positive decisions": (detector) => detector.false_positive_count,
      "Missed decisions": (detector) => detector.miss_count,
    }),
    "Deletion area (random)": (detector) => formatAreas(detector.faithfulness, "deletion"),
    "Insertion area (random)": (detector) => formatAreas(detector.faithfulness, "insertion"),
  };
  const head = html("tr", {}, Object.keys(columns).map((name) => html("th", {}, name)));
  const rows = audit.detectors.map((detector) => html("tr", {}, Object.values(columns).map((getCell) => html("td", {}, getCell(detector)))));
  return html("div", { class: "table" }, html("table", {}, head, rows));
}

const sections = [];
function addSection(id, title, note, cards, cardWidth = audit.detectors.length > 1 ? 590 : 380) {
  const body = cards.length ? html("div", { class: "cards", style: `--card-width: ${cardWidth}px` }, cards) : html("p", {}, "None.");
  sections.push({ link: html("a", { href: `#${id}` }, title), node: html("section", { id }, html("h2", {}, title), createNote(note), body) });
}

const auditedName = audit.detectors[0].name;
const LEGEND = "Orange blocks raise the probability of voice, and blue ones lower it. Hover over a block for its weight and standard error.";
const RUNS = "Consecutive decisions are listed once.";
if (audit.moments.length) {
  const cards = audit.detectors.map(({ name, faithfulness }) =>
    html("article", {}, html("h3", {}, name), html("div", { class: "panels" }, drawCurves(faithfulness, "deletion"), drawCurves(faithfulness, "insertion"))));
  const note = `The mean probability of voice at ${formatCount(audit.moments.length, "moment")}, as components are masked or restored by descending weight (orange) or in random order (dashed). Faithful explanations lie below the dashed line for deletion, and above it for insertion.`;
  addSection("faithfulness", "Faithfulness", note, cards, 590);
}
if (audit.labelled_track_count) {
  addSection("false_positives", "False positives", `${auditedName} detects voice where the labels have none, most confident first. ${RUNS} ${LEGEND}`, audit.false_positives.map(drawCase));
  addSection("misses", "Misses", `${auditedName} detects no voice where the labels have it, most confident first. ${RUNS}`, audit.misses.map(drawCase));
}
if (audit.agreement !== null)
  addSection("disagreements", "Disagreements", `The detectors agree on ${formatPercent(audit.agreement)} of the decisions. The largest differences in probability come first. ${RUNS}`, audit.disagreements.map(drawCase));
if (audit.moments.length)
  addSection("moments", "Sampled moments", `The random decisions behind the curves, taken from those with voice where possible. ${LEGEND}`, audit.moments.map(drawCase));

document.querySelector("main").append(
  html("h1", {}, `Audit of ${audit.detectors.map(({ name }) => name).join(" versus ")}`),
  createNote(`${formatCount(audit.track_count, "track")}, ${audit.labelled_track_count} with labels · ${formatCount(audit.decision_count, "decision")} · Voxlime ${audit.voxlime}`),
  drawSummary(),
  html("nav", {}, sections.map(({ link }) => link)),
  ...sections.map(({ node }) => node),
);
