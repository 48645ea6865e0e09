"use strict";

function sortValue(cell) {
  if ("sort" in cell.dataset) return Number(cell.dataset.sort);
  const text = cell.textContent.trim();
  const number = Number(text.replace("−", "-").replaceAll(",", "").replace(/\s*%$/, ""));
  return text === "" || Number.isNaN(number) ? text : number;
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => [sortValue(row.cells[header.cellIndex]), row]);
  const previous = header.getAttribute("aria-sort");
  const numeric = rows.some(([value]) => typeof value === "number");
  const descending = previous ? previous === "ascending" : numeric;
  const sign = descending ? -1 : 1;
  rows.sort(([a], [b]) => {
    // A gap among numbers stays at the foot, whichever the direction.
    if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
    return sign * (typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true }));
  });
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  body.append(...rows.map(([, row]) => row));
}

for (const button of document.querySelectorAll("th button")) {
  button.parentElement.addEventListener("click", () => sortBy(button.parentElement));
}

for (const choice of document.querySelectorAll(".by-metric")) {
  const select = choice.querySelector("select");
  select.addEventListener("change", () => {
    choice.querySelectorAll("figure").forEach((figure, index) => {
      figure.hidden = index !== select.selectedIndex;
    });
  });
}
