// A replay's shapes at any moment between its frames. host/report/shapes.c packs them.
import {unpack} from "./numbers.js";

// In the order of STAMPEDE_SHAPE_*.
const SHAPE_KINDS = [
  "circle", "ring", "line", "arrow", "box", "triangle", "pointer", "trail", "label", "number",
  "view", "title"
];
const PLACES = ["ax", "ay", "bx", "by", "cx", "cy", "az", "bz", "cz"];
const COLUMNS = ["kind", "pane", "order", "colour", "text", "spatial", "number", "size", ...PLACES];

// The shape in each row, or null. Its `next` and `last` are the rows beside it.
function shapesOf(packed, texts) {
  const columns =
    COLUMNS.map((name) => Array.isArray(packed[name]) ? unpack(packed[name]) : packed[name] || 0);
  const shapes = unpack(packed.order).map((order, row) => {
    if (Number.isNaN(order)) return null;
    const shape = {owner: packed.owner};
    columns.forEach((column, i) => {
      shape[COLUMNS[i]] = Array.isArray(column) ? column[row] : column;
    });
    return Object.assign(shape, {kind: SHAPE_KINDS[shape.kind], text: texts[shape.text]});
  });
  shapes.forEach(
    (shape, row) => shape && Object.assign(shape, {last: shapes[row - 1], next: shapes[row + 1]}));
  return shapes;
}

function stride(from, to) {
  if (!from || !to) return 0;
  return Math.max(Math.hypot(to.ax - from.ax, to.ay - from.ay, to.az - from.az),
    Math.hypot(to.bx - from.bx, to.by - from.by, to.bz - from.bz));
}

// Whether the shape moves to its next row, and does not jump there, as over a world's edge or to a
// new target. `across` is the size of the picture.
export function glides(shape, across) {
  const {next} = shape;
  if (!next) return false;
  const length = stride(shape, next);
  return length < 0.04 * across ||
    length < 4 * Math.max(stride(shape.last, shape), stride(next, next.next));
}

// The shape a `share` of the way to its next row.
export function between(shape, share, across) {
  if (share === 0 || !glides(shape, across)) return shape;
  const moved = {...shape};
  for (const name of [...PLACES, "size"]) moved[name] += share * (shape.next[name] - shape[name]);
  return moved;
}

// Gives `scene`, and `frames` with each frame's shapes in the order of their painting.
export function unpackDrawing(replay) {
  const frames = Array.from({length: replay.frames}, () => []);
  for (const track of replay.tracks)
    shapesOf(track, replay.texts)
      .forEach((shape, row) => shape && frames[track.first + row].push(shape));
  frames.forEach((shapes) => shapes.sort((a, b) => a.order - b.order));
  return {scene: replay.scene ? shapesOf(replay.scene, replay.texts) : [], frames};
}

// The corners of the box round a shape, as [left, bottom, right, top].
export function boundsOf({kind, ax, ay, bx, by, cx, cy, size}) {
  const reach =
    kind === "pointer" ? Math.hypot(bx - ax, by - ay) : Math.abs(size) / (kind === "line" ? 2 : 1);
  const hasB = ["line", "arrow", "box", "triangle"].includes(kind);
  const xs = [ax, hasB ? bx : ax, kind === "triangle" ? cx : ax];
  const ys = [ay, hasB ? by : ay, kind === "triangle" ? cy : ay];
  return [
    Math.min(...xs) - reach, Math.min(...ys) - reach, Math.max(...xs) + reach,
    Math.max(...ys) + reach
  ];
}
