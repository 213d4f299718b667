// SPDX-License-Identifier: GPL-3.0-or-later
// Tempo, key and the leading reliable tags, each tag with a bar chart of its SHAP values.

function createTagChart(tag, barScale) {
  const bars = tag.reasons.flatMap(({ words, shap }) => createBarRow(words, -shap / barScale, shap / barScale, formatSigned(shap)));
  return createElement(
    "div",
    tag.headline ? "tag" : "tag minor",
    createElement("h3", "", createElement("span", "", tag.name), formatPercent(tag.probability)),
    createElement("p", "note", `reliability ${tag.reliability.toFixed(2)}`),
    createElement("div", "bars", ...bars),
  );
}

function createGroupSection({ name, tags }) {
  const shown = tags.filter(({ reasons, reliable }) => reliable && reasons.length);
  shown.sort((a, b) => b.headline - a.headline || b.probability - a.probability);
  const barScale = Math.max(...shown.flatMap(({ reasons }) => reasons.map(({ shap }) => Math.abs(shap))));
  const headlines = shown.filter(({ headline }) => headline).map((tag) => tag.name);
  const title = `${name.charAt(0).toUpperCase()}${name.slice(1)}: ${headlines.join(", ") || "none stands out"}`;
  return createElement("section", "", createElement("h2", "", title), ...shown.map((tag) => createTagChart(tag, barScale)));
}

function showTempoAndKey({ bpm, bpm_confidence, key, key_confidence }) {
  const rows = [];
  if (bpm_confidence) rows.push([`Tempo (confidence ${formatPercent(bpm_confidence)})`, `${Math.round(bpm)} BPM`]);
  if (key_confidence) rows.push([`Key (confidence ${formatPercent(key_confidence)})`, key]);
  const list = createElement("dl", "figures");
  fillList(list, rows);
  if (rows.length) byId("tags").append(list);
}

function showTags(record) {
  if (!record.groups.length) {
    byId("tags").append(createElement("p", "note", `No tags: ${record.message}`));
    return;
  }
  showTempoAndKey(record);
  const guide =
    "Bars are SHAP values in log-odds: orange supports the tag, blue opposes it. " +
    "Reliability is ROC-AUC on held-out music, where 0.5 is chance.";
  byId("tags").append(
    createElement("div", "columns", ...record.groups.map(createGroupSection)),
    createElement("p", "note", guide),
  );
}
