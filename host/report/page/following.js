// The page of `report --follow`, whose file is replaced as the runs train. It reloads itself, and
// comes back as the reader left it.
import {html} from "./elements.js";

const RELOAD_SECONDS = 4;
// Not the replay's own, since the address keeps those.
const KEPT_CONTROLS = "details, input[type=checkbox], select, input[type=radio]:not(#replays *)";

function keptControls() {
  return [...document.querySelectorAll(KEPT_CONTROLS)];
}

// Call once the page is built, whether or not it still follows.
export function restorePlace() {
  if (!history.state) return;
  const {controls, scroll} = history.state;
  history.replaceState(null, "");
  // A choice may rebuild what follows it, so they are found afresh.
  controls.forEach(([name, value], place) => {
    const control = keptControls()[place];
    if (!control || control.name !== name) return;
    if (control.matches("details"))
      control.open = value;
    else if (control.matches("select"))
      Object.assign(control, {value}).dispatchEvent(new Event("change"));
    else if (control.checked !== value && (value || control.type === "checkbox"))
      control.click();
  });
  scrollTo(...scroll);
}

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
    const controls = keptControls().map((own) => [own.name, own.open ?? own.checked ?? own.value]);
    history.scrollRestoration = "manual";
    history.replaceState({controls, scroll: [scrollX, scrollY]}, "", settle());
    location.reload();
  }, 250);
  return html("span", {class: "note", id: "following"},
    `Following the training, as of ${new Date(1000 * writtenAt).toLocaleTimeString()}`);
}
