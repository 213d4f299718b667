// SPDX-License-Identifier: GPL-3.0-or-later
// Appended to a table page by test_report.sh: sorts by several columns, and prints the row orders as JSON.

function sortBy(heading) {
  [...document.querySelectorAll("th button")].find(({ textContent }) => textContent === heading).click();
  return Array.from(document.querySelectorAll("tbody tr"), ({ cells }) => cells[0].textContent);
}

const orders = ["Length", "Length", "File"].map(sortBy);
const links = Array.from(document.links, (link) => link.getAttribute("href"));
console.log(`SEEN ${JSON.stringify({ orders, links, injected: document.querySelectorAll("b").length })} SEEN`);
setTimeout(close);
