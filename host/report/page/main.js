// Builds the page from the report's data, one task at a time. The address keeps what is chosen, so
// a reload comes back to it.
import {choices, refill} from "./elements.js";
import {follow} from "./following.js";
import {leagueCard} from "./league.js";
import {learningCard} from "./learning.js";
import {unpack} from "./numbers.js";
import {restorePlace} from "./place.js";
import {resultsCard, settingsCard} from "./results.js";
import {stylesCard} from "./styles.js";
import {sweepCard} from "./sweep.js";
import {Watcher} from "./watching.js";

// Orange comes last, since it is the opponents' colour in replays.
const RUN_COLOURS = ["blue", "green", "pink", "yellow", "teal", "purple", "red", "orange"];

const report = JSON.parse(document.getElementById("data").textContent);
const chosen = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let watcher = null;
let remembering = 0;

function addressWith(changes) {
  const kept = Object.entries(Object.assign(chosen, changes)).filter(([, value]) => value !== "");
  return `#${new URLSearchParams(kept)}`;
}

// Browsers limit how often the address may change.
function remember(changes) {
  const address = addressWith(changes);
  clearTimeout(remembering);
  remembering = setTimeout(() => location.replace(address), 300);
}

// Runs of different tasks share no axes and no episodes.
function tasksOf(runs) {
  const tasks = [...new Set(runs.map((run) => run.world.task_digest))].map(
    (digest) => runs.filter((run) => run.world.task_digest === digest));
  return tasks.map((own) => {
    const {task} = own[0].world;
    const isUnique = tasks.filter(([first]) => first.world.task === task).length === 1;
    own.forEach((run, place) => {
      run.colour = RUN_COLOURS[place % RUN_COLOURS.length];
      for (const column of Object.keys(run.curves || {}))
        run.curves[column] = unpack(run.curves[column]);
    });
    return {name: isUnique ? task : `${task} (${own[0].name})`, runs: own};
  });
}

function showTask({name, runs}) {
  if (watcher) watcher.player.stop();
  watcher = new Watcher(runs, chosen, remember);
  document.title = `${name} · Stampede report`;
  refill(document.getElementById("title"), name);
  refill(document.getElementById("main"), report.sweeps.map((sweep) => sweepCard(sweep, runs)),
    resultsCard(report, runs), learningCard(runs), runs.map((run) => run.league && leagueCard(run)),
    watcher.failures, watcher.element, settingsCard(runs));
  watcher.failures.before(...runs.filter((run) => run.grid).map((run) => stylesCard(run, watcher)));
}

function showTheme() {
  const dark =
    chosen.theme ? chosen.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  refill(document.getElementById("theme"), dark ? "Light" : "Dark");
  if (watcher) watcher.player.seek(watcher.player.tick);
  document.querySelector("#failures canvas")?.repaint();
}

function start() {
  const tasks = tasksOf(report.runs);
  const first =
    Math.max(tasks.findIndex(({runs}) => runs.some((run) => run.name === chosen.run)), 0);
  refill(document.getElementById("tasks"),
    tasks.length > 1 && choices("Task", tasks.map((task) => task.name), first, (place) => {
      remember({run: tasks[place].runs[0].name, tick: ""});
      showTask(tasks[place]);
    }));
  document.getElementById("theme").onclick = () => {
    remember({theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark"});
    showTheme();
  };
  matchMedia("(prefers-color-scheme: dark)").onchange = showTheme;
  document.body.onkeydown = (event) => watcher.player.press(event);
  showTheme();
  showTask(tasks[first]);
  restorePlace();
  if (!report.followed_at) return;
  // A replay that has been played does not start again by itself after each reload.
  const settle = () => addressWith(watcher.player.tick > 0 ? {tick: watcher.player.tick} : {});
  document.getElementById("tasks").before(
    follow(report.followed_at, () => watcher.isWatched(), settle));
}

start();
