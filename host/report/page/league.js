// A league's round robin: for each role, a row for each entrant with its rating and its results.
import {card, choices, html, note, refill} from "./elements.js";
import {clamp, rangeOf, showNumber, showPercent, unpack} from "./numbers.js";

const MOST_ROW_NAMES = 24;

// Blue for wins and orange for losses, on grey for draws.
function outcomeColour(wins, losses) {
  const decided = clamp(wins + losses, 0, 1);
  const winner = `color-mix(in oklab, var(--blue) ${
    clamp(100 * wins / (decided || 1), 0, 100)}%, var(--orange))`;
  return `background: color-mix(in oklab, ${winner} ${100 * decided}%, var(--ground))`;
}

function pairingWords(run, role, row, column, [wins, losses]) {
  const {entrants, roles} = run.league;
  const pairing = `${entrants[row]},${entrants[column]}`;
  const isShown = run.replays.some((replay) => replay.role === pairing);
  return [
    html("b", {}, `${entrants[row]} against ${entrants[column]}: `),
    `wins ${showPercent(wins, 0)}, draws ${showPercent(Math.max(1 - wins - losses, 0), 0)}, ` +
      `loses ${showPercent(losses, 0)}. `,
    role === roles[0] &&
      note(isShown ? "Its replay is below." : `To replay it, report with --pairing ${pairing}`),
  ];
}

function entrantRow(run, role, row, {across, isLabelled, readout}) {
  const own = role.rows[row];
  const [wins, losses] = [unpack(own.wins), unpack(own.losses)];
  const name = run.league.entrants[own.entrant];
  const cells = wins.map((won, column) => {
    if (!Number.isFinite(won)) return html("i");
    const tell = () =>
      refill(readout, pairingWords(run, role, own.entrant, column, [won, losses[column]]));
    return html("i", {style: outcomeColour(won, losses[column]), pointerenter: tell, click: tell});
  });
  const title = `${name}: rating ${showNumber(own.rating)}`;
  return html("div", {class: own.entrant === role.champion ? "entrant champion" : "entrant"},
    html("span", {}, isLabelled(row) && name), html("div", {class: "outcomes"}, cells),
    html("div", {class: "rating", title},
      own.rating !== null && html("b", {style: `left: ${across(own.rating)}%`})));
}

function roleBody(run, role) {
  const {entrants} = run.league;
  const [low, high] = rangeOf(role.rows.map((row) => row.rating ?? NaN));
  const stride = Math.ceil(role.rows.length / MOST_ROW_NAMES);
  const bestRow = role.rows.findIndex((row) => row.entrant === role.champion);
  const best = role.rows[bestRow];
  const view = {
    across: (rating) => high > low ? 100 * (rating - low) / (high - low) : 50,
    isLabelled: (row) =>
      row === bestRow || (row % stride === 0 && Math.abs(row - bestRow) >= stride),
    readout: html("p", {class: "readout"}, note("Point at a pairing for its results.")),
  };
  const ends = (...words) =>
    html("div", {class: "ends note"}, words.map((each) => html("span", {}, each)));
  return [
    html("p", {}, "The champion is ", html("b", {}, entrants[role.champion]),
      `, rated ${showNumber(best.rating)}. It succeeds in ${showPercent(best.success, 0)} of its ` +
        `episodes, and in ${showPercent(best.worst, 0)} against the hardest quarter of the pool.`),
    html("div", {class: "round-robin", style: `--entrants: ${role.rows.length}`},
      html("div", {class: "entrant top"}, html("span"),
        ends(entrants[0], "opponent", entrants.at(-1)),
        ends(showNumber(low), "rating", showNumber(high))),
      role.rows.map((_, row) => entrantRow(run, role, row, view))),
    view.readout,
  ];
}

export function leagueCard(run) {
  const {roles, episodes} = run.league;
  const body = html("div", {class: "stack"}, roleBody(run, roles[0]));
  return card(false, `League of ${run.name}`,
    `Entrants are named after their iteration, with v for a variant. Each pairing played ${
      episodes} episodes: blue ` +
      "where the row wins, orange where it loses, and grey for draws.",
    roles.length > 1 &&
      choices(`Role in ${run.name}`, roles.map((role) => role.name), 0,
        (place) => refill(body, roleBody(run, roles[place]))),
    body);
}
