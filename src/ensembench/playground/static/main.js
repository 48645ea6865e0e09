import { ask } from "./api.js";
import { Drawing } from "./drawing.js";
import { recall, remember } from "./memory.js";
import { Panel } from "./panel.js";
import { showScores } from "./scoreboard.js";
import { Sheet } from "./sheet.js";
import { addSlider } from "./slider.js";

// A browser keeps six connections to a server, and each panel may hold one.
const MOST_PANELS = 6;
const FIRST_MODELS = ["svm_rbf", "rvm", "adaboost"];
const NEXT_MODELS = ["fourier_boost", "rff_boost", "xgboost", "random_forest", ...FIRST_MODELS];
const TOOL_KEYS = { 0: "0", 1: "1", e: "erase" };
const PRESET_OPTIONS = {
  n: { title: "Points", low: 20, high: 2000, start: 300, log: true, whole: true },
  overlap: { title: "Overlap", low: 0, high: 100, start: 0, whole: true, unit: " %" },
  label_noise: { title: "Wrong labels", low: 0, high: 50, start: 0, whole: true, unit: " %" },
  minority: { title: "Class 1's share", low: 5, high: 50, start: 50, whole: true, unit: " %" },
};

const find = (id) => document.getElementById(id);
const onClick = (id, act) => find(id).addEventListener("click", act);
const say = (words) => (find("message").textContent = words);

const menu = await ask("menu");
const drawing = new Drawing(menu.extent, menu.mostPoints);
const kept = recall();
const sheet = new Sheet(drawing, say, kept.brush);
const preset = kept.preset ?? { name: menu.presets[0][0], seed: 0 };
const panels = [];
const page = {
  drawing,
  offers: menu.models,
  scoresChanged: () => showScores(panels),
  get folds() {
    return Number(find("folds").value);
  },
};

function addPanel({ model, ...settings }) {
  const panel = new Panel(page, model);
  panels.push(panel);
  find("panels").append(panel.element);
  find("add").disabled = panels.length === MOST_PANELS;
  sheet.paintOn(panel.plot, false);
  panel.part("remove").addEventListener("click", () => {
    panels.splice(panels.indexOf(panel), 1);
    panel.remove();
    showScores(panels);
    find("add").disabled = false;
    find("add").focus({ preventScroll: true });
  });
  panel.choose(settings);
  return panel;
}

function drawingChanged() {
  const { points, past, future } = drawing;
  const ones = points.filter((point) => point[2]).length;
  find("count").textContent = points.length
    ? `${points.length} in all: ${points.length - ones} of class 0, ${ones} of class 1`
    : "No points yet. Drag on the sheet, or pick a preset.";
  say("");
  find("undo").disabled = !past.length;
  find("redo").disabled = !future.length;
  find("clear").disabled = find("save").disabled = !points.length;
  for (const panel of panels) panel.refresh();
}

function offerPresets() {
  let [latest, adjusted] = [null, null];
  const load = async (adjusting) => {
    const asked = (latest = ask("preset", preset));
    const { points, problem } = await asked;
    if (asked !== latest) return;
    if (problem) return say(problem);
    // One drag of a slider is one step to undo.
    drawing.replace(points, adjusting && drawing.points === adjusted);
    adjusted = adjusting ? points : null;
  };
  for (const [name, title] of menu.presets) {
    const button = Object.assign(document.createElement("button"), { textContent: title });
    button.addEventListener("click", () => {
      // A second click draws another sample.
      Object.assign(preset, { name, seed: name === preset.name ? preset.seed + 1 : 0 });
      load(false);
    });
    find("presets").append(button);
  }
  for (const [name, spec] of Object.entries(PRESET_OPTIONS)) {
    const scale = spec.unit ? 100 : 1;
    const start = name in preset ? Math.round(preset[name] * scale) : spec.start;
    addSlider(find("preset-options"), { ...spec, start }, (value) => {
      preset[name] = value / scale;
      load(true);
    });
  }
}

function save() {
  const href = URL.createObjectURL(new Blob([drawing.toCsv()], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "drawing.csv" }).click();
  drawing.markSafe(drawing.points);
}

async function open() {
  const [file] = find("file").files;
  const { points, problem } = await pointsOf(file);
  if (points) drawing.replace(points);
  else say(`${file.name} cannot be opened: ${problem}`);
  find("file").value = "";
}

async function pointsOf(file) {
  if (file.size > menu.mostFileBytes) return { problem: "it is too large to be a drawing." };
  try {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    return await ask("open", { content });
  } catch (error) {
    return { problem: error.message };
  }
}

function shortcut(event) {
  const key = event.key.toLowerCase();
  if ((event.ctrlKey || event.metaKey) && (key === "z" || key === "y")) {
    event.preventDefault();
    drawing[key === "y" || event.shiftKey ? "redo" : "undo"]();
  } else if (key in TOOL_KEYS && !(event.ctrlKey || event.metaKey || event.altKey)) {
    // In a list, a key picks the entry that starts with it.
    if (event.target.matches("select")) return;
    document.querySelector(`#tools [value="${TOOL_KEYS[key]}"]`).checked = true;
    sheet.draw();
  }
}

drawing.addEventListener("change", drawingChanged);
onClick("undo", () => drawing.undo());
onClick("redo", () => drawing.redo());
onClick("clear", () => drawing.change([]));
onClick("save", save);
onClick("open", () => find("file").click());
onClick("add", () => {
  const unused = NEXT_MODELS.find((name) => panels.every((panel) => panel.offer.name !== name));
  addPanel({ model: unused }).part("model").focus();
});
find("file").addEventListener("change", open);
find("folds").addEventListener("change", () => panels.forEach((panel) => panel.refresh()));
addEventListener("keydown", shortcut);

addEventListener("beforeunload", (event) => {
  if (drawing.unsaved) event.preventDefault();
});

offerPresets();
drawing.restore(kept.drawing ?? { points: (await ask("preset", preset)).points ?? [] });
find("folds").value = kept.folds ?? 5;
for (const settings of kept.panels ?? FIRST_MODELS.map((model) => ({ model }))) {
  if (page.offers.some((offer) => offer.name === settings.model)) addPanel(settings);
}
remember(() => ({
  drawing: drawing.state,
  brush: sheet.brush,
  preset,
  folds: page.folds,
  panels: panels.map((panel) => panel.settings),
}));
