// Rewards, actions and senses through an episode, with a cursor that follows the replay.
import {folded, html, note, svg, swatch, tint} from "./elements.js";
import {pathThrough, rangeOf, showNumber, unpack} from "./numbers.js";

// A plot is drawn in this box, which is stretched to fit.
export const FIELD = {
  viewBox: "0 0 1000 100",
  preserveAspectRatio: "none",
  "aria-hidden": "true"
};

// A plot of one of these that never changes is only listed.
const GROUP_TAGS = {
  action: "action",
  sense: "sense",
  task: "from the task"
};

const FEW_CONSTANTS = 8;  // more are folded away, as a vector's many actions are

// As kernels/engine/replay.cl colours the seats.
function seatColour(player) {
  return player === 0 ? "blue" : 1 + (player - 1) % 4;
}

export function plotCaption(name, value) {
  return html("figcaption", {}, html("span", {class: "name", title: name}, name), value);
}

function plotFigure({name, group, unused, lines}, player) {
  const own = lines[0].values;
  const stepped = group === "action" || group === "reward";
  const shown = stepped ? lines.slice(0, 1) : lines;  // several lines of steps cannot be told apart
  const [low, high] = rangeOf(...shown.map((line) => line.values));
  const xs = own.map((_, frame) => 1000 * player.tickOf(frame) / player.replay.ticks);
  const paths = shown.map(({values, player: who}, i) => svg("path", {
    class: `line ${
      i > 0     ? "faint" :
        stepped ? "steps" :
                  ""}`,
    style: tint(seatColour(who)),
    d: pathThrough(xs, values.map((value) => 94 - 88 * (value - low) / (high - low || 1)), stepped),
  }));
  const value = html("b");
  // Once the seat has stopped deciding, its last values stand.
  const last = own.map(Number.isNaN).lastIndexOf(false);
  player.follow((frame) => {
    value.textContent = showNumber(own[Math.min(frame, last)]);
  });
  return html("figure", {}, plotCaption(name, value),
    player.scrubWith(html("div", {class: "field"}, svg("svg", FIELD, paths.reverse()))),
    html("div", {class: "ends"}, html("span", {}, unused ? "sense, not used" : GROUP_TAGS[group]),
      html("span", {}, low < high ? `${showNumber(low)} to ${showNumber(high)}` : "constant")));
}

function constantsOf(steady) {
  const list = steady.join(" · ");
  if (steady.length > FEW_CONSTANTS) return folded(`${steady.length} constants`, list);
  return steady.length > 0 && html("span", {}, `Constant: ${list}`);
}

export function plotsOf(replay, player) {
  const steady = [];
  const figures = replay.plots.map((plot) => {
    const lines = plot.lines.map((line) => ({...line, values: unpack(line.values)}));
    const [low, high] = rangeOf(lines[0].values);
    if (low < high || !GROUP_TAGS[plot.group]) return plotFigure({...plot, lines}, player);
    steady.push(`${plot.name} ${showNumber(low)}`);
    return null;
  });
  const seats = new Map(replay.plots[0].lines.map(({player: who}, i) => [i === 0 ? "watched" :
                                                      who === 0 ? "its fellows, faint" :
                                                      who === 1 ? "opponent" :
                                                                  `opponent ${who}`,
                                                    seatColour(who)]));
  return html("div", {class: figures.filter(Boolean).length > 10 ? "plots many" : "plots"}, figures,
    html("div", {class: "legend"},
      seats.size > 1 && [...seats].map(([name, colour]) => html("span", {}, swatch(colour), name)),
      constantsOf(steady)));
}

// The state that the controller is in at a frame, as [first frame, name, node].
export function stateAt(replay, frame) {
  return (replay.states || []).filter(([first]) => first <= frame).pop() || [0, "", -1];
}

// The controller's states through the episode, as a strip.
export function statesOf(replay, player) {
  if (!replay.states) return null;
  const nodes = [...new Set(replay.states.map(([, name]) => name))].sort();
  const now = html("b", {id: "state"});
  player.follow((frame) => {
    now.textContent = stateAt(replay, frame)[1] || "–";
  });
  const pieces = replay.states.map(([first, name], i) => {
    const [end] = replay.states[i + 1] || [replay.frames];
    const width = 100 * (player.tickOf(end) - player.tickOf(first)) / replay.ticks;
    return html("span",
      {title: name, style: `${tint(name ? nodes.indexOf(name) : "grey")} width: ${width}%`},
      width > 4 && name);
  });
  return html("div", {}, html("p", {}, note("State "), now),
    player.scrubWith(html("div", {class: "states"}, pieces)));
}
