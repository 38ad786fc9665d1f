// Asking the API.

import { parameters } from "./address.js";

let ofView = new AbortController();

/** Gives up the requests of the view that is being left. */
export function abandon() {
  ofView.abort();
  ofView = new AbortController();
}

async function send({ path, query = {}, body }, onWait) {
  const { signal } = ofView;
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  // An address that still holds a name and password cannot be fetched.
  const url = new URL(`${path}?${parameters(query)}`, location.origin + location.pathname);
  for (;;) {
    const reply = await fetch(url, { signal, ...post }).catch(() => {
      throw new Error("The explorer does not answer. Is moodex serve still running?");
    });
    if (reply.ok) return reply;
    const { detail = `the request was refused (${reply.status})` } = await reply
      .json()
      .catch(() => ({}));
    const pause = reply.headers.get("Retry-After");
    if (!pause) throw new Error(detail);
    onWait?.();
    await new Promise((done) => setTimeout(done, pause * 1000));
  }
}

export const ask = async (request, onWait) => (await send(request, onWait)).json();

export async function download(request, name) {
  const reply = await send({ ...request, query: { ...request.query, format: "csv" } });
  // Without the byte-order mark, Excel garbles letters such as ö.
  const file = new Blob(["\ufeff", await reply.blob()], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let kept = {};

/** For a plot's many points, which stay the same while it is searched, zoomed and paged. */
export async function askOnce(request) {
  const key = JSON.stringify(request);
  if (kept.key !== key) kept = { key, reply: await ask(request) };
  return kept.reply;
}
