// A pasted text, scored and coloured term by term.

import { address } from "./address.js";
import { figures, fixed, h, hint, tone } from "./dom.js";
import { choose, form, lexiconOf, select, selectLexicon } from "./forms.js";
import { fine, paged, pager, panel, table } from "./panels.js";

const RULES = ["negator", "degree word", "modal", "concession", "contrast"];
const FULL_SHARE = 0.1;
const STRONGEST_TINT = 55;

export function text(state, info) {
  const lexicon = lexiconOf(info, state.lexicon);
  const dimension = choose(state.dimension, lexicon.dimensions);
  const area = h(
    "textarea",
    { name: "text", dir: "auto", placeholder: "Paste or type a text." },
    state.text,
  );
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
  });
  const box = form("Score", [
    h("label", {}, "Text", area),
    selectLexicon(info, "Lexicon", "lexicon", lexicon),
    select("Colour by", "dimension", dimension, lexicon.dimensions),
  ]);
  if (!state.text?.trim())
    return [
      box,
      hint("The text becomes part of this page's address, and so of your browser's history."),
    ];

  function scores({ rows: [row], columns }) {
    const values = columns.slice(1).map((name) => row[name]);
    const rated = lexicon.dimensions.map((name, i) => [name, fixed(values[i]) || "no rating"]);
    return [
      figures([...rated, ["of the words known", `${Math.round(100 * values.at(-1))}%`]]),
      hint("Scores run from −1 to 1, and 0 is neutral."),
    ];
  }

  function terms({ rows, total }) {
    const { offset, limit } = paged();
    const key = (kind, name) => h("span", { class: `key ${kind}` }, name);
    const columns = [
      "term",
      fine("rating", `${dimension}_rating`),
      fine("share", `${dimension}_share`),
      "note",
    ];
    return [
      passage(state.text, rows, dimension, info.language),
      hint(
        key("high", "Raises"),
        " and ",
        key("low", "lowers"),
        ` the ${dimension}. Underlined words change their neighbours, and dotted ones are unknown. The shares add up to the score.`,
      ),
      total > 0 && table(rows.slice(offset, offset + limit), columns),
      pager(total),
    ];
  }

  return [
    box,
    panel(
      "Scores",
      { path: "api/score", body: { texts: [state.text], lexicon: lexicon.name } },
      scores,
    ),
    panel(
      "Terms",
      { path: "api/shares", body: { text: state.text, lexicon: lexicon.name } },
      terms,
    ),
  ];
}

/** A long text's shares are all small, so they are coloured against the largest. */
function passage(written, rows, dimension, lang) {
  const letters = Array.from(written); // Places count code points.
  const cut = (start, end) => letters.slice(start, end).join("");
  const share = (row) => row[`${dimension}_share`] ?? 0;
  const floor = FULL_SHARE / Math.max(1, rows.length / 10);
  const largest = rows.reduce((most, row) => Math.max(most, Math.abs(share(row))), floor);

  function coloured(row, i) {
    const kind = row.note === "unknown" ? "unknown" : RULES.includes(row.note) ? "rule" : "";
    const rating = row[`${dimension}_rating`];
    const link = {
      href: address("word", { term: row.term }),
      class: `${tone(share(row))} ${kind}`,
      style: { "--strength": `${STRONGEST_TINT * (Math.abs(share(row)) / largest) ** 0.7}%` },
      title: [rating != null && `rated ${fixed(rating)}`, `share ${fixed(share(row), 3)}`, row.note]
        .filter(Boolean)
        .join(", "),
    };
    return [h("a", link, cut(row.start, row.end)), cut(row.end, rows[i + 1]?.start)];
  }

  return h(
    "p",
    { class: "passage", dir: "auto", lang },
    cut(0, rows[0]?.start),
    rows.map(coloured),
  );
}
