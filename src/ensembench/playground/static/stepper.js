const PLAY_MILLISECONDS = 450;

/** A booster's controls for going through its rounds. */
export class Stepper {
  #playing = false;
  #timer;

  constructor(element, onRound, onView) {
    this.element = element;
    this.onRound = onRound;
    this.part = (name) => element.querySelector(`.${name}`);
    this.range = this.part("round");
    const byHand = (number) => {
      this.#play(false);
      this.#goTo(number);
    };
    this.part("stepping").addEventListener("change", () => byHand(1));
    this.range.addEventListener("input", () => byHand(this.round));
    this.part("previous").addEventListener("click", () => byHand(this.round - 1));
    this.part("next").addEventListener("click", () => byHand(this.round + 1));
    this.part("alone").addEventListener("change", onView);
    this.part("play").addEventListener("click", () => {
      this.#play(!this.#playing);
      if (this.#playing) this.#goTo((this.round % Number(this.range.max)) + 1);
    });
  }

  /** The round to show, or null for the whole model. */
  get round() {
    return this.part("stepping").checked ? this.range.valueAsNumber : null;
  }

  get showsLearner() {
    return this.part("alone").checked;
  }

  reset(offered, round = null, showsLearner = false) {
    this.#play(false);
    this.element.hidden = !offered;
    this.part("stepping").checked = round !== null;
    this.part("stepper").hidden = round === null;
    this.part("alone").checked = showsLearner;
    this.range.max = Math.max(round, 100);
    this.range.value = round ?? 1;
  }

  /** Takes note of the round that has just been drawn, if any, and plays on from it. */
  show(round) {
    if (round) this.range.max = round.of;
    clearTimeout(this.#timer);
    if (!round || round.number === round.of) this.#play(false);
    if (this.#playing) this.#timer = setTimeout(() => this.#goTo(this.round + 1), PLAY_MILLISECONDS);
  }

  #goTo(number) {
    this.range.value = number;
    this.part("stepper").hidden = this.round === null;
    this.onRound();
  }

  #play(playing) {
    clearTimeout(this.#timer);
    this.#playing = playing;
    this.part("play").textContent = playing ? "Pause" : "Play";
  }
}
