// Paints shapes on a canvas, through a view.
import {showNumber} from "./numbers.js";
import {glides} from "./tracks.js";

// As include/stampede/draw.h has them.
export const NAMED_COLOURS = {
  ink: 0x1f2937,
  grey: 0x8a94a3,
  ground: 0xe3e7ed,
  paper: 0xfdfdfe,
  blue: 0x2563eb,
  orange: 0xea7317,
  green: 0x16a05a,
  red: 0xdc2f3c,
  purple: 0x9347e0,
  yellow: 0xe0b000,
};
const MOST_LABELS = 300;

// From a task's colour to the present theme's.
export function themeColours() {
  const style = getComputedStyle(document.documentElement);
  return new Map(
    Object.entries(NAMED_COLOURS).map(([name, rgb]) => [rgb, style.getPropertyValue(`--${name}`)]));
}

export class Painter {
  // `view` is a shape whose a and b are the picture's bottom left and top right.
  constructor(canvas, view, colours, ticksInFrame) {
    const [width, height] = [canvas.width / devicePixelRatio, canvas.height / devicePixelRatio];
    const [wide, high] = [view.bx - view.ax, view.by - view.ay];
    const scale = Math.min(width / Math.abs(wide), height / Math.abs(high));
    Object.assign(this, {width, height, scale, colours, ticksInFrame, labels: []});
    this.across = Math.max(Math.abs(wide), Math.abs(high));
    this.x = (x) => width / 2 + (x - view.ax - wide / 2) * scale * (wide < 0 ? -1 : 1);
    this.y = (y) => height / 2 - (y - view.ay - high / 2) * scale * (high < 0 ? -1 : 1);
    this.pen = canvas.getContext("2d");
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pen.clearRect(0, 0, width, height);
    Object.assign(this.pen, {
      lineCap: "round",
      lineJoin: "round",
      textAlign: "center",
      textBaseline: "middle",
      font: `500 11.5px ${getComputedStyle(document.body).fontFamily}`,
    });
  }

  useColour(colour) {
    const rgb = colour & 0xffffff;
    this.pen.fillStyle = this.pen.strokeStyle =
      this.colours.get(rgb) || `#${rgb.toString(16).padStart(6, "0")}`;
    this.pen.globalAlpha = 1 - (colour >> 24) / 127;
  }

  // Boxes of one colour are filled together, so that no seams show between a level's cells.
  paint(shapes) {
    let boxes = 0;
    shapes.forEach((shape, i) => {
      if (boxes === 0) {
        this.useColour(shape.colour);
        this.pen.beginPath();
      }
      this[shape.kind](
        shape, this.x(shape.ax), this.y(shape.ay), this.x(shape.bx), this.y(shape.by));
      if (shape.kind !== "box") return;
      const next = shapes[i + 1];
      boxes = next && next.kind === "box" && next.colour === shape.colour ? boxes + 1 : 0;
      if (boxes === 0) this.pen.fill();
    });
  }

  stroke(width) {
    this.pen.lineWidth = width;
    this.pen.stroke();
  }

  polygon(...points) {
    points.forEach((point) => this.pen.lineTo(...point));
    this.pen.fill();
  }

  circle({size}, x, y) {
    this.pen.arc(x, y, size > 0 ? Math.max(size * this.scale, 1.25) : 0, 0, 2 * Math.PI);
    this.pen.fill();
  }

  ring({size}, x, y) {
    this.pen.arc(x, y, Math.abs(size) * this.scale, 0, 2 * Math.PI);
    this.stroke(1.25);
  }

  line({size}, x, y, toX, toY) {
    this.pen.moveTo(x, y);
    this.pen.lineTo(toX, toY);
    this.stroke(Math.max(size * this.scale, 1.25));
  }

