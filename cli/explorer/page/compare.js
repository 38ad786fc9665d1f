// Two lexica side by side, or an adapted one beside its general ratings.

import { figures, fixed, gauge, hint, whole } from "./dom.js";
import { choose, finder, form, lexiconOf, select, selectLexicon, wanted } from "./forms.js";
import { drawn, paged, pager, panel, table } from "./panels.js";
import { axis, plot, regionOf } from "./plot.js";
import { ask, askOnce } from "./requests.js";

export function compare(state, info) {
  const first = lexiconOf(info, state.first);
  const other = info.lexica.find((one) => one !== first);
  const second = state.second ? lexiconOf(info, state.second) : (other ?? first);
  const isOwn = first === second;
  if (isOwn && !first.adapted && !other) {
    throw new Error(
      "There is nothing to compare: start moodex serve with a second --lexicon, or with one from moodex adapt.",
    );
  }
  const shared = first.dimensions.filter((name) => second.dimensions.includes(name));
  const dimension = choose(state.dimension, shared);
  const fields = [
    finder(state),
    selectLexicon(info, "First", "first", first),
    selectLexicon(info, "Second", "second", second),
    select("Dimension", "dimension", dimension, shared),
  ];
  const names = isOwn ? ["general", "adapted"] : [first.name, second.name];
  const [like, region] = [wanted(state), regionOf(state)];
  const common = {
    first: first.name,
    second: isOwn ? null : second.name,
    dimension,
    min_hits: state.hits,
  };

  async function draw({ rows, total, summary }) {
    const [all, found] = await Promise.all([
      askOnce({ path: "api/compare", query: { ...common, limit: 0 } }),
      like.length
        ? ask({ path: "api/compare", query: { ...common, like, limit: 0 } })
        : { rows: [] },
    ]);
    const bar = drawn("", (row) => gauge(row.difference / 2, { bar: true }));
    return [
      figures([
        ["term(s) in both", whole(total)],
        ["correlation", fixed(summary.r, 3) || "–"],
        ["apart on average", fixed(summary.mean_absolute_difference, 3) || "–"],
      ]),
      plot({
        rows: all.rows,
        found: new Set(found.rows.map((row) => row.term)),
        x: axis("first", names[0]),
        y: axis("second", names[1]),
        tint: (row) => row.difference,
        region,
        diagonal: true,
      }),
      hint(
        `The ${dimension} of all ${whole(total)}. First is ${names[0]}, and second is ${names[1]}.`,
      ),
      total > 0 && table(rows, ["term", "first", "second", "difference", bar, "hits"], true),
      pager(total),
    ];
  }

  const request = { path: "api/compare", query: { ...common, like, sort: state.sort, ...paged() } };
  return [
    form("Compare", fields, () => ({ region: null })),
    panel("Differences", request, draw, { all: { limit: 0, offset: 0 } }),
  ];
}
