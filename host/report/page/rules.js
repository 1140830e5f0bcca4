// A rule base: its sets before and after tuning, and which rules fire, now and overall.
import {choices, heading, html, note, refill, shareBar, svg, swatch, table, tint} from "./elements.js";
import {pathThrough, showCount, showNumber, showPercent, unpack} from "./numbers.js";
import {FIELD, plotCaption} from "./plots.js";

const STRONGEST = 5;
const FIRST_ROWS = 12;

function degreesOf(replay) {
  return new Map((replay.firing || []).map(([rule, values]) => [rule, unpack(values)]));
}

// Nothing is decided after the last tick, so the last decision stands.
function degreeAt(degrees, frame) {
  return degrees ? degrees[Math.min(frame, degrees.length - 2)] : 0;
}

function ruleWords({when, then}) {
  return [`${when} `, html("b", {}, then)];
}

// The few rules that fire most strongly at the replay's moment.
export function firingOf(run, replay, player) {
  const degrees = [...degreesOf(replay)];
  const rows = Array.from({length: Math.min(STRONGEST, run.rules.length)},
    () => ({bar: shareBar(), words: html("span", {class: "name"})}));
  player.follow((frame) => {
    const firing = degrees.map(([rule, values]) => [run.rules[rule], degreeAt(values, frame)])
                     .filter(([, degree]) => degree > 0)
                     .sort((a, b) => b[1] - a[1]);
    rows.forEach(({bar, words}, i) => {
      const [rule, degree] = firing[i] || [];
      bar.show(degree);
      words.title = rule ? `${rule.when} ${rule.then}` : "";
      refill(
        words, rule && [html("b", {}, rule.then.replace(/^then /i, "")), note(` ${rule.when}`)]);
    });
  });
  return html("div", {class: "firing"}, html("h3", {}, "Strongest rules now"),
    rows.map(({bar, words}) => html("div", {}, bar.element, words)));
}

function setPath({curve, spikes = []}, {low, high}) {
  const y = (degree) => 100 - 94 * degree;
  if (!curve)
    return spikes.map(([at, height]) => `M${1000 * (at - low) / (high - low)} 100V${y(height)}`)
      .join("");
  const degrees = unpack(curve);
  return pathThrough(degrees.map((_, i) => 1000 * i / (degrees.length - 1)), degrees.map(y));
}

function hasMoved({before, after}) {
  return Boolean(before) && before.text !== after.text;
}

function setsFigure(variable, replay, player) {
  const {name, output, low, high, terms} = variable;
  const paths = terms.map((term, i) => {
    const [style, d] = [tint(i), setPath(term.after, variable)];
    return [
      term.after.curve && svg("path", {class: "area", style, d: `${d}V100H0Z`}),
      hasMoved(term) &&
        svg("path", {class: "line dashed", style, d: setPath(term.before, variable)}),
      svg("path", {class: "line", style, d}),
    ];
  });
  const field = html("div", {class: "field"}, svg("svg", FIELD, paths));
  const value = html("b");
  const plot = replay.firing &&
    replay.plots.find((each) => each.group === (output ? "action" : "sense") &&
        each.name.toLowerCase() === name.toLowerCase());
  if (plot) {
    const values = unpack(plot.lines[0].values);
    const cursor = field.appendChild(html("div", {class: "cursor"}));
    player.follow((frame) => {
      const now = degreeAt(values, frame);
      value.textContent = showNumber(now);
      cursor.hidden = Number.isNaN(now);
      cursor.style.left = `clamp(0%, ${100 * (now - low) / (high - low)}%, 100%)`;
    });
  }
  return html("figure", {}, plotCaption(name, value), field,
    html("div", {class: "ends"},
      [low, (low + high) / 2, high].map((end) => html("span", {}, showNumber(end)))),
    html("div", {class: "legend"},
      terms.map((term, i) => html("span",
                  {title: term.after.text + (hasMoved(term) ? ` (was ${term.before.text})` : "")},
                  swatch(i), term.name))));
}

function hasChanged({then, was}) {
  return Boolean(was) && was !== then;
}

function ruleTable(run, replay, player) {
  const degrees = degreesOf(replay);
  const ranked =
    run.rules.map((rule, place) => ({...rule, place})).sort((a, b) => b.strength - a.strength);
  const lists = [
    ["Strongest", ranked.slice(0, FIRST_ROWS)],
    ["Changed", ranked.filter(hasChanged)],
    ["Never fired", ranked.filter((rule) => rule.share === 0)],
    ["All", [...ranked].sort((a, b) => a.place - b.place)],
  ].filter(([, rules], i) => rules.length > 0 && (i > 0 || ranked.length > FIRST_ROWS));
  if (ranked.length <= FIRST_ROWS) lists.unshift(lists.pop());
  const holder = html("div");
  let live = [];
  const showLive = (frame) => live.forEach(([bar, values]) => bar.show(degreeAt(values, frame)));
  const list = (chosen) => {
    live = [];
    const rows = lists[chosen][1].map((rule) => {
      const now = shareBar();
      if (degrees.has(rule.place)) live.push([now, degrees.get(rule.place)]);
      return html("tr", {}, html("td", {class: "note wide"}, rule.name),
        html("td", {}, ruleWords(rule),
          hasChanged(rule) && [" ", html("s", {}, rule.was.replace(/^then /i, ""))]),
        html("td", {}, now.element),
        html("td", {class: "wide", style: tint("grey"), title: showNumber(rule.strength)},
          shareBar(rule.strength / ranked[0].strength).element),
        html("td", {class: "number"}, showPercent(rule.share)));
    });
    refill(holder,
      table("rules",
        [
          html("th", {class: "wide"}), html("th", {}, "Rule"), html("th", {}, "Now"),
          html("th", {class: "wide"}, "Overall"), html("th", {class: "number"}, "Fires in")
        ],
        rows));
    showLive(Math.floor(player.position));
  };
  list(0);
  player.follow(showLive);
  const remark = [
    `Overall figures are of the decisions in ${showCount(run.tallied_episodes, "episode")}.`,
    ranked.some(hasChanged) && " What a rule concluded before tuning is struck out.",
  ];
  const labels = lists.map(([label, rules]) => `${label} ${rules.length}`);
  return [
    heading("h3", "Rules", remark, lists.length > 1 && choices("Rules", labels, 0, list)), holder
  ];
}

export function ruleBaseOf(run, replay, player) {
  const moved = run.variables.some(({terms}) => terms.some(hasMoved));
  return [
    heading("h3", "Sets",
      `Inputs, then outputs. ${moved ? "Dashed: before tuning." : "Tuning has not moved them."}`),
    [false, true].map((output) => html("div", {class: "sets"},
                        run.variables.filter((each) => each.output === output)
                          .map((each) => setsFigure(each, replay, player)))),
    ruleTable(run, replay, player),
  ];
}
