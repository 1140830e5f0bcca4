// Makes the page's elements. Text only ever goes in as text nodes and attribute values, so a name
// from a user's file can never become markup.

const HUES = ["blue", "orange", "green", "purple", "red", "teal", "yellow", "pink"];

function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      element.addEventListener(name, value);
    else if (value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity))
    if (child || child === 0) element.append(child);
  return element;
}

// A function among the attributes is a listener. A child that is false or empty is left out.
export function html(tag, attributes = {}, ...children) {
  return fillElement(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fillElement(element, attributes, children);
}

export function refill(element, ...children) {
  element.replaceChildren();
  return fillElement(element, {}, children);
}

// The style that gives an element one of the theme's colours, by name or in turn.
export function tint(colour) {
  return `--colour: var(--${typeof colour === "number" ? HUES[colour % HUES.length] : colour});`;
}

export function swatch(colour) {
  return html("span", {class: "swatch", style: tint(colour)});
}

export function note(...children) {
  return html("span", {class: "note"}, children);
}

export function heading(level, title, remark, controls) {
  return html("div", {class: "heading"}, html(level, {}, title), note(remark), controls);
}

export function card(id, title, remark, controls, ...children) {
  return html("section", {class: "card", id, "aria-label": title},
    heading("h2", title, remark, controls), children);
}

export function table(kind, headings, rows) {
  const head = html("thead", {}, html("tr", {}, headings));
  return html(
    "div", {class: "scrolls"}, html("table", {class: kind}, head, html("tbody", {}, rows)));
}

export function folded(title, ...children) {
  return html("details", {}, html("summary", {}, title), children);
}

// A row of radio buttons, which tells `choose` the place of the one that is picked.
export function choices(name, labels, chosen, choose) {
  return html("div", {class: "choices", role: "radiogroup", "aria-label": name},
    labels.map((label, place) => html("label", {},
                 html("input",
                   {type: "radio", name, checked: place === chosen, change: () => choose(place)}),
                 html("span", {}, label))));
}

// A bar whose `show` takes a share from 0 to 1.
export function shareBar(share = 0) {
  const filled = html("i");
  const element = html("div", {class: "bar"}, filled);
  const show = (value) => {
    filled.style.width = `${100 * Math.min(value || 0, 1)}%`;
  };
  show(share);
  return {element, show};
}

// Calls `resized` whenever the element's size changes, while it is on the page.
export function whenResized(element, resized) {
  new ResizeObserver(() => element.clientWidth > 0 && resized()).observe(element);
}
