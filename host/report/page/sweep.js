// A sweep's settings in their order of merit, with a dot for each seed, and all of its runs.
import {card, folded, html, note, swatch, table, tint} from "./elements.js";
import {rangeOf, showCount, showNumber, showPercent} from "./numbers.js";

// Those of the page's runs that are of this sweep, by their names in it.
function playedOf(sweep, runs) {
  return new Map(sweep.runs.flatMap(({name}) => {
    const run =
      runs.find((each) => each.name === name || `/${each.name}`.endsWith(`/${sweep.name}/${name}`));
    return run ? [[name, run]] : [];
  }));
}

function numberCell(...children) {
  return html("td", {class: "number"}, children);
}

function seedStrip(setting, {byName, played, across}) {
  const seeds = setting.runs.slice(0, setting.scored).map((name) => byName.get(name));
  return html("div", {class: "seeds"}, seeds.reverse().map((run) => html("i", {
    class: played.has(run.name) && "played",
    title: `seed ${run.seed}: ${showNumber(run.validation_return, 4)}`,
    style:
      `${tint(played.get(run.name)?.colour || "grey")} left: ${across(run.validation_return)}%`,
  })),
    setting.scored > 1 && html("b", {style: `left: ${across(setting.validation_return)}%`}));
}

function settingRow(setting, place, view) {
  const {scored, runs, standard_error: error} = setting;
  return html("tr", {}, numberCell(place + 1),
    view.keys.map((key) => html("td", {}, html("b", {}, setting.settings[key]))),
    numberCell(scored < runs.length ? `${scored} of ${runs.length}` : scored),
    numberCell(showPercent(setting.validation_success_rate)),
    numberCell(html("b", {}, showNumber(setting.validation_return, 4)),
      error !== null && note(` ± ${showNumber(error, 2)}`)),
    html("td", {class: "spread wide"}, seedStrip(setting, view)));
}

function runRow(run, place, {played}) {
  return html("tr", {}, numberCell(place + 1),
    html("th", {scope: "row"}, swatch(played.get(run.name)?.colour || "ground"), run.name),
    numberCell(showPercent(run.validation_success_rate)),
    numberCell(showNumber(run.validation_return, 4)));
}

export function sweepCard(sweep, runs) {
  const played = playedOf(sweep, runs);
  if (played.size === 0) return null;
  const [low, high] = rangeOf(sweep.runs.map((run) => run.validation_return ?? NaN));
  const view = {
    played,
    keys: Object.keys(sweep.runs[0].settings),
    byName: new Map(sweep.runs.map((run) => [run.name, run])),
    across: (value) => high > low ? 100 * (value - low) / (high - low) : 50,
  };
  const numberHeading = (words) => html("th", {class: "number"}, words);
  const headings = [
    numberHeading("Rank"),
    view.keys.map((key) => html("th", {}, key)),
    ["Seeds", "Success", "Mean return"].map(numberHeading),
    html("th", {class: "spread wide"},
      html("div", {class: "ends"}, [showNumber(low), "each seed's return",
        showNumber(high)].map((words) => html("span", {}, words)))),
  ];
  return card(false, `Sweep ${sweep.name}`,
    "Champions on their validation episodes, ± the standard error over seeds. " +
      "The coloured runs are judged below, on unseen episodes.",
    null,
    table("sweep", headings, sweep.settings.map((each, place) => settingRow(each, place, view))),
    folded(`All ${showCount(sweep.runs.length, "run")}`,
      table("sweep",
        [numberHeading("Rank"), html("th", {}, "Run"), ["Success", "Return"].map(numberHeading)],
        sweep.runs.map((run, place) => runRow(run, place, view)))));
}
