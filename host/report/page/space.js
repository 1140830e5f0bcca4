// Shows a drawing that has height. An eye turns its shapes into flat ones, for the painter.
import {rangeOf, showNumber} from "./numbers.js";
import {NAMED_COLOURS} from "./painter.js";

// In radians: the turn about z, and how far the eye looks down.
export const OBLIQUE = {
  turn: 0.45,
  tilt: 0.5
};
export const SIDE = {
  turn: 0,
  tilt: 0
};
const ROUND_STEPS = 32;
const SHADOW_OPACITY = 0.22;

const plus = (a, b, factor) => a.map((part, i) => part + factor * b[i]);
const crossOf = ([x, y, z], [u, v, w]) => [y * w - z * v, z * u - x * w, x * v - y * u];
const unitOf = (a) => a.map((part) => part / Math.hypot(...a));
const onGround = ([x, y]) => [x, y, 0];

// Multiplies a colour's opacity.
function fainter(colour, opacity) {
  return colour & 0xffffff | Math.round(127 - (127 - (colour >> 24)) * opacity) << 24;
}

function shadowColour({colour}, opacity) {
  return fainter(NAMED_COLOURS.ink | colour & 0x7f000000, opacity);
}

function roundOf(centre, radius, axis) {
  const level = axis[0] === 0 && axis[1] === 0;
  const first = level ? [1, 0, 0] : unitOf(crossOf(axis, [0, 0, 1]));
  const second = level ? [0, 1, 0] : unitOf(crossOf(axis, first));
  return Array.from({length: ROUND_STEPS}, (_, step) => {
    const angle = 2 * Math.PI * step / ROUND_STEPS;
    return plus(plus(centre, first, radius * Math.cos(angle)), second, radius * Math.sin(angle));
  });
}

// A box's corners. Bits 0, 1 and 2 of an index choose the high x, y and z.
function cornersOf({ax, ay, az, bx, by, bz}) {
  const ranges = [[ax, bx], [ay, by], [az, bz]].map((ends) => ends.sort((a, b) => a - b));
  return Array.from({length: 8}, (_, i) => ranges.map((ends, axis) => ends[i >> axis & 1]));
}

// The points that a shape is made of. A ring's are on its rim.
function pointsOf(shape) {
  const {kind, ax, ay, az, bx, by, bz, cx, cy, cz, size} = shape;
  const points = [[ax, ay, az], [bx, by, bz], [cx, cy, cz]];
  if (kind === "ring") return roundOf(points[0], size, points[2]);
  if (kind === "box") return cornersOf(shape);
  return points.slice(0, {triangle: 3, line: 2, arrow: 2, pointer: 2}[kind] || 1);
}

// The lowest and highest z of the shapes and the ground, with some room.
export function heightsOf(shapes) {
  const heights = shapes.filter((shape) => shape.spatial).flatMap((shape) => {
    const reach = Math.abs(shape.size);
    const zs = shape.kind === "ring" ? [shape.az] : pointsOf(shape).map((point) => point[2]);
    return [Math.min(...zs) - reach, Math.max(...zs) + reach];
  });
  const [low, high] = rangeOf([0, ...heights]);
  return {az: 1.05 * low, bz: 1.05 * high};
}

// The multiples of `step` in a range.
function marksIn(low, high, step) {
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => (first + i) * step);
}

// The least of 1, 2, 5, 10 and so on that is at least this.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}

// A parallel projection, in which the box `view` fills `this.view`.
export class Eye {
  constructor(view, {turn, tilt}) {
    // A view may have an axis reversed, as a level has y.
    const signs = [view.bx < view.ax ? -1 : 1, view.by < view.ay ? -1 : 1];
    const right = [signs[0] * Math.cos(turn), -signs[1] * Math.sin(turn), 0];
    const ahead = [signs[0] * Math.sin(turn), signs[1] * Math.cos(turn), 0];
    const along = ([x, y, z]) => (point) => x * point[0] + y * point[1] + z * point[2];
    const lean = (level, up) => plus([0, 0, up], ahead, level);
    const [x, y] = [along(right), along(lean(Math.sin(tilt), Math.cos(tilt)))];
    this.place = (point) => [x(point), y(point)];
    this.depth = along(lean(Math.cos(tilt), -Math.sin(tilt)));
    this.seesGround = tilt > 0;
    Object.assign(this, {right, ahead, tilt});
    const corners = cornersOf(view);
    const [[left, far], [low, high]] = [x, y].map((axis) => rangeOf(corners.map(axis)));
    const room = 0.02 * Math.max(far - left, high - low) || 1;
    this.view = {ax: left - room, ay: low - room, bx: far + room, by: high + room};
  }

  // The same kind of shape, at the points' places in the picture.
  flat(shape, points) {
    const [[ax, ay], [bx, by] = [0, 0], [cx, cy] = [0, 0]] = points.map(this.place);
    return {...shape, ax, ay, bx, by, cx, cy};
  }

  thread(from, to, colour) {
    return this.flat({kind: "line", size: 0, colour}, [from, to]);
  }

  // Filled, or else an outline that is `width` pixels wide.
  outline(points, colour, width) {
    return {kind: width ? "loop" : "box", points: points.map(this.place), colour, width};
  }

