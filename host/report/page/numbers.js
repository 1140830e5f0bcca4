// Numbers out of the report's data, and onto the page.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

// host/report/series.h gives the format. A gap is NaN.
export function unpack([step, tokens]) {
  const values = [];
  let at = 0;
  let level = NaN;
  let slope = 0;
  const readNumber = () => {
    let folded = 0;
    for (let digit = 32, weight = 1; digit >= 32; weight *= 32) {
      digit = DIGITS.indexOf(tokens[at++]);
      folded += (digit % 32) * weight;
    }
    return folded % 2 ? -(folded + 1) / 2 : folded / 2;
  };
  for (let token = NaN; at < tokens.length;) {
    const mark = ".*".includes(tokens[at]) ? tokens[at++] : "";
    const repeats = mark === "*" ? readNumber() : 1;
    if (mark !== "*") token = mark ? NaN : readNumber();
    for (let i = 0; i < repeats; i++) {
      if (Number.isNaN(level))
        level = token;
      else if (!Number.isNaN(token))
        level += slope += token;
      values.push(Number.isNaN(token) ? NaN : level * step);
    }
  }
  return values;
}

// The least and the most of the lists' numbers, gaps aside. With none, the least is above the most.
export function rangeOf(...lists) {
  const range = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (value < range[0]) range[0] = value;
      if (value > range[1]) range[1] = value;
    }
  }
  return range;
}

export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

export function showNumber(value, digits = 3) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const whole = size >= 10 ** (digits - 1);
  const shown = size >= 1e9 || (size < 1e-4 && size > 0) ?
    value.toExponential(digits - 1) :
    (whole ? Math.round(value) : Number(value.toPrecision(digits)) + 0).toLocaleString("en-US", {
      maximumFractionDigits: 9
    });
  return shown.replace(/^-/, "−");
}

// 1.5e8 as "150M".
export function showShort(value) {
  const power = Math.abs(value) >= 1e4 ? Math.floor(Math.log10(Math.abs(value)) / 3) : 0;
  if (power > 4) return showNumber(value);
  return showNumber(value / 1000 ** power, 4) + ["", "k", "M", "G", "T"][power];
}

// Nearly all is never shown as all, nor nearly none as none.
export function showPercent(share, decimals = 1) {
  if (!Number.isFinite(share)) return "–";
  const least = 10 ** -decimals;
  const isWhole = share < 1e-9 || share > 1 - 1e-9;
  return `${
    (isWhole ? Math.abs(100 * share) : clamp(100 * share, least, 100 - least)).toFixed(decimals)}%`;
}

export function showCount(count, thing) {
  return `${count.toLocaleString("en-US")} ${thing}${count === 1 ? "" : "s"}`;
}

// An SVG path through points, broken at gaps. With `stepped`, each value holds until the next.
export function pathThrough(xs, ys, stepped = false) {
  let path = "";
  ys.forEach((value, i) => {
    const [x, y] = [xs[i].toFixed(1), clamp(value, -1e5, 1e5).toFixed(1)];
    const joins = Number.isFinite(xs[i - 1] + ys[i - 1]);
    if (!Number.isFinite(xs[i])) return;
    if (stepped && joins) path += `H${x}`;
    if (Number.isFinite(value)) path += joins ? `L${x} ${y}` : `M${x} ${y}h0`;
  });
  return path;
}
