// The runs' learning curves, on shared axes.
import {card, choices, html, refill, svg, swatch, tint, whenResized} from "./elements.js";
import {pathThrough, rangeOf, showNumber, showPercent, showShort} from "./numbers.js";

const AXES = [["iteration", "Iterations"], ["steps", "Steps"], ["seconds", "Seconds"]];
const MEASURES = [
  {title: "Success", champion: "champion_success_rate", population: "success_rate", isShare: true},
  {title: "Return", champion: "champion_return", population: "mean_return"},
];
const MARGIN = {
  left: 44,
  right: 14,
  top: 8,
  bottom: 22
};

// Round numbers within the range, about `count` of them.
function roundMarks([low, high], count) {
  const rough = (high - low) / count;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 2.5, 5, 10].find((factor) => factor * unit >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({length: length || 0}, (_, i) => (first + i) * step);
}

// A population's first returns can be far below all else, and may leave the chart.
function measureRange(measure, runs) {
  if (measure.isShare) return [0, 1];
  const [low, high] = rangeOf(...runs.flatMap((run) => {
    const later = run.curves[measure.population].filter(Number.isFinite).sort((a, b) => a - b);
    const baseline = run.baseline.score.mean_return;
    return [
      run.curves[measure.champion], later.slice(later.length / 10),
      baseline === null ? [] : [baseline]
    ];
  }));
  if (low > high) return [0, 1];
  const room = 0.06 * (high - low) || 0.1 * Math.abs(low) || 1;
  return [low - room, high + room];
}

function chartGrid(axis, across, up, place, measure, width) {
  const showUp = measure.isShare ? (share) => showPercent(share, 0) : showShort;
  return [
    roundMarks(up, measure.isShare ? 4 : 6)
      .map((value) => [svg("line", {
        class: "grid",
        x1: MARGIN.left,
        x2: width - MARGIN.right,
        y1: place.y(value),
        y2: place.y(value)
      }),
             svg("text", {x: MARGIN.left - 6, y: place.y(value) + 4, "text-anchor": "end"},
               showUp(value)),
  ]),
    roundMarks(across, Math.max(width / 90, 2))
      .filter((value) => axis === "seconds" || value % 1 === 0)
      .map(
        (value) => svg("text", {x: place.x(value), y: place.y(up[0]) + 16, "text-anchor": "middle"},
          showShort(value))),
  ];
}

function chartLines(runs, axis, place, measure, across) {
  const line = (kind, colour, xs, ys) => svg("path", {
    class: `line ${kind}`,
    style: tint(colour),
    d: pathThrough(xs.map(place.x), ys.map(place.y), kind === "champion"),
  });
  return [
    runs.map(({baseline}) => baseline.score[measure.population])
      .filter((level, i, levels) => level !== null && levels.indexOf(level) === i)
      .map((level) => line("dashed", "grey", across, [level, level])),
    runs.map(({curves, colour}) => line("faint", colour, curves[axis], curves[measure.population])),
    runs.map(
      ({curves, colour}) => line("champion", colour, curves[axis], curves[measure.champion])),
    runs.map(({curves, colour}) =>
               line("dot", colour, curves[axis].slice(-1), curves[measure.champion].slice(-1))),
  ];
}

function tipRows(runs, axis, measure, at) {
  const show = measure.isShare ? showPercent : (value) => showNumber(value, 4);
  return runs.map(({curves, colour, name}) => {
    const value = curves[measure.champion][curves[axis].filter((x) => x <= at).length - 1];
    return html("div", {class: "name"}, swatch(colour), html("b", {}, show(value)), ` ${name}`);
  });
}

// `view` has the runs that are shown and the axis, and may change.
function learningChart(measure, view) {
  const picture = svg("svg", {role: "img", "aria-label": `${measure.title} during training`});
  const tip = html("div", {class: "tip", hidden: true});
  const element = html("figure", {class: "chart"}, html("h3", {}, measure.title), picture, tip);
  const draw = () => {
    const {runs, axis} = view;
    const {width, height} = picture.getBoundingClientRect();
    const across = [0, Math.max(rangeOf(...runs.map((run) => run.curves[axis]))[1], 1e-3)];
    const up = measureRange(measure, runs);
    const [inner, floor] = [width - MARGIN.left - MARGIN.right, height - MARGIN.bottom];
    const place = {
      x: (value) => MARGIN.left + value / across[1] * inner,
      y: (value) => floor - (value - up[0]) / (up[1] - up[0]) * (floor - MARGIN.top),
    };
    const cursor = svg("path", {class: "line faint", style: tint("ink")});
    refill(picture, runs.length > 0 && chartGrid(axis, across, up, place, measure, width),
      svg("svg", {height: floor + 2}, chartLines(runs, axis, place, measure, across)), cursor);
    picture.onpointermove = picture.onpointerleave = (event) => {
      const x = event.clientX - picture.getBoundingClientRect().left;
      const at = (x - MARGIN.left) / inner * across[1];
      tip.hidden = event.type === "pointerleave" || at < 0 || at > across[1];
      cursor.setAttribute("d", tip.hidden ? "" : `M${x} ${MARGIN.top}V${floor}`);
      tip.style.cssText = x < width / 2 ? `left: ${x + 12}px` : `right: ${width - x + 12}px`;
      refill(tip, `${axis} ${showShort(axis === "seconds" ? at : Math.floor(at))}`,
        tipRows(runs, axis, measure, at));
    };
  };
  whenResized(element, draw);
  return {element, draw};
}

export function learningCard(allRuns) {
  const trained = allRuns.filter((run) => run.curves);
  if (trained.length === 0) return null;
  // An iteration of one learner is nothing like another's.
  const start = new Set(trained.map((run) => run.learner)).size > 1 ? 1 : 0;
  const view = {runs: trained, axis: AXES[start][0]};
  const charts = MEASURES.map((measure) => learningChart(measure, view));
  const change = (changes) => {
    Object.assign(view, changes);
    charts.forEach((chart) => chart.draw());
  };
  const boxes = trained.map((run) => html("input", {
    type: "checkbox",
    checked: true,
    style: tint(run.colour),
    change: () => change({runs: trained.filter((_, i) => boxes[i].checked)}),
  }));
  return card("learning", "Learning",
    "Bold: the champion in validation. Faint: the mean in training. Dashed: the baseline.",
    choices(
      "Axis", AXES.map(([, label]) => label), start, (place) => change({axis: AXES[place][0]})),
    html("div", {class: "charts"}, charts.map((chart) => chart.element)),
    trained.length > 1 &&
      html(
        "div", {class: "legend"}, trained.map((run, i) => html("label", {}, boxes[i], run.name))));
}
