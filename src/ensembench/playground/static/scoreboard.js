export function meanAndSpread({ mean, std }) {
  return `${(100 * mean).toFixed(1)} ± ${(100 * std).toFixed(1)}`;
}

/** The panels' scores in one table, with their accuracies on a common axis. */
export function showScores(panels) {
  const scored = panels.map((panel) => panel.scores?.accuracy).filter(Boolean);
  const lowest = Math.min(0.9, ...scored.map(({ mean, std }) => mean - std));
  const start = Math.max(0, Math.floor(10 * lowest) / 10);
  document.querySelector("#axis-start").textContent = (100 * start).toFixed(0);
  document.querySelector("#scores").replaceChildren(...panels.map((panel) => row(panel, start)));
}

function row({ offer, params, scores, stale }, start) {
  const settings = offer.sliders.map(({ name, title }) => `${title} ${params[name]}`).join(", ");
  const name = make("th", "", `${offer.title} `, make("small", "", settings));
  name.scope = "row";
  const cell = (score) => make("td", "", score ? meanAndSpread(score) : stale ? "…" : "no score");
  const chart = make("td", "chart", scores?.accuracy ? interval(scores.accuracy, start) : "");
  chart.setAttribute("aria-hidden", true);
  return make("tr", stale ? "stale" : "", name, cell(scores?.accuracy), chart, cell(scores?.f1));
}

function interval({ mean, std }, start) {
  const percent = (value) => 100 * Math.min(Math.max((value - start) / (1 - start), 0), 1);
  const [spread, dot] = [make("span", "spread"), make("span", "mean")];
  spread.style.left = `${percent(mean - std)}%`;
  spread.style.right = `${100 - percent(mean + std)}%`;
  dot.style.left = `${percent(mean)}%`;
  return make("div", "", spread, dot);
}

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}
