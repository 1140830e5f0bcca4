// The table of success and return on the unseen episodes, the task's metrics, and the settings.
import {card, folded, html, note, shareBar, swatch, table, tint} from "./elements.js";
import {showCount, showNumber, showPercent} from "./numbers.js";

export function settingOf(run, key) {
  return new Map(run.settings).get(key);
}

// The runs of each world, and then the baselines that they were shown beside.
function contendersOf(runs) {
  const worlds = [...new Set(runs.map((run) => run.world.digest))];
  return worlds.flatMap((digest, place) => {
    const own = runs.filter((run) => run.world.digest === digest);
    const world = worlds.length > 1 ? `world ${place + 1}` : "";
    const baselines = new Map(own.map((run) => [run.baseline.digest, run.baseline]));
    return [
      ...own.map((run) => ({...run, place: world, over: baselines.size > 1 && run.baseline.name})),
      ...[...baselines.values()].map((each) => ({...each, colour: "grey", place: world})),
    ];
  });
}

function originOf(contender) {
  const {controller, learner, curves, gain, place} = contender;
  const parts = [!gain && "baseline", learner ? `${controller} by ${learner}` : controller];
  if (curves) {
    const done = curves.iteration[curves.iteration.length - 1];
    const planned = Number(settingOf(contender, "iterations"));
    parts.push(done < planned ? `${showNumber(done)} of ${showCount(planned, "iteration")}` :
                                showCount(done, "iteration"));
  }
  return [...parts, place].filter(Boolean).join(" · ");
}

function gainCell({gain, over}) {
  const cell = html("td", {class: "number wide"});
  if (gain) {
    cell.append(
      `${gain.mean > 0 ? "+" : ""}${showNumber(gain.mean)} ± ${showNumber(gain.margin, 2)}`,
      note(`better in ${showPercent(gain.better, 0)}, worse in ${showPercent(gain.worse, 0)}`),
      note(over && `than ${over}`));
  }
  return cell;
}

function resultRow(contender) {
  const {score, colour} = contender;
  const [low, high] = score.success_ci95;
  const bar = shareBar(score.success_rate).element;
  bar.append(
    html("i", {class: "interval", style: `left: ${100 * low}%; width: ${100 * (high - low)}%`}));
  return html("tr", {style: tint(colour)},
    html("th", {scope: "row"}, swatch(colour), html("b", {}, contender.name),
      note(originOf(contender))),
    html("td", {class: "number"}, html("b", {}, showPercent(score.success_rate)),
      note(`${(100 * low).toFixed(1)}–${showPercent(high)}`)),
    html("td", {class: "rate wide"}, bar),
    html("td", {class: "number"}, showNumber(score.mean_return, 4),
      note(`± ${showNumber(score.return_margin, 2)}`)),
    gainCell(contender));
}

// A table with a column for each of `owners`, from a Map for each.
function comparison(owners, maps, keys) {
  return table("comparison",
    [html("th"), owners.map((owner) => html("th", {}, swatch(owner.colour), owner.name))],
    keys.map((key) => html("tr", {}, html("th", {scope: "row"}, key),
               maps.map((map) => html("td", {}, map.get(key) || "–")))));
}

function keysOf(maps, differing) {
  const keys = [...new Set(maps.flatMap((map) => [...map.keys()]))];
  return keys.filter((key) => !differing || maps.some((map) => map.get(key) !== maps[0].get(key)));
}

function warningsOf(runs) {
  const warnings = [];
  if (new Set(runs.map((run) => run.world.digest)).size > 1) {
    const maps = runs.map(
      (run) => new Map(run.world.settings.split("\n").map((line) => line.trim().split(": "))));
    const differing = keysOf(maps, true).join(", ") || "their opponents or levels";
    warnings.push(`These runs play in worlds that differ in ${differing}. ` +
      "To compare them in one, pass --config.");
  }
  for (const {name, task_changed: changed, score} of runs) {
    const faults = showCount(score.faulty_episodes, "episode");
    if (changed) warnings.push(`${name} was trained on another task, or its file has changed.`);
    if (score.faulty_episodes > 0)
      warnings.push(`${name}: the return was not finite in ${faults}. The worst replay is one.`);
  }
  return warnings.map((words) => html("p", {class: "warning"}, words));
}

export function resultsCard(report, runs) {
  const contenders = contendersOf(runs);
  const metrics = contenders.map(
    ({score}) =>
      new Map(Object.entries(score.metrics).map(([name, mean]) => [name, showNumber(mean, 4)])));
  const headings = [
    html("th", {}, "Controller"),
    html("th", {class: "number"}, "Success"),
    html("th", {class: "wide"}),
    html("th", {class: "number"}, "Mean return"),
    html("th", {class: "number wide"}, "Gain in return over the baseline"),
  ];
  const episodes = showCount(report.episodes, "episode");
  return card("results", "Results",
    `All play the same ${episodes}, which training never saw. Intervals are 95%.`, null,
    table("results", headings, contenders.map(resultRow)), warningsOf(runs),
    metrics[0].size > 0 &&
      folded("The task's metrics", comparison(contenders, metrics, keysOf(metrics))));
}

export function settingsCard(runs) {
  const trained = runs.filter((run) => run.settings);
  const maps = trained.map((run) => new Map(run.settings));
  const differing = keysOf(maps, true);
  return trained.length > 0 &&
    card("settings", "Settings", "", null,
      differing.length > 0 &&
        folded(
          `The ${differing.length} in which the runs differ`, comparison(trained, maps, differing)),
      folded("All settings", comparison(trained, maps, keysOf(maps))));
}
