"use strict";

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});

/** @typedef {{body: HTMLTableSectionElement, keys: Array<string|number>, text: string}} Row */

/** @param {HTMLTableSectionElement} body @returns {Row} */
function readRow(body) {
  const cells = body.rows[0].cells;
  const numbers = body.dataset.keys.match(/-?\d+/g).map(Number);
  return {
    body,
    keys: [cells[0].textContent.toLowerCase(), ...numbers],
    text: `${body.rows[0].textContent} ${body.dataset.words}`.toLowerCase(),
  };
}

/** @param {HTMLTableElement} table @param {Row[]} rows @param {HTMLTableCellElement} heading */
function sortBy(table, rows, heading) {
  const column = heading.cellIndex;
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : column < 2;
  for (const cell of table.tHead.rows[0].cells) cell.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const sign = ascending ? 1 : -1;
  rows.sort((a, b) => sign * ((a.keys[column] > b.keys[column]) - (a.keys[column] < b.keys[column])));
  for (const row of rows) table.append(row.body);
}

/** @param {Row[]} rows @param {string} query */
function filter(rows, query) {
  const words = query.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const row of rows) {
    row.body.hidden = !words.every((word) => row.text.includes(word));
    if (!row.body.hidden) shown++;
  }
  document.getElementById("shown").value = shown === rows.length ? "" : `${shown} of ${rows.length}`;
}

/** @param {HTMLButtonElement|null} button */
function toggle(button) {
  if (!button) return;
  const detail = document.getElementById(button.getAttribute("aria-controls"));
  detail.hidden = !detail.hidden;
  button.setAttribute("aria-expanded", String(!detail.hidden));
}

/** @param {HTMLTableElement} table */
function enliven(table) {
  const rows = Array.from(table.tBodies, readRow);
  const search = document.getElementById("search");
  search.addEventListener("input", () => filter(rows, search.value));
  table.tHead.addEventListener("click", (event) => sortBy(table, rows, event.target.closest("th")));
  table.addEventListener("click", (event) => toggle(event.target.closest(".row")?.querySelector("button")));
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
}

const servers = document.getElementById("servers");
if (servers) enliven(servers);
