"use strict";

const SECONDS = { "µs": 1e-6, ms: 1e-3, s: 1, min: 60, h: 3600 };
const LOW_IS_GOOD = /^p\b|\b(places?|rank|time|ms|seconds|loss|error|cost|brier|rmse|mae|worse)\b/i;

// A cell sorts by the number that it starts with: "1,333 (95.7)", "<0.001", "2nd" or "132 ms".
function sortValue(cell) {
  if ("sort" in cell.dataset) return Number(cell.dataset.sort);
  const text = cell.textContent.trim();
  const found = text
    .replace("−", "-")
    .match(/^[<>]?([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?:st|nd|rd|th|\s?(µs|ms|s|min|h))?(?=$|[\s%/†*+−×,])/);
  return found ? Number(found[1].replaceAll(",", "")) * (SECONDS[found[2]] ?? 1) : text;
}

// The first click puts the best on top: the heading says which that is, or else the bold cell.
function startsDescending(header, rows) {
  const numbers = rows.map(([value]) => value).filter((value) => typeof value === "number");
  const bold = rows.filter(([, row]) => row.cells[header.cellIndex].querySelector("b"));
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const boldIsLow = bold.length && low < high && bold.every(([value]) => value === low);
  return numbers.length > 0 && !LOW_IS_GOOD.test(header.textContent) && !boldIsLow;
}

function sortBy(header, descending) {
  const body = header.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => [sortValue(row.cells[header.cellIndex]), row]);
  descending ??= startsDescending(header, rows);
  const sign = descending ? -1 : 1;
  rows.sort(([a], [b]) => {
    // A missing value among numbers stays at the foot, whichever the direction.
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

// A phone shows no scroll bar, so a line counts the columns that are out of view.
for (const scroll of document.querySelectorAll(".scroll")) {
  const hint = scroll.previousElementSibling;
  const [stub, ...others] = scroll.querySelectorAll("th");
  const update = () => {
    const [left, right] = [stub.getBoundingClientRect().right, scroll.getBoundingClientRect().right];
    const boxes = others.map((header) => header.getBoundingClientRect());
    const before = boxes.filter((box) => box.left < left - 8).length;
    const after = boxes.filter((box) => box.right > right + 8).length;
    const more = (count) => `${count} more column${count === 1 ? "" : "s"}`;
    const sides = [before && `← ${more(before)}`, after && `${more(after)} →`].filter(Boolean);
    hint.hidden = scroll.scrollWidth <= scroll.clientWidth + 8;
    hint.textContent = `Scroll sideways: ${sides.join(", ")}`;
    scroll.classList.toggle("more", after > 0);
    scroll.classList.toggle("moved", before > 0);
  };
  scroll.addEventListener("scroll", update);
  new ResizeObserver(update).observe(scroll);
}

for (const picture of document.querySelectorAll(".picture")) {
  const printed = 96 * parseFloat(picture.firstChild.style.getPropertyValue("--printed"));
  const hint = Object.assign(document.createElement("p"), { className: "hint", hidden: true });
  hint.textContent = "Tap the picture to enlarge it.";
  picture.before(hint);
  new ResizeObserver(() => {
    hint.hidden = !picture.classList.toggle("small", picture.clientWidth < 0.8 * printed);
  }).observe(picture);
  picture.addEventListener("click", () => {
    const enlarged = picture.classList.toggle("enlarged", picture.matches(".small:not(.enlarged)"));
    hint.textContent = enlarged ? "Scroll sideways, or tap to see all of it." : "Tap the picture to enlarge it.";
  });
}

for (const slider of document.querySelectorAll(".slider")) {
  const input = slider.querySelector("input");
  const outputs = [...slider.querySelectorAll("output")];
  const values = outputs.map((output) => JSON.parse(output.dataset.values));
  const places = JSON.parse(slider.dataset.line);
  const line = Object.assign(document.createElement("div"), { className: "line" });
  Object.assign(line.style, { top: `${places.top}%`, bottom: `${places.bottom}%` });
  slider.parentElement.querySelector("img").after(line);
  const show = () => {
    line.style.left = `${places.left[input.value]}%`;
    outputs.forEach((output, index) => (output.value = values[index][input.value]));
    input.setAttribute("aria-valuetext", outputs[0].value);
  };
  input.addEventListener("input", show);
  show();
}