  // The three sides that face the eye, the upright ones in shade.
  block({colour}, corners) {
    const sides = [[0, 2, 6, 4], [0, 1, 5, 4], [0, 1, 3, 2]].map((side, axis) => {
      const high = this.depth(corners[1 << axis]) < this.depth(corners[0]);
      return side.map((i) => corners[high ? i | 1 << axis : i]);
    });
    return sides.flatMap((side, axis) => {
      const shade = fainter(colour & 0x7f000000, [0.3, 0.15, 0][axis]);
      return [this.outline(side, colour), this.outline(side, shade)];
    });
  }

  // The shape itself or, with `move`, its image somewhere else.
  body(shape, points, move = (point) => point) {
    const {kind, colour, size, spatial} = shape;
    const moved = points.map(move);
    if (kind === "circle" && !spatial)
      return [this.outline(roundOf(moved[0], Math.max(size, 0), [0, 0, 1]), colour)];
    if (kind === "ring") return [this.outline(moved, colour, spatial ? 2.5 : 1.25)];
    if (kind === "box" && spatial) return this.block(shape, moved);
    if (kind === "box") return [this.outline([0, 1, 3, 2].map((i) => moved[i]), colour)];
    const place = ({ax, ay, az}) => this.place(move([ax, ay, az]));
    const flat = {...this.flat(shape, moved), place};
    if (kind !== "pointer") return [flat];
    // A pointer keeps its size, even when it points at the eye.
    const length = Math.hypot(...plus(points[1], points[0], -1));
    const angle = Math.atan2(flat.by - flat.ay, flat.bx - flat.ax);
    const [bx, by] = plus([flat.ax, flat.ay], [Math.cos(angle), Math.sin(angle)], length);
    return [{...flat, bx, by}];
  }

  // What lies straight below, and a thread down to it from what is small enough to have one place.
  shadow(shape, points) {
    const {kind, ax, ay, az} = shape;
    if (kind === "label" || kind === "number") return [];
    const colour = shadowColour(shape, SHADOW_OPACITY);
    const shadow = this.body({...shape, colour, spatial: false}, points, onGround);
    if (!["circle", "ring", "pointer"].includes(kind)) return shadow;
    return [...shadow, this.thread([ax, ay, az], [ax, ay, 0], fainter(shape.colour, 0.5))];
  }

  // A square of the ground that covers the picture: its middle, and half of its side.
  groundIn({width, height, scale}) {
    const {ax, ay, bx, by} = this.view;
    const stretch = 1 / Math.sin(this.tilt);
    const [x, y] =
      plus(plus([0, 0], this.right, (ax + bx) / 2), this.ahead, stretch * (ay + by) / 2);
    return {x, y, reach: Math.hypot(width, stretch * height) / 2 / scale};
  }

  // Squares on the ground or, from the side, numbered lines of equal height.
  rulings(painter) {
    const colour = fainter(NAMED_COLOURS.grey, this.seesGround ? 0.18 : 0.25);
    const step = roundStep((this.seesGround ? 48 : 16) / painter.scale);
    if (!(step > 0 && step < Infinity)) return [];
    if (this.seesGround) {
      const {x, y, reach} = this.groundIn(painter);
      return [
        ...marksIn(x - reach, x + reach, step)
          .map((at) => this.thread([at, y - reach, 0], [at, y + reach, 0], colour)),
        ...marksIn(y - reach, y + reach, step)
          .map((at) => this.thread([x - reach, at, 0], [x + reach, at, 0], colour)),
      ];
    }
    const [middle, half] = [(this.view.ax + this.view.bx) / 2, painter.width / 2 / painter.scale];
    const [left, right] = [middle - half + 36 / painter.scale, middle + half];
    return marksIn(this.view.ay, this.view.by, step).flatMap((z) => {
      const line = {kind: "line", size: 0, ax: left, ay: z, bx: right, by: z};
      const label = {...line, kind: "label", ax: left - 18 / painter.scale, text: showNumber(z)};
      return [
        {...line, colour: z === 0 ? NAMED_COLOURS.grey : colour},
        {...label, colour: NAMED_COLOURS.grey}
      ];
    });
  }

  // Shapes without height lie on the ground. The others are painted in the order of their farthest
  // points, so that a floor or a platform never hides what stands on it.
  paint(painter, shapes) {
    const all = shapes.map((shape) => ({shape, points: pointsOf(shape)}));
    const raised = all.filter(({shape}) => shape.spatial);
    const bodies = (some) => some.flatMap(({shape, points}) => this.body(shape, points));
    for (const each of raised) each.depth = Math.max(...each.points.map(this.depth));
    raised.sort((a, b) => b.depth - a.depth || 0);
    if (this.seesGround) painter.paint(bodies(all.filter(({shape}) => !shape.spatial)));
    painter.paint(this.rulings(painter));
    if (this.seesGround)
      painter.paint(raised.flatMap(({shape, points}) => this.shadow(shape, points)));
    painter.paint(bodies(raised));
  }
}

// For the painter, which sees from above: a ring that leans becomes its outline.
export function fromAbove(shape) {
  if (!shape.spatial || shape.kind !== "ring") return shape;
  return {kind: "loop", points: pointsOf(shape), colour: shape.colour, width: 2};
}
