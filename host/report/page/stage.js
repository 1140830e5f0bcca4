// The pictures of a replay: one for each pane that the task draws in, or two if a camera follows
// the watched seat through a scene that has a view of its own. A pane with height has its
// first picture twice, from a slant and from the side.
import {html, whenResized} from "./elements.js";
import {clamp, rangeOf} from "./numbers.js";
import {Painter, themeColours} from "./painter.js";
import {Eye, fromAbove, heightsOf, OBLIQUE, SIDE} from "./space.js";
import {between, boundsOf, unpackDrawing} from "./tracks.js";

export function isView({kind, ax, ay, bx, by}) {
  return kind === "view" && Number.isFinite(ax + ay + bx + by) && (ax !== bx || ay !== by);
}

export function isPainted({kind}) {
  return kind !== "view" && kind !== "title";
}

export function viewOfAll(shapes) {
  const bounds = shapes.filter(isPainted).map(boundsOf);
  const [left, right] = rangeOf(bounds.flatMap((box) => [box[0], box[2]]));
  const [bottom, top] = rangeOf(bounds.flatMap((box) => [box[1], box[3]]));
  if (left > right || bottom > top) return {ax: -1, ay: -1, bx: 1, by: 1};
  const room = 0.05 * Math.max(right - left, top - bottom) || 1;
  return {ax: left - room, ay: bottom - room, bx: right + room, by: top + room};
}

// A view for each frame: the watched seat's or, failing that, any other. Null if there is none.
function cameraOf(frames, watched) {
  const found = frames.map((shapes) => {
    const views = shapes.filter(isView).reverse();
    return views.find((view) => view.owner === watched) || views[0];
  });
  let held = found.find(Boolean);
  return held ? found.map((view) => (held = view || held)) : null;
}

// Each has `viewAt(frame, share)`, and maybe a `title` and the view that it `marks`.
function outlooksOf(scene, frames, watched) {
  const all = [...scene, ...frames.flat()];
  if (!all.some(isPainted)) return [];
  const {text: title} = all.find((shape) => shape.kind === "title") || {};
  const camera = cameraOf(frames, watched);
  const whole = scene.filter(isView).pop() || (!camera && viewOfAll(all));
  if (!camera) return [{title, viewAt: () => whole}];
  const viewAt = (frame, share) => {
    const view = camera[frame];
    return between(view, share, Math.abs(view.bx - view.ax));
  };
  const moves = camera.some((view) => view.ax !== camera[0].ax || view.ay !== camera[0].ay);
  return [{title, viewAt}, ...(whole && moves ? [{viewAt: () => whole, marks: viewAt}] : [])];
}

// Gives the first outlook's two forms, each with the `angles` of its eye, and then any other.
function withHeight(outlooks, shapes) {
  if (outlooks.length === 0 || !shapes.some((shape) => shape.spatial)) return outlooks;
  const [first, ...others] = outlooks;
  const heights = heightsOf(shapes.filter(isPainted));
  const viewAt = (frame, share) => {
    const view = first.viewAt(frame, share);
    return view.spatial && Number.isFinite(view.az + view.bz) ? view : {...view, ...heights};
  };
  return [
    {title: first.title, viewAt, angles: OBLIQUE, height: 480},
    {title: "from the side", viewAt, angles: SIDE, height: 120},
    ...others.map((outlook) => ({...outlook, title: "from above", height: 120})),
  ];
}

// Pictures share a row if each can have its `height`, in pixels.
function makePicture(outlook, scene, frames, replay, player) {
  const {title, viewAt, marks, angles, height = 210} = outlook;
  const first = angles ? new Eye(viewAt(0, 0), angles).view : viewAt(0, 0);
  const aspect = clamp(Math.abs((first.bx - first.ax) / (first.by - first.ay)), 0.6, 12);
  const canvas = html("canvas",
    {role: "img", "aria-label": title || "The episode", style: `aspect-ratio: ${aspect}`});
  const sceneBounds = scene.map(boundsOf);
  const paint = () => {
    const frame = Math.floor(player.position);
    const share = player.position - frame;
    const view = viewAt(frame, share);
    const eye = angles && new Eye(view, angles);
    const painter = new Painter(canvas, eye ? eye.view : view, themeColours(), replay.stride);
    const [x, y] = [(view.ax + view.bx) / 2, (view.ay + view.by) / 2];
    // A slant shows more of the ground, and tall things that stand farther off.
    const reach =
      (eye ? 3 : 1) * (Math.max(painter.width, painter.height) / 2 + 100) / painter.scale;
    const near = scene.filter((_, i) => {
      const [left, bottom, right, top] = sceneBounds[i];
      return left < x + reach && right > x - reach && bottom < y + reach && top > y - reach;
    });
    // The close picture has the labels, which would crowd the whole one.
    const shapes =
      frames[frame].filter(({kind}) => !marks || (kind !== "label" && kind !== "number"));
    const moving = shapes.map((row) => ({...between(row, share, painter.across), row}));
    if (eye)
      eye.paint(painter, [...near, ...moving].filter(isPainted));
    else
      [near, moving].forEach((some) => painter.paint(some.map(fromAbove)));
    if (marks) painter.mark(marks(frame, share));
    painter.finish();
  };
  whenResized(canvas, () => {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    paint();
  });
  player.follow(paint);
  return html("figure", {style: `flex: ${100 * aspect} 1 ${height * aspect}px`},
    title && html("figcaption", {class: "note"}, title), canvas);
}

// Null if the task draws nothing.
export function stageOf(replay, player) {
  const drawing = unpackDrawing(replay);
  const pictures = [0, 1, 2, 3].flatMap((pane) => {
    const [scene, ...frames] = [drawing.scene, ...drawing.frames].map(
      (shapes) => shapes.filter((shape) => shape.pane === pane));
    return withHeight(outlooksOf(scene, frames, replay.watched), [
      ...scene, ...frames.flat()
    ]).map((outlook) => makePicture(outlook, scene, frames, replay, player));
  });
  return pictures.length > 0 ? html("div", {class: "pictures"}, pictures) : null;
}
