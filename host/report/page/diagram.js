// A controller's tree, from left to right, with the present state and the ways out of it lit.
import {html, note, svg, table, tint} from "./elements.js";
import {showCount} from "./numbers.js";
import {stateAt} from "./plots.js";

const ROLE_COLOURS = {
  group: "grey",
  operator: "orange",
  input: "green",
  constant: "yellow",
  state: "purple"
};
const NODE = {
  height: 22,
  row: 30,
  linkedRow: 48,
  gap: 30,
  padding: 9,
  letters: 48
};

function shortened(label) {
  const letters = [...label];
  return letters.length > NODE.letters ? `${letters.slice(0, NODE.letters - 1).join("")}…` : label;
}

// Each leaf has a row, and a parent sits midway between its children. Parents come first in the
// list.
function layOut(packed, row) {
  const pen = html("canvas").getContext("2d");
  pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const widthOf = (label) => pen.measureText(shortened(label)).width;
  const nodes =
    packed.map(([, role, label, edge]) =>
                 ({role, label, edge, children: [], width: widthOf(label) + 2 * NODE.padding}));
  const roots = [];
  packed.forEach(([parent], i) => {
    nodes[i].parent = nodes[parent];
    (nodes[parent] ? nodes[parent].children : roots).push(nodes[i]);
  });
  let rows = 0;
  const place = (node, x) => {
    const reach =
      NODE.gap + Math.max(0, ...node.children.map(({edge}) => edge && widthOf(edge) + 8));
    node.x = x;
    node.children.forEach((child) => place(child, x + node.width + reach));
    const ends = node.children.map((child) => child.y);
    node.y = ends.length > 0 ? (ends[0] + ends[ends.length - 1]) / 2 : row * (0.5 + rows++);
  };
  roots.forEach((root) => place(root, 2));
  return {
    nodes,
    height: row * rows,
    width: Math.max(0, ...nodes.map((node) => node.x + node.width))
  };
}

function branchOf({parent, x, y, edge}) {
  const start = parent.x + parent.width;
  const bend = start + NODE.gap / 2;
  return [
    svg("path", {
      class: "line",
      d: `M${start} ${parent.y}C${bend} ${parent.y} ${bend} ${y} ${start + NODE.gap} ${y}H${x}`
    }),
    edge && svg("text", {x: x - 5, y: y - 4, "text-anchor": "end"}, shortened(edge)),
  ];
}

function boxOf({role, label, x, y, width}) {
  return svg("g", {class: "node", style: tint(ROLE_COLOURS[role])}, svg("title", {}, label),
    svg("rect",
      {x, y: y - NODE.height / 2, width, height: NODE.height, rx: role === "operator" ? 11 : 5}),
    svg("text", {x: x + NODE.padding, y: y + 4}, shortened(label)));
}

function arcOf(from, to, right) {
  const bulge = right + 24 + Math.min(Math.abs(to.y - from.y) / 2, 90);
  const [start, end] = [from.y + 4, to.y - 4];
  const bends = `C${bulge} ${start} ${bulge} ${end}`;
  const d = `M${from.x + from.width} ${start}${bends} ${to.x + to.width + 2} ${end}`;
  return svg("path", {class: "line link", "marker-end": "url(#tip)", d});
}

export function diagramOf(run, replay, player) {
  const {links, size} = run.diagram;
  const {nodes, width, height} =
    layOut(run.diagram.nodes, links.length > 0 ? NODE.linkedRow : NODE.row);
  const boxes = nodes.map(boxOf);
  const arcs = links.map(([from, to]) => arcOf(nodes[from], nodes[to], width));
  const rows =
    links.map(([from, to, label]) => html("tr", {},
                [nodes[from].label, nodes[to].label, label].map((words) => html("td", {}, words))));
  player.follow((moment) => {
    const active = replay.role === "baseline" ? null : nodes[stateAt(replay, moment)[2]];
    const path = new Set();
    for (let node = active; node; node = node.parent) path.add(node);
    nodes.forEach((node, i) => {
      boxes[i].classList.toggle("active", node === active);
      boxes[i].classList.toggle("holds", path.has(node));
    });
    links.forEach(([from], i) => [arcs[i], rows[i]].forEach(
                    (each) => each.classList.toggle("active", path.has(nodes[from]))));
  });
  const marker = {id: "tip", refX: 5, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto"};
  const tip = svg("marker", marker, svg("path", {d: "M0 0L6 3L0 6Z"}));
  // It shrinks to fit while it can be read, and then scrolls.
  const whole = width + (links.length > 0 ? 100 : 4);
  const frame = {
    width: whole,
    viewBox: `0 0 ${whole} ${height}`,
    style: `min-width: ${0.7 * whole}px`,
    role: "img",
    "aria-label": "The controller as a tree",
  };
  const branches = nodes.filter((node) => node.parent).map(branchOf);
  const headings = ["From", "To", "When"].map((words) => html("th", {}, words));
  return html("div", {class: "machine"},
    html("div", {class: "diagram", tabindex: 0}, svg("svg", frame, tip, branches, arcs, boxes)),
    links.length > 0 && table("rules", headings, rows),
    size > nodes.length &&
      note(`These are the first ${nodes.length} of its ${showCount(size, "node")}.`));
}
