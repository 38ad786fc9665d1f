// A query's count and concordance.

import { changed, wordLink } from "./address.js";
import { figures, fixed, h, hint, whole } from "./dom.js";
import { form, input, select } from "./forms.js";
import { paged, pager, panel, table } from "./panels.js";

const EXAMPLES = [
  ["good", "the word"],
  ['"not good"', "the phrase"],
  ["good AND bad", "both, anywhere in a sentence"],
  ["good NEAR/5 bad", "both, up to 5 words apart"],
  ["good AT/2 bad", "both, exactly 2 words apart"],
  ["(good OR fine) NOT bad", "either of the first two, without the third"],
  ["happ*", "any word that starts so"],
];

export function search(state, info) {
  const { q, where, scope = "sentence", order = "corpus" } = state;
  const part = info.fields.length ? `${info.fields[0]}=…` : "source=FILE, or a query";
  const fields = [
    input("Query", "q", q, { placeholder: "good NEAR/5 bad" }),
    input("Only in", "where", where, { placeholder: part }),
    select("Count", "scope", scope, [
      ["sentence", "sentences"],
      ["document", "documents"],
    ]),
    select("Order", "order", order, [
      ["corpus", "as in the corpus"],
      ["bm25", "best first"],
      ["random", "random"],
    ]),
  ];
  if (!q?.trim()) return [form("Search", fields), examples()];

  const query = { q, where: where?.trim(), scope };
  const counted = ({ rows: [{ hits }] }) => {
    const all = info[`${scope}s`];
    return [
      figures([
        [hits === 1 ? scope : `${scope}s`, whole(hits)],
        [
          `of the index's ${whole(all)}`,
          `${fixed((100 * hits) / all, hits * 1000 < all ? 4 : 1)}%`,
        ],
      ]),
      /^[\p{L}\p{M}']+$/u.test(q.trim()) && hint("See how it feels: ", wordLink(q.trim())),
    ];
  };
  return [
    form("Search", fields),
    panel("Count", { path: "api/count", query }, counted),
    panel(
      "Concordance",
      { path: "api/search", query: { ...query, order, ...paged() } },
      ({ rows, total }) => [total ? lines(rows, info) : hint("Nothing matches."), pager(total)],
      { all: { offset: 0, limit: info.most_hits } },
    ),
  ];
}

function examples() {
  const query = { title: "Try", cell: ([q]) => h("a", { href: changed({ q }) }, h("code", {}, q)) };
  return h("section", {}, table(EXAMPLES, [query, { title: "To find", cell: ([, what]) => what }]));
}

/** Aligned on each sentence's first match. A click shows the whole sentence. */
export function lines(rows, info) {
  const toggle = (event) =>
    getSelection().isCollapsed && event.currentTarget.classList.toggle("whole");

  function line(row) {
    const letters = Array.from(row.text); // Spans count code points.
    const cut = (start, end) => letters.slice(start, end).join("");
    const rest = row.spans.map(([start, end], i) => [
      h("mark", {}, cut(start, end)),
      cut(end, row.spans[i + 1]?.[0]),
    ]);
    const kept = info.fields.map((name) => row[`field:${name}`] ?? row[name]);
    const about = [...kept, `${row.source.split("/").pop()}:${row.line}`]
      .filter(Boolean)
      .join(" · ");
    return h(
      "li",
      { click: toggle, keydown: (event) => event.key === "Enter" && toggle(event), tabindex: 0 },
      h("span", {}, h("span", {}, row.left)),
      h("span", {}, rest.length ? rest : row.text),
      h("span", { title: about }, about),
    );
  }

  // The halves of a line would stand on the wrong sides in a script that runs from the right.
  const isRightToLeft = ["ar", "fa", "he", "ur", "ps", "yi"].includes(info.language);
  const list = { class: "lines", lang: info.language, dir: isRightToLeft && "rtl" };
  return h("ol", list, rows.map(line));
}
