// SPDX-License-Identifier: GPL-3.0-or-later
// The page's data, and what all its parts need. The files of this directory are joined into one script.
"use strict";

const byId = (id) => document.getElementById(id);
const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
const formatPercent = (share) => `${Math.round(100 * share)}%`;
const formatSigned = (value) => (Math.abs(value) < 0.005 ? "" : value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);

/** The items by type: the log's records, and "spectrogram", "tags", "regions" and "scales" from the command. */
const records = { header: [], spectrogram: [], decision: [], explanation: [], end: [], tags: [], regions: [], scales: [] };
let previousItem;
for (const batch of document.querySelectorAll("script[type='application/json']"))
  for (const { type, ...item } of JSON.parse(batch.textContent))
    if (type === "annotation") Object.assign(previousItem, item);
    else records[type].push((previousItem = item));

const [header] = records.header;
const [scales] = records.scales;
const regions = records.regions[0].regions;
const damagedSpans = records.end[0]?.damaged ?? [];

/** Strings among the children are always text, never markup. */
function createElement(tag, className, ...children) {
  const created = document.createElement(tag);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

function fillList(list, rows) {
  const entry = ([term, value]) => createElement("div", "", createElement("dt", "", term), createElement("dd", "", value));
  list.replaceChildren(...rows.map(entry));
}

/** The cells of one row of a chart; `against` and `support` are shares of the longest bar. */
function createBarRow(label, against, support, value) {
  const bar = (className, share) => {
    const fill = createElement("i");
    fill.style.width = `${100 * clamp(share || 0, 0, 1)}%`;
    return createElement("span", className, fill);
  };
  const bars = [bar("opposing", against), bar("supporting", support)];
  return [createElement("span", "label", label), ...bars, createElement("span", "value", value)];
}

function formatClock(seconds, decimals = 0) {
  const total = Math.abs(seconds).toFixed(decimals);
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  const rest = (total % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const sign = seconds < 0 && total > 0 ? "−" : "";
  return sign + (hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes) + `:${rest}`;
}

const formatHertzRange = (low, high) => `${Math.round(low)}–${Math.round(high)} Hz`;

/** The index of the first record of a list at or after a time. */
function findFirstIndex(list, time) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The record nearest to a time, if it is within reach. */
function findNearest(list, time, reach = Infinity) {
  const index = findFirstIndex(list, time);
  const distance = (record) => (record ? Math.abs(record.time - time) : Infinity);
  const best = distance(list[index - 1]) < distance(list[index]) ? list[index - 1] : list[index];
  return distance(best) <= reach ? best : undefined;
}

/** One block of an explanation, in seconds and hertz. */
function getComponent(explanation, index) {
  const { edges_seconds: seconds, edges_hertz: hertz } = explanation;
  const [time, band] = [Math.floor(index / (hertz.length - 1)), index % (hertz.length - 1)];
  const weight = explanation.weights[index];
  return { start: seconds[time], end: seconds[time + 1], low: hertz[band], high: hertz[band + 1], weight };
}

/** The indices of the ranked components that support and oppose voice, where masking them had a measured effect. */
function getEffectiveRankings({ mask, opposing, hasSupport, hasOpposition }) {
  return { supporting: hasSupport ? mask : [], opposing: hasOpposition ? opposing : [] };
}

function getRankedComponents(explanation) {
  return Object.values(getEffectiveRankings(explanation)).flat().map((index) => getComponent(explanation, index));
}

/** Each threshold of the pass, with the time from which it applies. */
function findThresholds() {
  const initial = header.settings.threshold;
  // Logs of release 0.1.0 have a changed threshold only in their explanations.
  const samples = records.decision.some(({ threshold }) => threshold !== undefined)
    ? records.decision.map(({ time, threshold = initial }) => ({ time, threshold }))
    : records.explanation.map(({ time, settings: { threshold } }) => ({ time, threshold }));
  const thresholds = [{ time: header.time, threshold: initial }];
  for (const sample of samples) if (sample.threshold !== thresholds.at(-1).threshold) thresholds.push(sample);
  return thresholds;
}

const thresholds = header ? findThresholds() : [];
const isSilent = records.decision.length > 0 && records.decision.every(({ silent }) => silent);
