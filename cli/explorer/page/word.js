// One term: its ratings, the reasons for them, and the company that it keeps.

import { address, wordLink } from "./address.js";
import { fixed, gauge, h, hint, whole } from "./dom.js";
import { form, input } from "./forms.js";
import { drawn, fine, panel, table } from "./panels.js";
import { ask } from "./requests.js";
import { lines } from "./search.js";

const FIRST_TIME = "Loading… The first word takes longest.";

export function word(state, info) {
  const term = state.term?.trim();
  const box = form("Show", input("Word or phrase", "term", term, { placeholder: "gloomy" }));
  if (!term) return [box, hint("See how a word is rated, why, and which words go with it.")];

  const q = `"${term.replace(/["“”„]/g, " ")}"`;
  const listed =
    (columns, about) =>
    ({ rows }) =>
      rows.length ? [table(rows, columns), hint(about)] : hint("None.");
  const sample = { path: "api/search", query: { q, order: "random", limit: 5 } };
  const sentences = ({ rows, total }) => [
    total ? lines(rows, info) : hint("None."),
    total > rows.length &&
      hint(h("a", { href: address("search", { q }) }, `All ${whole(total)} sentences`)),
  ];
  return [
    box,
    h("h1", { dir: "auto" }, term),
    tokensOf(term),
    info.lexica.length > 0 &&
      panel("Ratings", { path: "api/ratings", query: { term } }, (reply) => ratings(reply, info)),
    panel("Reasons", { path: "api/explain", query: { term, examples: 0 } }, reasons, {
      slow: FIRST_TIME,
    }),
    h(
      "div",
      { class: "columns" },
      panel(
        "Collocates",
        { path: "api/collocates", query: { q, limit: 12, min_count: 2 } },
        listed(
          ["collocate", "count", "log_dice"],
          "Words that stand within five words of it, twice or more.",
        ),
        { all: { limit: 0 } },
      ),
      panel(
        "Neighbours",
        { path: "api/similar", query: { term, limit: 12, min_count: 5 } },
        listed(["term", "hits", "cosine"], "Words that are used as it is. Opposites often are."),
        { all: { limit: 1000 }, slow: FIRST_TIME },
      ),
    ),
    panel("Examples", sample, sentences, { all: { limit: info.most_hits } }),
  ];
}

/** Says so if the corpus is searched for something else: for `c`, when the term is `c++`. */
function tokensOf(term) {
  const note = h("p", { class: "note", hidden: true });
  const show = ({ rows }) => {
    const read = rows.map((row) => row.token).join(" ");
    note.hidden = read === term.toLowerCase().normalize() || !read;
    note.append(`In the corpus, this is looked for as “${read}”.`);
  };
  ask({ path: "api/tokens", query: { term } }).then(show, () => {}); // The panels report a failure.
  return note;
}

function ratings({ rows }, info) {
  if (!rows.length) return hint("No lexicon lists it. If the corpus has it, an estimate follows.");
  const columns = [
    info.lexica.length > 1 && "lexicon",
    "dimension",
    "rating",
    drawn("−1 to 1", (row) => gauge(row.rating, row)),
    {
      title: "likely range",
      kind: "number",
      cell: ({ low, high }) => low != null && `${fixed(low)} to ${fixed(high)}`,
    },
    rows.some((row) => row.general != null) && "general",
    "source",
  ];
  return [
    table(rows, columns.filter(Boolean)),
    rows.some((row) => row.low != null) &&
      hint(
        "For nine in ten words like those in the norms, people's general rating lies in the range.",
      ),
  ];
}

function reasons({ rows }) {
  const relatives = rows
    .filter((row) => row.role === "relative")
    .map((row, i) => [i > 0 && ", ", wordLink(row.text)]);
  const dimensions = [...new Set(rows.map((row) => row.dimension))].filter(Boolean);
  return [
    h(
      "div",
      { class: "columns" },
      dimensions.map((name) =>
        pulls(
          name,
          rows.filter((row) => row.dimension === name),
        ),
      ),
    ),
    rows.some((row) => row.pull != null) &&
      hint(
        "Words that people have rated pull the estimate up or down from the baseline. The pulls add up to it.",
      ),
    relatives.length > 0 && hint("It also borrows from its relatives: ", relatives),
  ];
}

function pulls(dimension, rows) {
  const [estimate, human] = ["estimate", "human"].map((role) =>
    rows.find((row) => row.role === role),
  );
  const parts = rows.filter((row) => row.pull != null);
  const largest = Math.max(...parts.map((row) => Math.abs(row.pull)), 1e-9);
  const columns = [
    { title: "from", cell: (row) => (row.text ? wordLink(row.text) : row.role) },
    "rating",
    fine("pull"),
    drawn("", (row) => gauge(row.pull / largest, { bar: true })),
  ];
  const doubt = estimate?.sd != null ? ` (SD ${fixed(estimate.sd)})` : "";
  return h(
    "div",
    {},
    h(
      "h3",
      {},
      `${dimension}: ${estimate ? `estimate ${fixed(estimate.rating)}${doubt}` : "no evidence in the corpus"}`,
    ),
    human && hint(`People rated it ${fixed(human.rating)}, and the model has seen that.`),
    estimate && table(parts, columns),
  );
}
