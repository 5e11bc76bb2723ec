"use strict";

// The address holds the whole view: #server=NAME&finding=ID&sort=-tokens&q=WORDS&grade=F.
// Every control changes the address, and draw makes the page follow it.
// What a server or an address says is only ever compared, or set as text.

const byId = (id) => document.getElementById(id);
const table = byId("servers");
const search = byId("search");
const filters = [...document.querySelectorAll(".filters select")];
const headings = [...document.querySelectorAll("[data-sort]")];
const rows = Array.from(table?.tBodies ?? [], readRow);
const capabilities = new Set(rows.flatMap((row) => row.values.capability ?? []));
const defaultSort = "grade";
let drawnSort = defaultSort;
let typing = false;

/** @typedef {[what: string, text: string, finding: string]} Term */

/** @param {HTMLTableSectionElement} body */
function readRow(body) {
  const row = JSON.parse(body.dataset.row);
  row.order.name = row.key.toLowerCase();
  return { ...row, body, button: body.querySelector(".row button"), detail: body.querySelector(".detail") };
}

const currentView = () => new URLSearchParams(location.hash.slice(1));

/** Goes to the view that edit makes of the current one. An empty value is left out of the address. */
function go(edit, replace = false) {
  const view = currentView();
  edit(view);
  const address = `#${new URLSearchParams([...view].filter(([, value]) => value))}`;
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
  typing = false;
  draw();
}

/** @returns {Term|undefined} what in a row matches a word of the search */
function match(row, word) {
  if (!capabilities.has(word)) return row.terms.find(([, text]) => text.toLowerCase().includes(word));
  // "exec" means the capability, and not every tool named execute_query.
  if (row.values.capability?.includes(word)) return ["capability", word, ""];
  return row.terms.find(([what, text]) => what === "name" && text.toLowerCase().split(/[^a-z0-9]+/).includes(word));
}

/** Says under a row's name what matched, with a link where that is in a finding. */
function drawMatches(row, words, terms) {
  row.matches?.remove();
  row.matches = null;
  terms.forEach(([what, text, finding], i) => {
    if (what === "name") return;
    row.matches ??= row.body.rows[0].cells[0].appendChild(Object.assign(document.createElement("ul"), { className: "matches" }));
    const line = row.matches.appendChild(document.createElement("li")).appendChild(document.createElement("a"));
    const at = text.toLowerCase().indexOf(words[i]);
    const end = at + words[i].length;
    const mark = Object.assign(document.createElement("mark"), { textContent: text.slice(at, end) });
    line.append(`${what}: `, text.slice(0, at), mark, text.slice(end));
    if (finding && row.detail) {
      line.href = `#${new URLSearchParams({ q: words.join(" "), server: row.key, finding })}`;
    }
  });
}

function drawFilters(view) {
  const query = view.get("q") ?? "";
  if (search.value !== query) search.value = query;
  for (const select of filters) {
    const value = view.get(select.name) ?? "";
    // A link from an older report may ask for what no row has now.
    if (![...select.options].some((option) => option.value === value)) select.add(new Option(`${value} (0)`, value));
    select.value = value;
    select.parentElement.classList.toggle("set", value !== "");
  }
  const set = filters.filter((select) => select.value);
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  let shown = 0;
  for (const row of rows) {
    const terms = words.map((word) => match(row, word));
    const passes = terms.every(Boolean) && set.every((select) => row.values[select.name]?.includes(select.value));
    if (row.body.hidden === passes) row.body.hidden = !passes;
    drawMatches(row, words, passes ? terms : []);
    if (passes) shown++;
  }
  const narrowed = set.length + words.length > 0;
  byId("shown").value = narrowed ? `${shown} of ${rows.length}` : "";
  byId("clear").hidden = !narrowed;
  byId("nothing").hidden = shown > 0;
}

