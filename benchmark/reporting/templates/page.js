"use strict";

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// A number sorts by its value, an interval by its lower end, and an absent value last.
function sortKey(cell) {
  const text = cell.textContent;
  if (!cell.classList.contains("n")) return text === "–" ? null : text;
  const value = parseFloat(text.replace("−", "-").replace(/[,<]/g, ""));
  return Number.isNaN(value) ? null : text.startsWith("<") ? value / 2 : value;
}

function addSorting(table, rows) {
  const headers = [...table.tHead.lastElementChild.cells];
  const collator = new Intl.Collator("en", { numeric: true });
  headers.forEach((header, index) => {
    const button = element("button", { type: "button", textContent: header.textContent });
    header.replaceChildren(button);
    button.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const keyed = rows.map((row) => [sortKey(row.cells[index]), row]);
      keyed.sort(([a], [b]) => {
        if (a === null || b === null) return (a === null) - (b === null);
        return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
      });
      table.tBodies[0].append(...keyed.map(([, row]) => row));
    });
  });
}

function addFilter(figure, rows) {
  const input = element("input", { type: "search", placeholder: "Filter by words, as in: mfcc gmm" });
  input.setAttribute("aria-label", "Filter the rows");
  const count = element("output");
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" "));
  const update = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
    count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  input.addEventListener("input", update);
  update();
  const bar = element("div", { className: "filter" });
  bar.append(input, count);
  figure.querySelector("figcaption").after(bar);
}

for (const figure of document.querySelectorAll(".sortable")) {
  const table = figure.querySelector("table");
  const rows = [...table.tBodies[0].rows];
  addSorting(table, rows);
  addFilter(figure, rows);
}

addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
