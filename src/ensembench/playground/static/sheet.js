import { Plot } from "./plot.js";
import { addSlider } from "./slider.js";

const KEY_STEP = 0.15;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** The sheet and its brush. */
export class Sheet {
  #radius;
  #spray;
  #cursor = null;
  #strokeHasChanged = false;

  constructor(drawing, say, { radius = 0.3, spray = 3, tool = "0" } = {}) {
    Object.assign(this, { drawing, say });
    this.#radius = radius;
    this.#spray = spray;
    document.querySelector(`#tools [value="${tool}"]`).checked = true;
    const canvas = document.querySelector("#sheet");
    this.plot = new Plot(canvas, drawing.extent, () => this.draw());
    this.paintOn(this.plot, true);
    canvas.addEventListener("pointermove", (event) => this.#point(this.plot.place(event)));
    canvas.addEventListener("pointerleave", () => this.#point(null));
    canvas.addEventListener("focus", () => this.#point(this.#cursor ?? [0, 0]));
    canvas.addEventListener("blur", () => this.#point(null));
    canvas.addEventListener("keydown", (event) => this.#press(event));
    drawing.addEventListener("change", () => this.draw());

    const brush = document.querySelector("#brush");
    const size = { title: "Brush size", low: 0.05, high: 1.2, start: radius };
    const dab = { title: "Points per dab", low: 1, high: 12, start: spray, whole: true };
    addSlider(brush, size, (value) => (this.#radius = value));
    addSlider(brush, dab, (value) => (this.#spray = value));
  }

  /** Lets the brush work on a plot. Without `touch`, a finger there scrolls the page. */
  paintOn(plot, touch) {
    let stroke = null;
    plot.canvas.addEventListener("pointerdown", (event) => {
      if (event.button || !event.isPrimary || (event.pointerType === "touch" && !touch)) return;
      plot.canvas.setPointerCapture(event.pointerId);
      stroke = { pointer: event.pointerId, last: plot.place(event) };
      this.#strokeHasChanged = false;
      this.#dab(stroke.last);
    });
    plot.canvas.addEventListener("pointermove", (event) => {
      if (stroke?.pointer === event.pointerId) stroke.last = this.#drag(stroke.last, plot.place(event));
    });
    for (const end of ["pointerup", "pointercancel"]) {
      plot.canvas.addEventListener(end, (event) => {
        if (stroke?.pointer === event.pointerId) stroke = null;
      });
    }
  }

  draw() {
    const { plot } = this;
    plot.clear();
    plot.axes();
    for (const point of this.drawing.points) plot.point(point);
    if (this.#cursor) {
      const radius = (this.#radius * plot.size) / (2 * plot.extent);
      plot.ring(this.#cursor, radius, { dash: this.#tool === "erase" ? [4, 3] : [] });
    }
  }

  get brush() {
    return { radius: this.#radius, spray: this.#spray, tool: this.#tool };
  }

  get #tool() {
    return document.querySelector("#tools :checked").value;
  }

  #point(place) {
    this.#cursor = place;
    this.draw();
  }

  // Dabs are spaced by distance, so a quick stroke is as dense as a slow one.
  #drag(from, to) {
    const spacing = this.#radius * (this.#tool === "erase" ? 0.25 : 0.6);
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    let last = from;
    for (let gone = spacing; gone <= length; gone += spacing) {
      last = from.map((start, axis) => start + ((to[axis] - start) * gone) / length);
      this.#dab(last);
    }
    return last;
  }

  #dab(centre) {
    const { drawing } = this;
    const points = this.#tool === "erase" ? this.#erased(centre) : this.#sprayed(centre);
    if (points.length !== drawing.points.length) {
      drawing.change(points, this.#strokeHasChanged);
      this.#strokeHasChanged = true;
    }
    if (points.length === drawing.mostPoints) {
      this.say(`The sheet is full, at ${drawing.mostPoints} points. Erase some to paint more.`);
    }
  }

  #erased([x1, x2]) {
    return this.drawing.points.filter(([a, b]) => Math.hypot(a - x1, b - x2) > this.#radius);
  }

  #sprayed([x1, x2]) {
    const fresh = Array.from({ length: this.#spray }, () => {
      // A single point lands just where it is put.
      const reach = this.#spray > 1 ? this.#radius * Math.sqrt(Math.random()) : 0;
      const angle = 2 * Math.PI * Math.random();
      const place = [x1 + reach * Math.cos(angle), x2 + reach * Math.sin(angle)];
      return [...place.map((value) => Number(value.toFixed(4))), Number(this.#tool)];
    });
    const inside = fresh.filter((point) => this.drawing.holds(point));
    return [...this.drawing.points, ...inside].slice(0, this.drawing.mostPoints);
  }

  #press(event) {
    const [arrow, dab] = [ARROWS[event.key], event.key === " " || event.key === "Enter"];
    if (!(arrow || dab) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const from = this.#cursor ?? [0, 0];
    const to = from.map((start, axis) => start + KEY_STEP * (arrow?.[axis] ?? 0));
    this.#point(this.drawing.holds(to) ? to : from);
    if (!event.repeat) this.#strokeHasChanged = false;
    if (dab || event.shiftKey) this.#dab(this.#cursor);
  }
}
