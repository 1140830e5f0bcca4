// The page of `report --follow`, whose file is replaced as the runs train. It reloads itself, and
// comes back as the reader left it.
import {html} from "./elements.js";
import {keepPlace} from "./place.js";

const RELOAD_SECONDS = 4;

// `isWatched` tells whether a reload would interrupt a replay, and `settle` brings the address up
// to date. Gives the header's note.
export function follow(writtenAt, isWatched, settle) {
  let touchedAt = performance.now();
  for (const name of ["pointerdown", "pointermove", "keydown", "wheel", "scroll"]) {
    addEventListener(name, ({buttons}) => {
      if (name !== "pointermove" || buttons) touchedAt = performance.now();
    }, {passive: true});
  }
  const timer = setInterval(() => {
    if (document.hidden || isWatched() || String(getSelection()) ||
      performance.now() < touchedAt + 1000 * RELOAD_SECONDS)
      return;
    clearInterval(timer);
    keepPlace(settle());
    location.reload();
  }, 250);
  return html("span", {class: "note", id: "following"},
    `Following the training, as of ${new Date(1000 * writtenAt).toLocaleTimeString()}`);
}
