const STEPS = 200;

/** Appends a labelled slider for `{title, low, high, start, log, whole, unit}`. */
export function addSlider(parent, spec, onInput) {
  const { title, low, high, start, log, whole, unit = "" } = spec;
  const row = document.querySelector("#slider").content.firstElementChild.cloneNode(true);
  const [name, input, shown] = row.children;
  const stops = stopsOf(low, high, start, log, whole);
  const show = () => {
    shown.textContent = `${stops[input.value]}${unit}`;
    input.setAttribute("aria-valuetext", shown.textContent);
  };
  name.textContent = title;
  input.max = stops.length - 1;
  input.value = stops.indexOf(start);
  input.addEventListener("input", () => {
    show();
    onInput(stops[input.value]);
  });
  show();
  parent.append(row);
}

// Round and distinct values, so that what is shown is what is fitted, and every key press counts.
function stopsOf(low, high, start, log, whole) {
  const stops = Array.from({ length: STEPS + 1 }, (_, step) => {
    const share = step / STEPS;
    const value = log ? low * (high / low) ** share : low + (high - low) * share;
    const short = Number(log ? value.toPrecision(2) : value.toFixed(2));
    return whole ? Math.round(short) : short;
  });
  return [...new Set([start, ...stops])].sort((a, b) => a - b);
}