  arrow(shape, x, y, toX, toY) {
    const length = Math.hypot(toX - x, toY - y);
    const head = Math.min(7, length / 2) / length;
    const [backX, backY] = [(x - toX) * head, (y - toY) * head];
    this.pen.moveTo(x, y);
    this.pen.lineTo(toX, toY);
    this.pen.moveTo(toX + backX - backY / 2, toY + backY + backX / 2);
    this.pen.lineTo(toX, toY);
    this.pen.lineTo(toX + backX + backY / 2, toY + backY - backX / 2);
    this.stroke(1.75);
  }

  trace(points) {
    points.forEach(([x, y], i) => this.pen[i === 0 ? "moveTo" : "lineTo"](this.x(x), this.y(y)));
    this.pen.closePath();
  }

  // One that is seen at a slant has `points`.
  box({points}, x, y, toX, toY) {
    if (points)
      this.trace(points);
    else
      this.pen.rect(Math.min(x, toX), Math.min(y, toY), Math.abs(toX - x), Math.abs(toY - y));
  }

  loop({points, width}) {
    this.trace(points);
    this.stroke(width);
  }

  triangle({cx, cy}, x, y, toX, toY) {
    this.polygon([x, y], [toX, toY], [this.x(cx), this.y(cy)]);
  }

  // It is never too small to show where it points.
  pointer(shape, x, y, toX, toY) {
    const length = Math.hypot(toX - x, toY - y);
    const [dx, dy] =
      length > 0 ? [toX - x, toY - y].map((part) => part * Math.max(4 / length, 1)) : [4, 0];
    const corner = (ahead, aside) => [x + ahead * dx - aside * dy, y + ahead * dy + aside * dx];
    this.polygon(corner(1, 0), corner(-0.75, 0.66), corner(-0.4, 0), corner(-0.75, -0.66));
  }

  trail(shape, x, y) {
    const points = [[x, y]];
    for (let at = shape.row || shape;
         at && points.length <= 1 + shape.number / this.ticksInFrame;) {
      const [ax, ay] = shape.place ? shape.place(at) : [at.ax, at.ay];
      points.push([this.x(ax), this.y(ay)]);
      at = at.last && glides(at.last, this.across) && at.last;
    }
    const piece = Math.ceil(points.length / 6);
    const opacity = 0.7 * this.pen.globalAlpha;
    this.pen.lineCap = "butt";
    for (let first = 0; first < points.length - 1; first += piece) {
      this.pen.globalAlpha = opacity * (1 - first / points.length);
      this.pen.beginPath();
      points.slice(first, first + piece + 1).forEach((point) => this.pen.lineTo(...point));
      this.stroke(1.5);
    }
    this.pen.lineCap = "round";
  }

  label({text, colour}, x, y) {
    if (x > -100 && x < this.width + 100 && y > -20 && y < this.height + 20)
      this.labels.push({text, colour, x, y});
  }

  number(shape, x, y) {
    this.label({...shape, text: showNumber(shape.number, 4) + shape.text}, x, y);
  }

  view() {}

  title() {}

  // Labels go on top of all else. Of two that overlap, the one that was drawn later is shown.
  finish() {
    const shown = [];
    for (const label of this.labels.reverse()) {
      const {text, colour, x, y} = label;
      label.half = this.pen.measureText(text).width / 2 + 2;
      const clashes = (other) =>
        Math.abs(other.x - x) < other.half + label.half && Math.abs(other.y - y) < 12;
      if (shown.length === MOST_LABELS || shown.some(clashes)) continue;
      shown.push(label);
      this.useColour(NAMED_COLOURS.paper | 48 << 24);
      this.pen.lineWidth = 3;
      if ((colour & 0xffffff) !== NAMED_COLOURS.paper) this.pen.strokeText(text, x, y);
      this.useColour(colour);
      this.pen.fillText(text, x, y);
    }
  }

  // Outlines what another view shows.
  mark({ax, ay, bx, by}) {
    this.useColour(NAMED_COLOURS.ink | 72 << 24);
    this.pen.beginPath();
    this.box({}, this.x(ax), this.y(ay), this.x(bx), this.y(by));
    this.stroke(1);
  }
}
