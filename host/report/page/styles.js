// A run's grid of styles, as a heat map. A third metric gives a map for each of its cells.
import {card, choices, html, note, refill} from "./elements.js";
import {clamp, rangeOf, showCount, showNumber, showPercent, unpack} from "./numbers.js";

// Beyond these, neighbouring cells share a tile, which shows the best of them.
const MOST_TILES = [512, 512, 24];
const MOST_LABELLED_TILES = 16;  // along an axis
const HEAT = [[52, 32, 110], [42, 108, 160], [34, 168, 132], [250, 226, 70]];
const SHADINGS = [
  {label: "Return", key: "returns", show: (value) => showNumber(value)},
  {label: "Success", key: "success_rates", show: (value) => showPercent(value, 0)},
];

function heatOf(share) {
  const at = clamp(share, 0, 1) * (HEAT.length - 1);
  const below = Math.min(Math.floor(at), HEAT.length - 2);
  return `rgb(${HEAT[below].map((low, i) => low + (at - below) * (HEAT[below + 1][i] - low))})`;
}

// Host code numbers cells with the last axis changing fastest.
function placesOf({axes}, cell) {
  return axes.map(
    (axis, i) =>
      Math.floor(cell / axes.slice(i + 1).reduce((count, later) => count * later.cells, 1)) %
      axis.cells);
}

function unpackStyles(run) {
  const {axes, returns, success_rates, episodes} = run.grid;
  const grid = {
    axes: axes.map((axis) => ({...axis, values: unpack(axis.values)})),
    returns: unpack(returns),
    success_rates: unpack(success_rates),
    episodes: unpack(episodes),
    tiles: MOST_TILES.map((most, i) => Math.min(axes[i]?.cells ?? 1, most)),
    shown: new Map(),  // the cell of each tile
    filled: 0,
  };
  grid.nameOf = (cell) => `@${placesOf(grid, cell).join("-")}`;
  grid.tileAt = (x, y, map) => (map * grid.tiles[1] + y) * grid.tiles[0] + x;
  const replayed = new Set(run.replays.map(({role}) => role));
  grid.hasReplay = (cell) => replayed.has(grid.nameOf(cell));
  grid.returns.forEach((value, cell) => {
    if (!(grid.episodes[cell] > 0)) return;
    const [x, y = 0, map = 0] =
      placesOf(grid, cell).map((place, i) => Math.floor(place * grid.tiles[i] / axes[i].cells));
    const other = grid.shown.get(grid.tileAt(x, y, map));
    if (other === undefined || value > grid.returns[other])
      grid.shown.set(grid.tileAt(x, y, map), cell);
    grid.filled++;
  });
  return grid;
}

function cellWords(run, grid, cell) {
  if (cell === undefined) return note("This cell is empty.");
  const name = run.name + grid.nameOf(cell);
  return [
    html("b", {}, `${name}: `),
    grid.axes.map(({metric, values}) => `${metric} ${showNumber(values[cell])}, `),
    `return ${showNumber(grid.returns[cell], 4)} and success ${
      showPercent(grid.success_rates[cell])} in ${showCount(grid.episodes[cell], "episode")}. `,
    note(grid.hasReplay(cell) ? "Click to replay it." : `To replay it, make a report of ${name}`),
  ];
}

// The ends are float32, so an edge at 0 may come out just beside it.
function edgeOf({low, high}, share) {
  const edge = low + share * (high - low);
  return showNumber(Math.abs(edge) < 1e-6 * (high - low) ? 0 : edge);
}

// Marks at the edges between tiles, if those are few, and else at the ends and the middle.
function axisMarks(axis, tiles, most, isUp) {
  const count = tiles <= most ? tiles : 2;
  return Array.from({length: count + 1}, (_, i) => {
    const at = `${100 * i / count}%`;
    const shift = i === 0 ? 0 : i === count ? 100 : 50;
    const style = isUp ? `right: 6px; bottom: ${at}; transform: translateY(${shift}%)` :
                         `left: ${at}; transform: translateX(-${shift}%)`;
    return html("span", {style: `position: absolute; white-space: nowrap; ${style}`},
      edgeOf(axis, i / count));
  });
}

