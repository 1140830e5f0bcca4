// One run's replays and its controller, under one set of playback controls.
import {diagramOf} from "./diagram.js";
import {card, choices, folded, heading, html, note, refill, tint} from "./elements.js";
import {failuresCard} from "./failures.js";
import {showCount, showNumber} from "./numbers.js";
import {Player} from "./player.js";
import {plotsOf, statesOf} from "./plots.js";
import {firingOf, ruleBaseOf} from "./rules.js";
import {stageOf} from "./stage.js";

const ROLE_LABELS = {
  best: "Best",
  typical: "Typical",
  worst: "Worst",
  baseline: "Baseline"
};

// Any other role is an episode's number, or a pairing of a league's entrants.
function labelOf(role) {
  return ROLE_LABELS[role] || role.replace(",", " against ");
}

function outcomeOf(run, replay) {
  const seats = run.world.learner_seats;
  const {successes, stride, role} = replay;
  const verdict = seats > 1 ? `${successes} of ${seats} succeed` :
    successes ? "Success" :
                "Failure";
  return html("div", {class: "outcome"},
    html("span",
      {class: "badge",
        style: tint(successes === seats ? "green" :
            successes                   ? "yellow" :
                                          "red")},
      verdict),
    html("span", {}, seats > 1 ? "Mean return " : "Return ",
      html("b", {}, replay.return === null ? "not finite" : showNumber(replay.return, 4))),
    note([
      `episode ${replay.episode}`,
      role === "baseline" && `the typical one, played by ${run.baseline.name}`,
      showCount(replay.ticks, "tick") + (stride > 1 ? `, one in ${stride} shown` : ""),
      run.world.seats > 1 && `watching seat ${replay.watched}`,
      replay.lost_shapes > 0 && `${showCount(replay.lost_shapes, "shape")} over the limit left out`,
    ].filter(Boolean)
           .join(" · ")));
}

function replayBody(run, replay, player) {
  const stage = stageOf(replay, player);
  return html("div", {class: stage ? "replay drawn" : "replay"},
    html("div", {class: "stack"}, outcomeOf(run, replay), statesOf(replay, player),
      stage || note("Give the task a stampede_draw function to watch it here."),
      replay.firing && firingOf(run, replay, player)),
    plotsOf(replay, player));
}

function controllerBody(run, replay, player) {
  const origin = run.champion_iteration > 0 ?
    `, the champion from iteration ${showNumber(run.champion_iteration)}` :
    "";
  const summary = html("pre", {tabindex: 0}, run.summary);
  return [
    heading("h2", "Controller", `${run.name}: ${run.controller}${origin}`),
    run.rules && ruleBaseOf(run, replay, player),
    run.diagram && diagramOf(run, replay, player),
    run.rules || run.diagram ? folded("As text", summary) : summary,
  ];
}

// `place` has the chosen run, replay and tick, and `remember` changes them.
export class Watcher {
  constructor(runs, place, remember) {
    Object.assign(this, {runs, remember});
    this.run = runs.find((run) => run.name === place.run) || runs[0];
    this.role = place.replay;
    this.episodes = html("div");
    [this.body, this.controller] = [html("div"), html("div", {class: "stack", id: "controller"})];
    this.transport = html("div", {class: "transport", role: "group", "aria-label": "Playback"});
    const pickers = [
      runs.length > 1 &&
        choices("Run", runs.map((run) => run.name), runs.indexOf(this.run),
          (chosen) => this.change({run: runs[chosen]})),
      this.episodes,
    ];
    this.element =
      card("replays", "Replays", "", pickers, this.transport, this.body, this.controller);
    this.failures = html("div");
    this.offerEpisodes();
    this.show();
    if (place.tick)
      this.player.seek(Number(place.tick) || 0);
    else
      this.playWhenSeen();
  }

  offerEpisodes() {
    const {replays} = this.run;
    // The failures offer their own examples, and an episode that was asked for is shown first.
    const roles =
      replays.filter((own) => !own.is_example || own.role === this.role).map(({role}) => role);
    if (!roles.includes(this.role))
      this.role = roles.find((role) => role.startsWith("episode ")) || "typical";
    refill(this.episodes,
      choices("Episode", roles.map(labelOf), roles.indexOf(this.role),
        (chosen) => this.change({role: roles[chosen]})));
  }

  playWhenSeen() {
    const observer = new IntersectionObserver(([{isIntersecting}]) => {
      if (!isIntersecting) return;
      observer.disconnect();
      if (!this.touched) this.playIfWelcome();
    }, {rootMargin: "0px 0px -25% 0px"});
    observer.observe(this.body);
  }

  playIfWelcome() {
    if (!this.player.playing && !matchMedia("(prefers-reduced-motion: reduce)").matches)
      this.player.toggle();
  }

  change(changes, isExample = false) {
    Object.assign(this, changes, {touched: true});
    this.player.stop();
    if (changes.run || isExample) this.offerEpisodes();
    this.remember({run: this.run.name, replay: this.role, tick: ""});
    this.show();
    this.playIfWelcome();
  }

  show() {
    const {run} = this;
    const replay = run.replays.find(({role}) => role === this.role);
    this.player = new Player(replay, run.world, (tick) => {
      this.touched = true;
      this.remember({tick});
    });
    refill(this.body, replayBody(run, replay, this.player));
    refill(this.controller, controllerBody(run, replay, this.player));
    refill(this.transport, this.player.controls());
    this.failures.hidden = run.failures.count === 0;
    refill(this.failures, failuresCard(run, replay, (role) => {
      this.change({role}, true);
      this.element.scrollIntoView();
    }));
  }

  // Whether a replay is playing in the reader's sight.
  isWatched() {
    const {top, bottom} = this.body.getBoundingClientRect();
    return this.player.playing && bottom > 0 && top < innerHeight;
  }
}
