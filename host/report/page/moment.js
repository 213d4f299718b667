// SPDX-License-Identifier: GPL-3.0-or-later
// One moment in detail. It is an explanation, or a decision where there is none.

const POOR_FIT = 0.5;

function findMoment(time) {
  return findNearest(records.explanation, time, scales.windowSeconds / 2) ?? findNearest(records.decision, time);
}

function getMomentSpan({ time, edges_seconds: edges }) {
  return edges ? [edges[0], edges.at(-1)] : [time - scales.windowSeconds / 2, time + scales.windowSeconds / 2];
}

/** The fixed colour scale of weights, as a CSS colour. It is the figure's. */
function getWeightColour(weight) {
  const opacity = Math.sqrt(Math.min(Math.abs(weight) / scales.fullScaleWeight, 1));
  return `rgb(${(weight > 0 ? SUPPORTING : OPPOSING).join(" ")} / ${0.8 * opacity})`;
}

/** Positions on the bar are linear in opacity. */
function showColourBar() {
  const { fullScaleWeight: max } = scales;
  byId("colour-bar").style.backgroundImage = `linear-gradient(90deg, ${[-max, 0, max].map(getWeightColour)})`;
  for (const weight of [-max, -0.2, -0.05, 0, 0.05, 0.2, max]) {
    const tick = createElement("span", "", weight ? formatSigned(weight) : "0");
    tick.style.left = `${50 + 50 * Math.sign(weight) * Math.sqrt(Math.abs(weight) / max)}%`;
    byId("colour-bar").append(tick);
  }
}

function getRectangle(plot, { start, end, low, high }, inset = 0) {
  const [left, top] = [plot.x(start), plot.y(high)];
  return [left + inset, top + inset, plot.x(end) - left - 2 * inset, plot.y(low) - top - 2 * inset];
}

function drawComponent(plot, block, isRanked) {
  const { context } = plot;
  const [left, top, width, height] = getRectangle(plot, block);
  context.fillStyle = getWeightColour(block.weight);
  context.fillRect(left, top, width, height);
  const outline = isRanked ? getColour(block.weight > 0 ? "supporting" : "opposing") : "#ffffff1c";
  Object.assign(context, { strokeStyle: outline, lineWidth: isRanked ? 2 : 1 });
  context.strokeRect(...getRectangle(plot, block, isRanked ? 1 : 0));
  if (width < 40 || height < 20 || Math.abs(block.weight) < 0.005) return;
  const position = [formatSigned(block.weight), left + width / 2, top + height / 2];
  Object.assign(context, { strokeStyle: `${getColour("plot")}c0`, lineWidth: 3, lineJoin: "round" });
  Object.assign(context, { fillStyle: getColour("text"), textAlign: "center" });
  context.strokeText(...position);
  context.fillText(...position);
}

/** Outlines the area that the sentence names. */
function drawArea(plot, { area, edges_seconds: seconds, edges_hertz: hertz }) {
  const [firstTime, endTime, firstBand, endBand] = area;
  const bounds = { start: seconds[firstTime], end: seconds[endTime], low: hertz[firstBand], high: hertz[endBand] };
  Object.assign(plot.context, { strokeStyle: "#fff", lineWidth: 2 });
  plot.context.setLineDash([7, 4]);
  plot.context.strokeRect(...getRectangle(plot, bounds, 1));
}

function drawMoment(moment) {
  const canvas = byId("window");
  const [width, height] = [canvas.clientWidth - AXIS.left, canvas.clientHeight - AXIS.bottom];
  const plot = new Plot(resetCanvas(canvas), { left: AXIS.left, top: 0, width, height }, ...getMomentSpan(moment));
  drawSpectrogram(plot, () => []);
  plot.timeAxis(height, (seconds) => `${seconds.toFixed(1)} s`);

  const blocks = (moment.weights ?? []).map((_, index) => getComponent(moment, index));
  const ranked = new Set(Object.values(getEffectiveRankings(moment)).flat());
  blocks.forEach((block, index) => drawComponent(plot, block, ranked.has(index)));
  if (moment.area) drawArea(plot, moment);
  canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
    const isUnder = ({ start, end, low, high }) => plot.x(start) <= x && x < plot.x(end) && plot.y(high) <= y && y < plot.y(low);
    const describe = ({ start, end, low, high, weight }) =>
      `${formatHertzRange(low, high)}, ${start.toFixed(2)}–${end.toFixed(2)} s: weight ${weight}`;
    canvas.title = blocks.filter(isUnder).map(describe).join();
  };
}

function getMomentFacts(moment) {
  if (!moment.weights) return [["Explanation", "none for this moment"]];
  const describeMasking = (indices, drop, direction) =>
    indices.length
      ? [[`With the top ${indices.length} ${direction} masked`, formatPercent(clamp(moment.probability - drop, 0, 1))]]
      : [];
  const { supporting, opposing } = getEffectiveRankings(moment);
  return [
    ["Probability of voice", formatPercent(moment.probability)],
    ...describeMasking(supporting, moment.drop, "supporting"),
    ...describeMasking(opposing, moment.opposing_drop, "opposing"),
    ...(moment.area ? [[`Fit (R²) over ${moment.samples} masks`, moment.r2.toFixed(2)]] : []),
  ];
}

function showMoment(moment) {
  byId("moment-time").textContent = `At ${formatClock(moment.time, 2)}`;
  const phrase = (text, index) => (index % 2 ? createElement("span", "range", text) : text);
  byId("sentence").replaceChildren(...moment.sentence.split(/([\d:.]+–[\d:.]+(?: Hz)?)/).map(phrase));
  byId("poor-fit").hidden = !(moment.area && moment.r2 < POOR_FIT);
  fillList(byId("facts"), getMomentFacts(moment));
  const { supporting, opposing } = getAudibleRankings(moment);
  const available = { all: true, supporting: supporting.length, opposing: opposing.length, rest: moment.weights };
  for (const button of byId("parts").children) button.disabled = !available[button.value];
  drawMoment(moment);
}