/** @param {string} sort a column, with a minus before it for descending order */
function drawSort(sort) {
  const column = sort.replace(/^-/, "");
  if (!headings.some((heading) => heading.dataset.sort === column)) return drawSort(defaultSort);
  if (sort === drawnSort) return;
  drawnSort = sort;
  const sign = sort === column ? 1 : -1;
  for (const heading of headings) {
    heading.ariaSort = heading.dataset.sort !== column ? null : sign > 0 ? "ascending" : "descending";
  }
  const compare = (a, b) => (a > b) - (a < b);
  rows.sort((a, b) => sign * compare(a.order[column], b.order[column]) || a.order.grade - b.order.grade);
  for (const row of rows) table.append(row.body);
}

/** @returns {HTMLElement|undefined} the finding that the address names, or else the last of its servers */
function linked(view) {
  const key = view.getAll("server").at(-1);
  const server = table ? rows.find((row) => row.key === key)?.body : document.querySelector(".server");
  const finding = [...(server?.querySelectorAll(".finding") ?? [])].find((f) => f.dataset.id === view.get("finding"));
  return finding ?? (table ? server : undefined);
}

function draw() {
  const view = currentView();
  if (table) {
    drawFilters(view);
    drawSort(view.get("sort") ?? defaultSort);
    const open = new Set(view.getAll("server"));
    for (const { key, button, detail } of rows) {
      if (!detail || detail.hidden !== open.has(key)) continue;
      detail.hidden = !open.has(key);
      button.ariaExpanded = String(open.has(key));
    }
  }
  document.querySelector(".linked")?.classList.remove("linked");
  const place = linked(view);
  if (place?.matches(".finding")) {
    place.open = true;
    place.classList.add("linked");
  }
}

/** Brings what the address names into view, with the keyboard's focus. */
function arrive(fallback) {
  const place = linked(currentView()) ?? fallback;
  (place?.querySelector(":scope > summary, :scope > .row button") ?? place)?.focus({ preventScroll: true });
  place?.scrollIntoView();
}

/** Changes a filter. Rows close, so that the address names none that is hidden. */
function narrow(name, value, replace) {
  go((view) => {
    view.set(name, value);
    view.delete("server");
    view.delete("finding");
  }, replace);
}

function sortBy(column) {
  const first = column === "name" || column === "grade" ? column : `-${column}`;
  const reversed = first === column ? `-${column}` : column;
  const sort = drawnSort === first ? reversed : first;
  go((view) => view.set("sort", sort === defaultSort ? "" : sort));
}

/** Opens or closes a row, and names one of its findings or none. */
function setOpen(row, open, finding = "") {
  go((view) => {
    if (row) view.delete("server", row.key);
    if (row && open) view.append("server", row.key);
    view.delete("finding");
    view.set("finding", finding);
  });
}

document.addEventListener("click", (event) => {
  const within = (selector) => event.target.closest(selector);
  const row = rows.find(({ body }) => body.contains(event.target));
  if (within("a[href]")) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const wanted = new URLSearchParams(within("a").hash.slice(1));
    go((view) => {
      for (const key of new Set(view.keys())) if (key !== "sort") view.delete(key);
      for (const [key, value] of wanted) view.append(key, value);
    });
    arrive(byId("overview"));
  } else if (within("[data-sort]")) {
    sortBy(within("[data-sort]").dataset.sort);
  } else if (within(".row") && row.detail) {
    setOpen(row, row.detail.hidden);
  } else if (within(".finding > summary")) {
    event.preventDefault();
    const finding = within(".finding");
    finding.open = !finding.open;
    setOpen(row, true, finding.open ? finding.dataset.id : "");
  }
});

for (const select of filters) select.addEventListener("change", () => narrow(select.name, select.value));

// A search is one step of the history, however many keys it takes.
search?.addEventListener("input", () => {
  narrow("q", search.value, typing);
  typing = true;
});

document.addEventListener("keydown", (event) => {
  if (search && event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});

addEventListener("popstate", () => {
  typing = false;
  draw();
  arrive();
});

draw();
arrive(location.hash.length > 1 ? byId("overview") : undefined);
