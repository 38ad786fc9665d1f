// Forms, whose fields are a view's state.

import { changed, go } from "./address.js";
import { h } from "./dom.js";

/** `reset` has the parts of the state that no longer hold once a field has changed. */
export function form(action, fields, reset = () => ({})) {
  const submit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    go(changed({ ...values, ...reset(values) }));
  };
  return h("form", { submit }, fields, h("button", {}, action));
}

export function input(label, name, value, attributes = {}) {
  const plain = { autocapitalize: "off", spellcheck: "false", dir: "auto" };
  const field = h("input", { name, value, type: "search", ...plain, ...attributes });
  return h("label", { class: attributes.type !== "number" && "wide" }, label, field);
}

/** `options` are values, or pairs of a value and its name. With only one, it is left out. */
export function select(label, name, value, options) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const change = (event) => event.target.form.requestSubmit();
  const items = pairs.map(([key, text]) =>
    h("option", { value: key, selected: key === value }, text),
  );
  return pairs.length > 1 && h("label", {}, label, h("select", { name, change }, items));
}

export const choose = (wanted, options) => (options.includes(wanted) ? wanted : options[0]);

/** The lexicon that the state names, or else the first. */
export function lexiconOf(info, name) {
  if (!info.lexica.length)
    throw new Error("This view needs a lexicon: start moodex serve with --lexicon FILE.");
  const found = name ? info.lexica.find((one) => one.name === name) : info.lexica[0];
  if (!found) throw new Error(`This address is for the lexicon “${name}”, which is not open.`);
  return found;
}

export const selectLexicon = (info, label, name, lexicon) =>
  select(
    label,
    name,
    lexicon.name,
    info.lexica.map((one) => one.name),
  );

export const finder = (state) => [
  input("Find", "find", state.find, { placeholder: "joy, fear, happ*" }),
  input("Least hits", "hits", state.hits, { type: "number", min: 0 }),
];

export const wanted = (state) =>
  (state.find ?? "")
    .split(",")
    .map((text) => text.trim())
    .filter(Boolean);
