// A lexicon as a map, over a table of the terms in view.

import { hint, whole } from "./dom.js";
import { choose, finder, form, lexiconOf, select, selectLexicon, wanted } from "./forms.js";
import { paged, pager, panel, table } from "./panels.js";
import { axis, plot, regionOf } from "./plot.js";
import { ask, askOnce } from "./requests.js";

export function map(state, info) {
  const lexicon = lexiconOf(info, state.lexicon);
  const axes = [...lexicon.dimensions, "hits"];
  const x = choose(state.x, axes);
  const y = axes.includes(state.y)
    ? state.y
    : choose(
        "arousal",
        axes.filter((name) => name !== x),
      );
  const fields = [
    finder(state),
    selectLexicon(info, "Lexicon", "lexicon", lexicon),
    select("Across", "x", x, axes),
    select("Up", "y", y, axes),
  ];
  const keepsRegion = (values) =>
    values.x === x && values.y === y && values.find === (state.find ?? "");

  const [like, region] = [wanted(state), regionOf(state)];
  const common = {
    lexicon: lexicon.name,
    filter: state.hits ? [`hits>=${state.hits}`] : [],
    sort: "-hits",
  };
  const everything = { ...common, column: [...new Set(["term", x, y, "hits"])], limit: 0 };
  const inView = region ? [...within(x, region.slice(0, 2)), ...within(y, region.slice(2))] : [];
  const listing = {
    ...common,
    like,
    filter: [...common.filter, ...inView],
    sort: state.sort ?? "-hits",
  };

  async function draw({ rows, columns, total }) {
    const [all, found] = await Promise.all([
      askOnce({ path: "api/lexicon", query: everything }),
      like.length
        ? ask({ path: "api/lexicon", query: { ...everything, like, column: "term" } })
        : { rows: [] },
    ]);
    const tinted = [x, y].find((name) => name !== "hits");
    const hidden = (name) => name === "embedded_tone" || name.endsWith("_general");
    return [
      plot({
        rows: all.rows,
        found: new Set(found.rows.map((row) => row.term)),
        x: axis(x),
        y: axis(y),
        tint: (row) => row[tinted] ?? 0,
        region,
      }),
      hint(
        `${whole(total)} term(s).`,
        !total && like.length > 0 && " A * stands for any letters, as in happ*.",
      ),
      total > 0 &&
        table(
          rows,
          columns.filter((name) => !hidden(name)),
          true,
        ),
      pager(total),
    ];
  }

  return [
    form("Show", fields, (values) => ({
      region: keepsRegion(values) ? state.region : null,
      sort: (values.lexicon ?? lexicon.name) === lexicon.name ? state.sort : null,
    })),
    panel("Lexicon", { path: "api/lexicon", query: { ...listing, ...paged() } }, draw, {
      all: { limit: 0, offset: 0 },
    }),
  ];
}

/** The filters for an axis's ends. The plot puts terms with no hits among those with one. */
function within(column, [low, high]) {
  const ends =
    column === "hits"
      ? [low > 0 ? 10 ** low : 0, 10 ** high]
      : [low, high].map((end) => Math.max(-1, Math.min(end, 1)));
  return [`${column}>=${ends[0].toFixed(4)}`, `${column}<=${ends[1].toFixed(4)}`];
}
