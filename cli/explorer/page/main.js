// Shows the view that the address names.

import { address, current } from "./address.js";
import { compare } from "./compare.js";
import { fill, h, problem, whole } from "./dom.js";
import { map } from "./map.js";
import { reference } from "./reference.js";
import { abandon, ask } from "./requests.js";
import { search } from "./search.js";
import { text } from "./text.js";
import { word } from "./word.js";

const VIEWS = new Map([
  ["search", ["Search", search]],
  ["word", ["Word", word]],
  ["map", ["Map", map]],
  ["text", ["Text", text]],
  ["compare", ["Compare", compare]],
  ["api", ["API", reference]],
]);
const main = document.querySelector("main");
const last = new Map();
let shown;

function show(info) {
  const { state, view: named } = current();
  const view = VIEWS.has(named) ? named : "search";
  const [title, render] = VIEWS.get(view);
  const focused = document.activeElement?.name;
  const stays = view === shown && view !== "word";
  shown = view;
  abandon();
  last.set(view, address(view, state));
  document.title = [state.q ?? state.term, title, "moodex"].filter(Boolean).join(" · ");
  const link = ([name, [label]]) =>
    h(
      "a",
      { href: last.get(name) ?? address(name), "aria-current": name === view && "page" },
      label,
    );
  fill(document.querySelector("nav"), [...VIEWS].map(link));
  // While the next page of a table loads, the window would otherwise jump up.
  main.style.minHeight = stays ? `${scrollY + innerHeight - main.offsetTop}px` : "";
  try {
    fill(main, render(state, info));
  } catch (error) {
    fill(main, problem(error));
  }
  if (!stays) scrollTo(0, 0);
  const fields = main.querySelector("form")?.elements;
  (Object.keys(state).length ? fields?.[focused] : fields?.[0])?.focus({ preventScroll: true });
}

try {
  const info = await ask({ path: "api/info" });
  fill(document.querySelector("#corpus"), `${info.name} · ${whole(info.sentences)} sentences`);
  addEventListener("hashchange", () => show(info));
  show(info);
} catch (error) {
  fill(main, problem(error));
}
