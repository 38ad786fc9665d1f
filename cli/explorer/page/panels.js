// Panels that fill themselves from the API, and the tables in them.

import { changed, current, wordLink } from "./address.js";
import { fill, fixed, h, hint, problem, whole } from "./dom.js";
import { ask, download } from "./requests.js";

export const PAGE = 25;

/** `show` turns the reply into content. `all` has what the download asks differently. */
export function panel(title, request, show, { all = {}, slow } = {}) {
  const body = h("div", { "aria-live": "polite" }, hint(slow ?? "Loading…"));
  const heading = h("div", { class: "heading" }, h("h2", {}, title));
  const section = h("section", { "aria-busy": "true", "aria-label": title }, heading, body);

  async function save({ target }) {
    target.disabled = true;
    const name = title.toLowerCase().replaceAll(" ", "-");
    await download({ ...request, query: { ...request.query, ...all } }, name).catch((error) =>
      body.prepend(problem(error)),
    );
    target.disabled = false;
  }

  ask(request, () =>
    fill(body, hint("Still preparing. On a large corpus this takes some minutes, once.")),
  )
    .then(async (reply) => {
      fill(
        body,
        reply.notes.map((note) => h("p", { class: "note" }, note)),
        await show(reply),
      );
      const isCut = all.limit && reply.total > all.limit;
      const label = isCut ? `CSV of the first ${whole(all.limit)}` : "CSV";
      if (reply.rows.length)
        heading.append(h("button", { click: save, title: "Download" }, `↓ ${label}`));
    })
    .catch((error) => fill(body, problem(error)))
    .finally(() => section.removeAttribute("aria-busy"));
  return section;
}

/** A column of small numbers. */
export const fine = (title, name = title) => ({
  title,
  kind: "number",
  cell: (row) => fixed(row[name], 3),
});

/** A column of gauges, for which a narrow screen has no room. */
export const drawn = (title, cell) => ({ title, kind: "drawn", cell });

const COUNTS = ["hits", "count", "occurrences", "domain_hits"];

/** A column is a name in the rows, or `{ title, cell, kind }`. If `sorts`, a heading sorts by it. */
export function table(rows, columns, sorts = false) {
  const kind = (column) =>
    column.kind ?? (rows.some((row) => typeof row[column] === "number") && "number");
  const kinds = columns.map(kind);

  function cell(row, column) {
    const value = row[column];
    if (column.cell) return column.cell(row);
    if (column === "term" || column === "collocate") return wordLink(value);
    if (typeof value !== "number") return value;
    return COUNTS.includes(column) ? whole(value) : fixed(value);
  }

  function title(column) {
    if (column.cell) return column.title;
    const name = column.replaceAll("_", " ");
    const { sort } = current().state;
    const arrow = { [column]: " ↑", [`-${column}`]: " ↓" }[sort] ?? "";
    const href = changed({ sort: sort === `-${column}` ? column : `-${column}` });
    return sorts ? h("a", { href }, name + arrow) : name;
  }

  const line = (tag, content) =>
    h(
      "tr",
      {},
      columns.map((column, i) => h(tag, { class: kinds[i] }, content(column))),
    );
  const body = h(
    "tbody",
    {},
    rows.map((row) => line("td", (column) => cell(row, column))),
  );
  return h("div", { class: "scrolls" }, h("table", {}, h("thead", {}, line("th", title)), body));
}

const pageNumber = () => Math.max(1, parseInt(current().state.page) || 1);

export const paged = () => ({ limit: PAGE, offset: (pageNumber() - 1) * PAGE });

export function pager(total) {
  const [page, last] = [pageNumber(), Math.ceil(total / PAGE)];
  const link = (to, text) => h("a", { href: changed({ page: to }) }, text);
  return (
    (last > 1 || page > 1) &&
    h(
      "div",
      { class: "pager" },
      page > 1 && link(Math.min(page - 1, last), "← Previous"),
      h("span", {}, `Page ${whole(page)} of ${whole(last)}`),
      page < last && link(page + 1, "Next →"),
    )
  );
}
