// A run's failures: their groups in tables, and their places on the level of one replay.
import {card, html, note, swatch, table, whenResized} from "./elements.js";
import {clamp, showCount, showNumber} from "./numbers.js";
import {NAMED_COLOURS, Painter, themeColours} from "./painter.js";
import {fromAbove} from "./space.js";
import {isPainted, isView, viewOfAll} from "./stage.js";
import {unpackDrawing} from "./tracks.js";

// In the order in which dots number them.
const FAILURE_KINDS = {
  stopped: ["stopped moving", "red"],
  ended: ["ended early", "orange"],
  timed_out: ["ran out of time", "purple"],
};

function paintPlaces(painter, dots, groups) {
  const {pen} = painter;
  const most = Math.max(...dots.map((dot) => dot[5]));
  const circle = (x, y, radius) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  };
  for (const [, , kind, x, y, count] of dots) {
    painter.useColour(NAMED_COLOURS[Object.values(FAILURE_KINDS)[kind][1]]);
    pen.globalAlpha = 0.2 + 0.5 * Math.sqrt(count / most);
    circle(painter.x(x), painter.y(y), 2 + 2 * Math.sqrt(count / most));
    pen.fill();
  }
  for (const {kind, place, number} of groups) {
    const [x, y] = [painter.x(place.x), painter.y(place.y)];
    const radius = Math.max(place.radius * painter.scale + 3, 8);
    const colour = NAMED_COLOURS[FAILURE_KINDS[kind][1]];
    painter.useColour(colour);
    circle(x, y, radius);
    painter.stroke(2);
    painter.label({text: String(number), colour}, x, y + (y > radius + 16 ? -1 : 1) * (radius + 8));
  }
  painter.labels.reverse();  // so that the first of two groups keeps its number
  painter.finish();
}

// The ground is the replay's scene and its last frame, seen from above.
function mapOf(failures, groups, replay) {
  const onLevel = failures.dots.filter(([level]) => level === replay.level);
  if (onLevel.length === 0) return null;
  const pane = onLevel[0][1];
  const dots = onLevel.filter((dot) => dot[1] === pane);
  const shown =
    groups.filter(({place}) => place && place.level === replay.level && place.pane === pane);
  const drawing = unpackDrawing(replay);
  const [scene, last] = [drawing.scene, drawing.frames.at(-1)].map(
    (shapes) => shapes.filter((shape) => shape.pane === pane));
  const faint = last.map((shape) => ({...shape, colour: shape.colour | 64 << 24}));
  const ground = [...scene, ...faint].filter((shape) => isPainted(shape) && !shape.text);
  // A few strays far away would shrink all else.
  const near = (column) => {
    const sorted = dots.map((dot) => dot[column]).sort((a, b) => a - b);
    return [sorted[Math.floor(sorted.length / 100)], sorted.at(-1 - sorted.length / 100)];
  };
  const [[ax, bx], [ay, by]] = [near(3), near(4)];
  const view = scene.filter(isView).pop() || viewOfAll([
    ...ground, {kind: "box", ax, ay, bx, by, size: 0},
    ...shown.map(({place}) => ({kind: "ring", ax: place.x, ay: place.y, size: place.radius}))
  ]);
  const aspect = clamp(Math.abs((view.bx - view.ax) / (view.by - view.ay)), 0.6, 6);
  const canvas = html(
    "canvas", {role: "img", "aria-label": "Where failures end", style: `aspect-ratio: ${aspect}`});
  canvas.repaint = () => {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const painter = new Painter(canvas, view, themeColours(), replay.stride);
    painter.paint(ground.map(fromAbove));
    painter.labels = [];
    paintPlaces(painter, dots, shown);
  };
  whenResized(canvas, canvas.repaint);
  return html("figure", {class: "pictures"}, canvas,
    note(`Each dot is where failures end, over the end of episode ${replay.episode}.`));
}

function placeWords({place, line}, isAlone) {
  if (line) return `along ${line.axis} = ${showNumber(line.at, 4)}`;
  if (!place) return isAlone ? "no one place" : "elsewhere";
  // As many digits as tell the place from those round it.
  const digits = (value) =>
    clamp(Math.ceil(Math.log10(Math.abs(value) / (place.radius || 1e-9))) + 1, 3, 5);
  const at = [place.x, place.y, ...(place.z ? [place.z] : [])];
  return [
    `(${at.map((value) => showNumber(value, digits(value || 1))).join(", ")})`,
    place.level_name && ` in level ${place.level_name}`,
    note(` ± ${showNumber(place.radius < 1e-6 ? 0 : place.radius, 2)}`),
  ];
}

function showRate(share) {
  return `${showNumber(100 * share, 3)}%`;
}

// The watched replay if its level has a place, or else any on the level of the first.
function groundOf({failures, replays}, watched) {
  const placed = failures.groups.filter(({place}) => place).map(({place}) => place.level);
  const levels = placed.length > 0 ? placed : failures.dots.map(([level]) => level);
  if (levels.includes(watched.level)) return watched;
  return replays.find(({level}) => level === levels[0]) ?? watched;
}

// `watch` is told the role of a replay that the reader asks for.
export function failuresCard(run, replay, watch) {
  const {failures} = run;
  if (failures.count === 0) return null;
  let places = 0;
  const groups = failures.groups.map((group) => ({...group, number: group.place && ++places}));
  const row = ({count, episodes}, ...cells) => {
    const role = `episode ${episodes[0]}`;
    const link = run.replays.some((own) => own.role === role) ?
      html("button", {type: "button", click: () => watch(role)}, `▶ ${episodes[0]}`) :
      episodes[0];
    return html("tr", {class: episodes.includes(replay.episode) && "active"},
      cells.map((cell) => html("td", {}, cell)), html("td", {class: "number"}, showNumber(count)),
      html("td", {}, link));
  };
  const tableOf = (names, rows) => rows.length > 0 &&
    table("failures", [...names, "failures", "episode"].map((name) => html("th", {}, name)), rows);
  const byPlace = groups.map((group) => {
    const [words, colour] = FAILURE_KINDS[group.kind];
    const isAlone = groups.filter(({kind}) => kind === group.kind).length === 1;
    return row(group, group.number, [swatch(colour), words], placeWords(group, isAlone));
  });
  const byValue = failures.parameters.map(
    (group) => row(group, group.name,
      group.level_name ?? group.value ??
        `${showNumber(group.low, 4)} to ${showNumber(group.high, 4)}`,
      [showRate(group.rate), note(` against ${showRate(group.other_rate)}`)]));
  const map = mapOf(failures, groups, groundOf(run, replay));
  return card("failures", "Failures",
    `${run.name} fails in ${showNumber(failures.count)} of ${showCount(failures.of, "episode")}. ` +
      "'stampede report --episode N' adds any episode's replay.",
    false,
    html("div", {class: map ? "mapped" : ""}, map,
      html("div", {class: "stack"}, tableOf(["", "how", "where"], byPlace),
        tableOf(["parameter", "values", "fail"], byValue))));
}
