// A view's whole state is in the address after #, which a browser does not send to the server.

import { h } from "./dom.js";

export function parameters(values) {
  const pairs = Object.entries(values).flatMap(([name, some]) =>
    [some].flat().map((one) => [name, one]),
  );
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
}

export function current() {
  const [, view, query] = location.hash.match(/^#\/(\w*)\??(.*)/s) ?? [];
  return { view, state: Object.fromEntries(new URLSearchParams(query)) };
}

export const address = (view, state = {}) => `#/${view}?${parameters(state)}`.replace(/\?$/, "");

/** Of this view, with some of its state changed. A change of anything else starts at page 1. */
export function changed(changes) {
  const { view, state } = current();
  return address(view || "search", { ...state, page: null, ...changes });
}

export function go(to) {
  if (location.hash === to) dispatchEvent(new Event("hashchange"));
  else location.hash = to;
}

export const wordLink = (term) => h("a", { href: address("word", { term }) }, term);
