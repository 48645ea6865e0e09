const MOST_UNDOS = 100;
// So many of the largest drawings still fit in a tab's storage.
const MOST_REPLACED = 20;
const HEADER = "x1,x2,label";

/** The points, each `[x1, x2, label]`, and their history. No list is ever changed in place. */
export class Drawing extends EventTarget {
  points = [];
  past = [];
  future = [];
  // Those that a file or a preset can give back.
  #safe = new WeakSet();
  // Unsaved paintings that a file or a preset has replaced.
  #replaced = [];

  constructor(extent, mostPoints) {
    super();
    Object.assign(this, { extent, mostPoints });
  }

  /** With `continued`, one Undo takes back this change together with the last. */
  change(points, continued = false) {
    if (!continued) this.past = [...this.past, this.points].slice(-MOST_UNDOS);
    this.future = [];
    this.show(points);
  }

  /** Like `change`, for the points of a file or a preset. */
  replace(points, continued = false) {
    if (this.#painted) this.#replaced = [...this.#replaced, this.points].slice(-MOST_REPLACED);
    this.change(this.markSafe(points), continued);
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.points);
    this.show(from.pop());
  }

  show(points) {
    this.points = points;
    this.#replaced = this.#replaced.filter((painting) => painting !== points);
    this.dispatchEvent(new Event("change"));
  }

  markSafe(points) {
    this.#safe.add(points);
    return points;
  }

  get #painted() {
    return this.points.length > 0 && !this.#safe.has(this.points);
  }

  /** Whether leaving the page would lose a painting. */
  get unsaved() {
    return this.#painted || this.#replaced.length > 0;
  }

  /** What `restore` needs to bring back the points, and through Undo the replaced paintings. */
  get state() {
    return { points: this.points, painted: this.#painted, replaced: this.#replaced };
  }

  restore({ points, painted = false, replaced = [] }) {
    [this.past, this.#replaced] = [[...replaced], replaced];
    this.show(painted ? points : this.markSafe(points));
  }

  toCsv() {
    return `${[HEADER, ...this.points].join("\n")}\n`;
  }

  holds([x1, x2]) {
    return Math.abs(x1) <= this.extent && Math.abs(x2) <= this.extent;
  }
}
