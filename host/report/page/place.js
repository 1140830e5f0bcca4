// The reader's place on the page, which outlasts a reload in the browser's history.

// Not the replay's own, since the address keeps those.
const KEPT_CONTROLS = "details, input[type=checkbox], select, input[type=radio]:not(#replays *)";

function keptControls() {
  return [...document.querySelectorAll(KEPT_CONTROLS)];
}

export function keepPlace(address) {
  const controls = keptControls().map((own) => [own.name, own.open ?? own.checked ?? own.value]);
  history.scrollRestoration = "manual";
  history.replaceState({controls, scroll: [scrollX, scrollY]}, "", address);
}

// Call once the page is built.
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
