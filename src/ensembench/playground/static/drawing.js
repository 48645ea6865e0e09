const MOST_UNDOS = 100;
const HEADER = "x1,x2,label";

/** The points, each `[x1, x2, label]`, and their history. No list is ever changed in place. */
export class Drawing extends EventTarget {
  points = [];
  past = [];
  future = [];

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

  toCsv() {
    return `${[HEADER, ...this.points].join("\n")}\n`;
  }

  /** The points of a saved drawing. Throws an error that names the line at fault. */
  parseCsv(text) {
    const [header, ...lines] = text.split(/\r?\n/).map((line) => line.trim());
    if (header !== HEADER) throw new Error(`its first line is not ${HEADER}`);
    const points = lines.flatMap((line, index) => {
      if (!line) return [];
      const point = line.split(",").map((cell) => (cell.trim() ? Number(cell) : NaN));
      if (point.length === 3 && this.holds(point) && [0, 1].includes(point[2])) return [point];
      const range = `from −${this.extent} to ${this.extent}`;
      throw new Error(`line ${index + 2} is not two numbers ${range}, then 0 or 1`);
    });
    if (points.length > this.mostPoints) {
      throw new Error(`it has ${points.length} points, and the sheet holds ${this.mostPoints}`);
    }
    return points;
  }

  holds([x1, x2]) {
    return Math.abs(x1) <= this.extent && Math.abs(x2) <= this.extent;
  }
}
