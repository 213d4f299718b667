// SPDX-License-Identifier: GPL-3.0-or-later
// What holds for the pass as a whole.

const sum = (values) => values.reduce((total, value) => total + value, 0);

const MAX_LISTED = 5;

/** Joins the first few of `items`, and counts the others. */
function listFirst(items) {
  return items.slice(0, MAX_LISTED).join(", ") + (items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : "");
}

function describeThresholds() {
  return listFirst(thresholds.map(({ time, threshold }, index) => (index ? `${threshold} from ${formatClock(time, 1)}` : threshold)));
}

function showMethod() {
  const { model, settings } = records.explanation[0] ?? header;
  const parts = [`${model.name} (${settings.detector}, ${model.checksum.slice(0, 8)})`, `threshold ${describeThresholds()}`];
  if (settings.explain_every) {
    const grid = settings.grid ? `grid ${settings.grid}` : settings.kind;
    parts.push(grid, `${settings.samples} ${settings.sampler} masks`, `${settings.fill} fill`, `seed ${settings.seed}`);
  }
  const [{ minDuration, mergeGap }] = records.regions;
  if (mergeGap) parts.push(`gaps of up to ${mergeGap} s merged`);
  if (minDuration) parts.push(`regions of at least ${minDuration} s`);
  byId("method").textContent = parts.join(" · ");
}

function showWarning() {
  const [end] = records.end;
  const warnings = [];
  if (!end) warnings.push("The log was cut short. This is the analysis as far as it goes.");
  if (!records.decision.length) warnings.push("There are no decisions to show.");
  if (isSilent) warnings.push("The audio is silent: all of it is under the silence gate (−80 dBFS).");
  const spans = damagedSpans.map((span) => span.map((seconds) => formatClock(seconds, 2)).join("–"));
  if (spans.length) warnings.push(`The input is damaged at ${listFirst(spans)}. Those parts were analysed as silence.`);
  if (end?.truncated) warnings.push(`The input is truncated at ${formatClock(end.time, 1)}.`);
  if (end?.skipped) warnings.push(`${end.skipped} explanations were skipped to keep up with the audio.`);
  Object.assign(byId("warning"), { textContent: warnings.join(" "), hidden: !warnings.length });
}

function showFigures(duration) {
  const describeShare = (list) => {
    const seconds = sum(list.map(({ start, end }) => end - start));
    return `${formatPercent(seconds / duration)} · ${formatClock(seconds)}`;
  };
  const { singing = [], speech } = Object.groupBy(regions, ({ type }) => type);
  const fits = Float32Array.from(records.explanation.filter(({ area }) => area), ({ r2 }) => r2).sort();
  fillList(byId("figures"), [
    ["Length", formatClock(duration)],
    ["Voice", isSilent ? "silent" : describeShare(regions)],
    ...(speech ? [["Singing", describeShare(singing)], ["Speech", describeShare(speech)]] : []),
    ["Regions", regions.length],
    ["Explanations", records.explanation.length],
    ...(fits.length ? [["Median fit (R²)", fits[fits.length >> 1].toFixed(2)]] : []),
  ]);
}

/** The positive and the negative weights of each band, summed over the explanations. */
function sumBandWeights(explanations) {
  const edges = explanations[0].edges_hertz;
  const totals = edges.slice(1).map((high, band) => ({ label: formatHertzRange(edges[band], high), support: 0, against: 0 }));
  for (const { weights } of explanations)
    weights.forEach((weight, index) => {
      totals[index % totals.length][weight > 0 ? "support" : "against"] += Math.abs(weight);
    });
  return totals;
}

function showReliance() {
  const voiced = records.explanation.filter(({ voice, edges_hertz: edges }) => voice && edges.length > 2);
  // The settings may change within a pass, and different grids cannot be added up.
  const grids = {};
  for (const explanation of voiced) (grids[explanation.edges_hertz] ??= []).push(explanation);
  const [mostFrequent] = Object.values(grids).sort((a, b) => b.length - a.length);
  byId("reliance-note").textContent = mostFrequent
    ? `Each band's share of all support, over ${mostFrequent.length} explanations of voice. Blue is its opposition.`
    : "No moment of voice was explained by frequency.";
  if (!mostFrequent) return;
  const totals = sumBandWeights(mostFrequent).reverse();
  const [left, right] = ["against", "support"].map((side) => Math.max(...totals.map((total) => total[side]), 1e-6));
  const all = sum(totals.map(({ support }) => support)) || 1;
  // Both sides have one scale, so each column is as wide as its longest bar.
  byId("reliance").style.gridTemplateColumns = `auto ${(100 * left) / (left + right)}fr ${(100 * right) / (left + right)}fr auto`;
  for (const { label, support, against } of totals)
    byId("reliance").append(...createBarRow(label, against / left, support / right, formatPercent(support / all)));
}

function showRegions(onChoose) {
  if (!regions.length) byId("regions").append(createElement("p", "note", isSilent ? "The audio is silent." : "No voice was found."));
  for (const { start, end, type } of regions) {
    const range = `${formatClock(start, 1)} – ${formatClock(end, 1)}`;
    const button = createElement("button", type, type === "speech" ? `${range} speech` : range);
    button.onclick = () => onChoose(start, end);
    byId("regions").append(button);
  }
}
