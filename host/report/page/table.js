// SPDX-License-Identifier: GPL-3.0-or-later
// Sorts the page's table by the clicked column. A second click reverses the order; empty cells stay last.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

function sortRows(heading) {
  const { tHead, tBodies: [body] } = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const keys = Array.from(body.rows, (row) => {
    const { textContent: text, dataset } = row.cells[heading.cellIndex];
    return { row, text, value: Number(dataset.value) };
  });
  const compare = heading.matches(".numeric") ? (a, b) => a.value - b.value : (a, b) => collator.compare(a.text, b.text);
  keys.sort((a, b) => (a.text && b.text ? sign * compare(a, b) : !a.text - !b.text));
  body.replaceChildren();
  for (const { row } of keys) body.append(row);
}

for (const heading of document.querySelectorAll("th")) heading.onclick = () => sortRows(heading);
