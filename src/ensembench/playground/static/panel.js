import { ask } from "./api.js";
import { Field, Plot } from "./plot.js";
import { meanAndSpread } from "./scoreboard.js";
import { addSlider } from "./slider.js";
import { Stepper } from "./stepper.js";
import { story } from "./story.js";

// Cross-validation waits until the hand has rested this long.
const REST_MILLISECONDS = 250;

/** One model: its picture, its sliders and its scores. */
export class Panel {
  id = crypto.randomUUID();
  scores = null;
  stale = true;
  #shown = null;
  #fitting = false;
  #outdated = false;
  #scoring = new AbortController();

  constructor(page, name) {
    this.page = page;
    this.element = document.querySelector("#panel").content.firstElementChild.cloneNode(true);
    this.part = (part) => this.element.querySelector(`.${part}`);
    this.plot = new Plot(this.element.querySelector("canvas"), page.drawing.extent, () => this.draw());
    this.stepper = new Stepper(this.part("rounds"), () => this.#fit(), () => this.#render());
    const choice = this.part("model");
    for (const group of new Set(page.offers.map((offer) => offer.group))) {
      const options = Object.assign(document.createElement("optgroup"), { label: group });
      for (const offer of page.offers) {
        if (offer.group === group) options.append(new Option(offer.title, offer.name));
      }
      choice.append(options);
    }
    choice.value = name;
    choice.addEventListener("change", () => this.choose());
  }

  /** All that `choose` needs to set up the same panel again. */
  get settings() {
    const { round, showsLearner } = this.stepper;
    return { model: this.offer.name, params: this.params, round, showsLearner };
  }

  choose({ params = {}, round = null, showsLearner = false } = {}) {
    this.offer = this.page.offers.find((offer) => offer.name === this.part("model").value);
    this.params = {};
    this.element.setAttribute("aria-label", this.offer.title);
    this.part("hint").textContent = this.offer.hint;
    this.part("settings").replaceChildren();
    for (const slider of this.offer.sliders) {
      const start = (this.params[slider.name] = params[slider.name] ?? slider.start);
      addSlider(this.part("settings"), { ...slider, start }, (value) => {
        this.params[slider.name] = value;
        this.refresh();
      });
    }
    this.stepper.reset(this.offer.rounds, round, showsLearner);
    this.#shown = this.scores = null;
    this.refresh();
  }

  /** Call when the points, the settings or the folds have changed. */
  refresh() {
    this.stale = true;
    this.#render();
    this.#fit();
  }

  remove() {
    this.stepper.reset(false);
    this.#scoring.abort();
    this.element.remove();
  }

  #question() {
    const { drawing, folds } = this.page;
    const { id: panel, offer, params } = this;
    return { panel, model: offer.name, params, points: drawing.points, folds };
  }

  // One question at a time: whatever happens meanwhile is folded into the next.
  async #fit() {
    this.#scoring.abort();
    this.#outdated = true;
    if (this.#fitting) return;
    this.element.classList.toggle("fitting", (this.#fitting = true));
    while (this.#outdated && this.element.isConnected) {
      this.#outdated = false;
      const question = { ...this.#question(), round: this.stepper.round };
      const answer = await ask("picture", question);
      if (answer.superseded) this.#outdated = true;
      else if (question.model === this.offer.name) this.#show(answer, question.points);
    }
    this.element.classList.toggle("fitting", (this.#fitting = false));
    if (this.stale) this.#score();
  }

  async #score() {
    const { signal } = (this.#scoring = new AbortController());
    let answer = { superseded: true };
    while (answer.superseded) {
      await new Promise((resume) => setTimeout(resume, REST_MILLISECONDS));
      if (signal.aborted || !this.element.isConnected) return;
      answer = this.#shown.problem ? {} : await ask("scores", this.#question(), signal);
    }
    if (signal.aborted) return;
    [this.scores, this.stale] = [answer, false];
    this.#tell();
  }

  #show(answer, points) {
    const field = answer.output && new Field(answer.output);
    this.#shown = { ...answer, points, field };
    this.stepper.show(answer.round);
    this.#render();
  }

  get #alone() {
    return Boolean(this.#shown?.round) && this.stepper.showsLearner;
  }

  #render() {
    this.#tell();
    this.draw();
  }

  #tell() {
    const [shown, scores] = [this.#shown, this.scores];
    const write = (part, text) => {
      // A screen reader repeats whatever is written again.
      if (this.part(part).textContent !== text) this.part(part).textContent = text;
    };
    write("problem", shown?.problem ?? "");
    write("facts", shown?.field ? facts(shown, this.#alone) : "");
    write("story", shown?.round ? story(shown.round, this.#alone, this.page.drawing) : "");
    const accuracy = scores?.accuracy && !shown?.problem && meanAndSpread(scores.accuracy);
    const kind = shown?.round ? "CV, all rounds" : "cross-validated";
    write("score", accuracy && !this.#alone ? `${accuracy} % ${kind}` : "");
    const scoreNotes = this.stale ? [] : (scores.notes ?? [scores.problem ?? ""]);
    const notes = shown?.notes ?? [];
    const isNew = (note) => !notes.some((told) => note.endsWith(told.slice(1)));
    write("notes", [...notes, ...scoreNotes.filter(isNew)].join(" ").trim());
    this.part("score").classList.toggle("stale", this.stale);
    const words = shown?.problem ?? this.part("facts").textContent;
    const subject = `${this.#alone ? "one learner of " : ""}${this.offer.title}`;
    this.plot.canvas.setAttribute("aria-label", `Boundary of ${subject}. ${words}`);
    this.page.scoresChanged();
  }

  draw() {
    const [plot, shown, { points }] = [this.plot, this.#shown, this.page.drawing];
    plot.clear();
    if (!shown?.field) return points.forEach((point) => plot.point(point));
    const { round } = shown;
    const alone = this.#alone;
    if (alone) shown.learner ??= new Field(round.learner);
    plot.field(alone ? shown.learner : shown.field, this.offer.margins);

    // The drawing may be a stroke ahead of the fit.
    const present = new Set(points);
    const marked = (rows) => rows.map((row) => shown.points[row]).filter((p) => present.has(p));
    const sizes = alone ? round.learnerWeights : round?.weights;
    const weights = new Map(sizes?.map((weight, row) => [shown.points[row], weight]));
    for (const point of points) {
      const growth = weights.has(point) ? Math.sqrt(weights.get(point) * weights.size) : 1;
      plot.point(point, Math.min(Math.max(growth, 0.4), 6));
    }
    for (const point of marked(shown.vectors)) plot.ring(point, plot.radius + 2.5, { width: 1.1 });
    for (const point of marked(alone ? round.learnerWrong : shown.wrong)) plot.cross(point);
    if (round?.landmark && this.page.drawing.holds(round.landmark)) plot.diamond(round.landmark);
    if (round?.stump && round.onlyClass === null) {
      const [axis, at] = round.stump;
      const ends = [-plot.extent, plot.extent].map((end) => (axis ? [end, at] : [at, end]));
      plot.line(...ends, { width: 1.4, dash: [7, 4] });
    }
  }
}

function facts({ round, complexity, unit, wrong, points }, alone) {
  const errors = `${(alone ? round.learnerWrong : wrong).length} of ${points.length} wrong`;
  if (alone) return `Learner ${round.number} alone · ${errors}`;
  if (round) return `Round ${round.number} of ${round.of} · ${errors}`;
  if (!unit) return errors;
  const named = complexity === 1 ? unit.replace("leaves", "leaf").replace(/s$/, "") : unit;
  return `${complexity} ${named} · ${errors}`;
}
