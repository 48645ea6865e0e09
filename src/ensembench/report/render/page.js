"use strict";

// A cell sorts by the number that it starts with, as in "1,333 (95.7)", "<0.001" or "85.1 ± 3.3".
function sortValue(cell) {
  if ("sort" in cell.dataset) return Number(cell.dataset.sort);
  const text = cell.textContent.trim();
  const number = text.replace("−", "-").match(/^[<>]?([-+]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?)(?=$|[\s%/†*+−])/);
  return number ? Number(number[1].replaceAll(",", "")) : text;
}

function sortBy(header, descending) {
  const body = header.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => [sortValue(row.cells[header.cellIndex]), row]);
  descending ??= rows.some(([value]) => typeof value === "number");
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
  const header = button.parentElement;
  header.addEventListener("click", () => {
    const previous = header.getAttribute("aria-sort");
    sortBy(header, previous ? previous === "ascending" : undefined);
  });
}

for (const choice of document.querySelectorAll(".by-metric")) {
  const select = choice.querySelector("select");
  const figures = [...choice.querySelectorAll("figure")];
  select.addEventListener("change", () => {
    const [before, after] = [figures.find((figure) => !figure.hidden), figures[select.selectedIndex]];
    const scrolled = before.querySelector(".scroll").scrollLeft;
    const sorted = before.querySelector("th[aria-sort]");
    if (sorted) {
      const header = after.querySelectorAll("th")[sorted.cellIndex];
      sortBy(header, sorted.getAttribute("aria-sort") === "descending");
    }
    for (const figure of figures) figure.hidden = figure !== after;
    after.querySelector(".scroll").scrollLeft = scrolled;
  });
}

// In a table with a column for each model, the last row's bold cell is the best model's.
for (const scroll of document.querySelectorAll(".scroll")) {
  const best = scroll.querySelector("tfoot tr:last-child b")?.closest("td");
  if (!best) continue;
  const [cell, frame] = [best.getBoundingClientRect(), scroll.getBoundingClientRect()];
  if (cell.right > frame.right) scroll.scrollLeft += cell.right - frame.right + 16;
}

// A phone shows no scroll bar, so a shadow says that there is more to the right.
for (const frame of document.querySelectorAll(".scroll, .picture")) {
  const mark = () => frame.classList.toggle("more", frame.scrollLeft + frame.clientWidth < frame.scrollWidth - 2);
  frame.addEventListener("scroll", mark);
  new ResizeObserver(mark).observe(frame);
}

for (const slider of document.querySelectorAll(".slider")) {
  const input = slider.querySelector("input");
  const outputs = [...slider.querySelectorAll("output")];
  const values = outputs.map((output) => JSON.parse(output.dataset.values));
  const show = () => {
    outputs.forEach((output, index) => (output.value = values[index][input.value]));
    input.setAttribute("aria-valuetext", outputs[0].value);
  };
  input.addEventListener("input", show);
  show();
}
