// Building elements. A string only ever becomes a text node, so no corpus can put markup in.

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style")
      Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export const hint = (...text) => h("p", { class: "hint" }, text);
export const problem = (error) => h("p", { class: "problem", role: "alert" }, error.message);
export const whole = (number) => number.toLocaleString("en");
export const fixed = (number, digits = 2) =>
  number == null
    ? ""
    : number
        .toFixed(digits)
        .replace(/^-(?=[0.]*$)/, "")
        .replace("-", "−");
export const tone = (value) => (value < 0 ? "low" : "high");

export const figures = (pairs) =>
  h(
    "div",
    { class: "figures" },
    pairs.map(([name, value]) => h("span", {}, h("b", {}, value), ` ${name}`)),
  );

/** A value from -1 to 1: as a point with any interval round it, or as a bar from the middle. */
export function gauge(value, { low, high, bar } = {}) {
  const place = (at) => `${(at + 1) * 50}%`;
  const span = (from, to, kind) =>
    h("span", { class: kind, style: { left: place(from), width: `${(to - from) * 50}%` } });
  return h(
    "span",
    { class: `gauge ${tone(value)}`, "aria-hidden": "true" },
    low != null && span(low, high, "range"),
    bar
      ? span(Math.min(value, 0), Math.max(value, 0))
      : h("span", { class: "point", style: { left: place(value) } }),
  );
}