function heatMap(grid, map, {shading, range: [low, high], tell, watch}) {
  const [across, up] = grid.tiles;
  const canvas = html("canvas", {
    width: across,
    height: up,
    role: "img",
    "aria-label": `${shading.label} in each cell`,
    style: "position: absolute; width: 100%; height: 100%; image-rendering: pixelated",
  });
  const pen = canvas.getContext("2d");
  const isLabelled = Math.max(across, up) * (grid.axes.length > 2 ? 3 : 1) <= MOST_LABELLED_TILES;
  const marks = [];
  for (let tile = 0; tile < across * up; tile++) {
    const [x, y] = [tile % across, Math.floor(tile / across)];
    const cell = grid.shown.get(grid.tileAt(x, y, map));
    if (cell === undefined) continue;
    const value = grid[shading.key][cell];
    const share = high > low ? (value - low) / (high - low) : 0.5;
    pen.fillStyle = heatOf(share);
    pen.fillRect(x, up - 1 - y, 1, 1);
    const label = isLabelled && shading.show(value);
    const style =
      `position: absolute; left: ${100 * (x + 0.5) / across}%; bottom: ${
        100 * (y + 0.5) / up}%; transform: translate(-50%, 50%); white-space: nowrap; ` +
      "font-size: 11px; line-height: 16px; ";
    if (grid.hasReplay(cell))
      marks.push(html("button", {
        type: "button",
        "aria-label": `Replay ${grid.nameOf(cell)}`,
        style: `${style}min-height: 0; padding: 0 4px`,
        pointerenter: () => tell(cell),
        focus: () => tell(cell),
        click: () => watch(grid.nameOf(cell)),
      },
        "▸", label && html("span", {class: "wide"}, ` ${label}`)));
    else if (label)
      marks.push(html("span", {
        class: "wide",
        style: `${style}pointer-events: none; color: ${share > 0.6 ? "#111" : "#fff"}`
      },
        label));
  }
  canvas.onpointermove = canvas.onclick = (event) => {
    const box = canvas.getBoundingClientRect();
    const tileOf = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
    const cell = grid.shown.get(grid.tileAt(tileOf((event.clientX - box.left) / box.width, across),
      tileOf((box.bottom - event.clientY) / box.height, up), map));
    tell(cell);
    if (event.type === "click" && cell !== undefined && grid.hasReplay(cell))
      watch(grid.nameOf(cell));
  };
  return [canvas, marks];
}

function mapFigure(grid, map, view) {
  const [first, second, third] = grid.axes;
  const size = second ? "aspect-ratio: 4 / 3" : "height: 72px";
  const most = third ? 4 : 10;
  return html("figure", {class: "note", style: "min-width: 0"},
    third &&
      html("h3", {class: "name", style: "color: var(--ink); margin-bottom: 4px"},
        `${third.metric} ${edgeOf(third, map / grid.tiles[2])} to ${
          edgeOf(third, (map + 1) / grid.tiles[2])}`),
    html("div", {style: `display: grid; grid-template-columns: ${second ? "20px 48px" : ""} 1fr`},
      second &&
        [
          html("span", {
            class: "name",
            style: "writing-mode: vertical-rl; rotate: 180deg; text-align: center; contain: size"
          },
            second.metric),
          html("div", {style: "position: relative"}, axisMarks(second, grid.tiles[1], most, true)),
        ],
      html("div", {style: `position: relative; background: var(--ground); ${size}`},
        heatMap(grid, map, view)),
      html("div", {style: "position: relative; grid-column: -2; height: 20px"},
        axisMarks(first, grid.tiles[0], most, false)),
      html("span", {class: "name", style: "grid-column: -2; text-align: center"}, first.metric)));
}

function stylesBody(grid, shading, actions) {
  const range = rangeOf(grid[shading.key]);
  const columns = ["1fr", "minmax(0, 720px)", "repeat(auto-fill, minmax(min(270px, 100%), 1fr))"];
  return [
    html("div", {
      style: `display: grid; gap: 14px 20px; justify-content: center; grid-template-columns: ${
        columns[grid.axes.length - 1]}`
    },
      Array.from(
        {length: grid.tiles[2]}, (_, map) => mapFigure(grid, map, {shading, range, ...actions}))),
    grid.filled > 0 &&
      html("div",
        {class: "legend", style: "align-items: center; justify-content: center; gap: 8px"},
        shading.show(range[0]), html("i", {
          style: `width: 160px; height: 10px; background: linear-gradient(to right, ${
            HEAT.map((colour) => `rgb(${colour})`)})`
        }),
        shading.show(range[1])),
  ];
}

export function stylesCard(run, watcher) {
  const grid = unpackStyles(run);
  const readout = html("p", {class: "readout"}, note("Point at a cell for its holder's results."));
  const actions = {
    tell: (cell) => refill(readout, cellWords(run, grid, cell)),
    watch: (role) => {
      watcher.element.querySelectorAll("input[name=Run]")[watcher.runs.indexOf(run)]?.click();
      watcher.change({run, role});
      watcher.element.scrollIntoView();
    },
  };
  const body = html("div", {class: "stack styles"}, stylesBody(grid, SHADINGS[0], actions));
  return card(false, `Styles of ${run.name}`,
    `${showNumber(grid.filled, 1)} of ${showCount(grid.returns.length, "cell")} filled, each by ` +
      "its best individual. The figures are from training, and ▸ marks a cell with a replay.",
    choices(`Shading of ${run.name}`, SHADINGS.map(({label}) => label), 0,
      (place) => refill(body, stylesBody(grid, SHADINGS[place], actions))),
    body, readout);
}
