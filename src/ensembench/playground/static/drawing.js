const MOST_UNDOS = 100;
const HEADER = "x1,x2,label";

/** The points, each `[x1, x2, label]`, and their history. No list is ever changed in place. */
export class Drawing extends EventTarget {
  points = [];
  past = [];
  future = [];
  // Those that a file or a preset can give back.
  #safe = new WeakSet();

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
    this.dispatchEvent(new Event("change"));
  }

  markSafe(points) {
    this.#safe.add(points);
    return points;
  }

  get unsaved() {
    return this.points.length > 0 && !this.#safe.has(this.points);
  }

  toCsv() {
    return `${[HEADER, ...this.points].join("\n")}\n`;
  }

  holds([x1, x2]) {
    return Math.abs(x1) <= this.extent && Math.abs(x2) <= this.extent;
  }
}
