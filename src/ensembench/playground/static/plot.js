// Okabe and Ito's blue and orange, as in the report. The classes differ in shape as well.
const COLOURS = [[0, 114, 178], [230, 159, 0]];
const EDGES = ["#ffffff", "#7a5200"];
const INK = "#1d2430";
const SHADE_PIXELS = 289;

/** A square canvas on which everything is placed in the sheet's coordinates. */
export class Plot {
  constructor(canvas, extent, redraw) {
    Object.assign(this, { canvas, extent, pen: canvas.getContext("2d") });
    new ResizeObserver(redraw).observe(canvas);
  }

  clear() {
    this.size = this.canvas.clientWidth || 1;
    this.canvas.width = this.canvas.height = Math.round(this.size * devicePixelRatio);
    this.pen.scale(this.canvas.width / this.size, this.canvas.width / this.size);
    this.radius = Math.max(2.4, this.size / 115);
  }

  pixel([x1, x2]) {
    const scale = this.size / (2 * this.extent);
    return [(x1 + this.extent) * scale, (this.extent - x2) * scale];
  }

  place(event) {
    const box = this.canvas.getBoundingClientRect();
    const across = (event.clientX - box.left) / box.width;
    const down = (event.clientY - box.top) / box.height;
    return [(2 * across - 1) * this.extent, (1 - 2 * down) * this.extent];
  }

  #stroke(trace, { colour = INK, width = 1, dash = [] }) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
    this.pen.setLineDash(dash);
    this.pen.beginPath();
    trace(this.pen);
    this.pen.stroke();
  }

  line(from, to, style) {
    this.#stroke((pen) => {
      pen.moveTo(...this.pixel(from));
      pen.lineTo(...this.pixel(to));
    }, style);
  }

  ring(place, radius, style = {}) {
    this.#stroke((pen) => pen.arc(...this.pixel(place), radius, 0, 2 * Math.PI), style);
  }

  cross(place) {
    const [x, y] = this.pixel(place);
    const arm = this.radius + 1;
    this.#stroke((pen) => {
      for (const slope of [1, -1]) {
        pen.moveTo(x - arm, y - slope * arm);
        pen.lineTo(x + arm, y + slope * arm);
      }
    }, { width: 1.4 });
  }

  diamond(place) {
    this.#polygon(place, 9, 4, { colour: INK, width: 2 }, "white");
  }

  point(point, growth = 1) {
    const [label, radius] = [point[2], this.radius * growth];
    const [edge, fill] = [{ colour: EDGES[label], width: 0.9 }, `rgb(${COLOURS[label]})`];
    if (label) return this.#polygon(point, 1.35 * radius, 3, edge, fill);
    this.ring(point, radius, edge);
    this.pen.fillStyle = fill;
    this.pen.fill();
  }

  #polygon(place, radius, corners, edge, fill) {
    const [x, y] = this.pixel(place);
    this.#stroke((pen) => {
      for (let corner = 0; corner < corners; corner++) {
        const angle = (2 * Math.PI * corner) / corners;
        pen.lineTo(x + radius * Math.sin(angle), y - radius * Math.cos(angle));
      }
      pen.closePath();
    }, edge);
    this.pen.fillStyle = fill;
    this.pen.fill();
  }

  axes() {
    const [end, style] = [this.extent, { colour: "#e6e9ee" }];
    Object.assign(this.pen, { fillStyle: "#566070", font: "11px system-ui, sans-serif" });
    for (let at = 1 - end; at < end; at++) {
      this.line([at, -end], [at, end], style);
      this.line([-end, at], [end, at], style);
      const text = String(at).replace("-", "−");
      this.pen.fillText(text, this.pixel([at, 0])[0] + 3, this.size - 4);
      this.pen.fillText(text, 4, this.pixel([0, at])[1] - 3);
    }
  }

  field(field, margins) {
    this.pen.drawImage(field.shade, 0, 0, this.size, this.size);
    for (const level of margins ? [-1, 1] : []) {
      this.#contour(field.contour(level), { width: 0.9, dash: [4, 3] });
    }
    this.#contour(field.contour(0), { width: 1.8 });
  }

  #contour(lines, style) {
    this.#stroke((pen) => {
      for (const line of lines) {
        line.forEach(([x, y], at) => pen[at ? "lineTo" : "moveTo"](x * this.size, y * this.size));
      }
    }, style);
  }
}

/** A model's output on a square grid, row by row from the top left. Positive is class 1. */
export class Field {
  #contours = new Map();

  constructor(values) {
    this.values = values;
    this.side = Math.round(Math.sqrt(values.length));
    this.shade = this.#shade();
  }

  #between(across, down) {
    const { side, values } = this;
    const [x, y] = [across * (side - 1), down * (side - 1)];
    const at = Math.floor(y) * side + Math.floor(x);
    const along = (start) => values[start] + (values[start + 1] - values[start]) * (x % 1);
    return along(at) + (along(at + side) - along(at)) * (y % 1);
  }

  #shade() {
    // A few huge outputs in the corners should not bleach the rest.
    const sizes = Float64Array.from(this.values, Math.abs).sort();
    const strong = sizes[Math.floor(0.85 * sizes.length)] || 1;
    const image = new ImageData(SHADE_PIXELS, SHADE_PIXELS);
    for (let at = 0; at < SHADE_PIXELS ** 2; at++) {
      const [column, row] = [at % SHADE_PIXELS, Math.floor(at / SHADE_PIXELS)];
      const value = this.#between((column + 0.5) / SHADE_PIXELS, (row + 0.5) / SHADE_PIXELS);
      image.data.set(COLOURS[Number(value > 0)], 4 * at);
      image.data[4 * at + 3] = 22 + 72 * Math.min(Math.abs(value) / strong, 1);
    }
    const canvas = new OffscreenCanvas(SHADE_PIXELS, SHADE_PIXELS);
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }

  /** The lines where the output is `level`, in fractions of the side. */
  contour(level) {
    if (!this.#contours.has(level)) this.#contours.set(level, this.#trace(level));
    return this.#contours.get(level);
  }

  // Marching squares. The pieces are joined end to end, so that dashes run along a whole line.
  #trace(level) {
    const { side, values } = this;
    const [places, links] = [new Map(), new Map()];
    const crossing = (from, to) => {
      if (values[from] > level === values[to] > level) return [];
      const share = (level - values[from]) / (values[to] - values[from]);
      const [across, down] = to - from === 1 ? [share, 0] : [0, share];
      const edge = `${from} ${to}`;
      const place = [(from % side) + across, Math.floor(from / side) + down];
      places.set(edge, place.map((each) => each / (side - 1)));
      if (!links.has(edge)) links.set(edge, new Set());
      return [edge];
    };
    for (let at = 0; at < side * (side - 1); at++) {
      if (at % side === side - 1) continue;
      const [right, below, last] = [at + 1, at + side, at + side + 1];
      const sides = [[at, right], [right, last], [below, last], [at, below]];
      const edges = sides.flatMap(([from, to]) => crossing(from, to));
      edges.forEach((edge, index) => links.get(edge).add(edges[index ^ 1]));
    }
    const lines = [];
    for (let [edge, onward] of [...links].sort((a, b) => a[1].size - b[1].size)) {
      const line = [places.get(edge)];
      while (onward.size) {
        const [next] = onward;
        onward.delete(next);
        links.get(next).delete(edge);
        [edge, onward] = [next, links.get(next)];
        line.push(places.get(edge));
      }
      if (line.length > 1) lines.push(line);
    }
    return lines;
  }
}
