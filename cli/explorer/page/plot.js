// A scatter plot of terms. It is a canvas, since a lexicon has too many terms for elements.

import { address, changed, go } from "./address.js";
import { fill, fixed, h, whole } from "./dom.js";

const MARGIN = { left: 58, right: 18, top: 8, bottom: 42 };
const MOST_LABELS = 400;
const LEAST_DRAG = 10;
const SHADES = 20;
const FULL_TINT = 0.4;

/** An axis reads a column. That of hits is logarithmic. */
export function axis(column, title = column) {
  return column === "hits"
    ? {
        title: "hits",
        of: (row) => Math.log10(Math.max(row.hits, 1)),
        show: (at) => whole(Math.round(10 ** at)),
      }
    : { title, of: (row) => row[column], show: fixed };
}

/** The region `left,right,bottom,top` of a view's state, if it has a sound one. */
export function regionOf(state) {
  const ends = (state.region ?? "").split(",").map(Number);
  return ends.length === 4 && ends.every(Number.isFinite) && ends[0] < ends[1] && ends[2] < ends[3]
    ? ends
    : null;
}

/** `rows` come in the order in which they deserve a label. `tint` gives each a value from -1 to 1. */
export function plot({ rows, found, x, y, tint, region, diagonal }) {
  const points = rows
    .map((row) => ({ row, x: x.of(row), y: y.of(row) }))
    .filter((p) => p.x != null && p.y != null);
  const [left, right, bottom, top] = region ?? [...extent(points, "x"), ...extent(points, "y")];
  const seen = points.filter((p) => p.x >= left && p.x <= right && p.y >= bottom && p.y <= top);
  const canvas = h("canvas", {
    role: "img",
    "aria-label": `${whole(seen.length)} terms by ${x.title} and ${y.title}`,
  });
  const [tip, box] = ["tip", "box"].map((kind) => h("div", { class: kind, hidden: true }));
  const sought = seen.filter((p) => found.has(p.row.term));
  const shades = Map.groupBy(seen, (p) =>
    Math.round(clamp(tint(p.row) / FULL_TINT, -1, 1) * SHADES),
  );
  let width, height, labels, dragged;
  const across = (at) => MARGIN.left + ((at - left) / (right - left)) * width;
  const down = (at) => MARGIN.top + ((top - at) / (top - bottom)) * height;

  function draw() {
    if (!canvas.isConnected) return sizes.disconnect();
    const pen = canvas.getContext("2d");
    const colour = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);
    width = canvas.clientWidth - MARGIN.left - MARGIN.right;
    height = canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    drawAxes(pen, colour);
    const size = seen.length > 20_000 ? 2 : seen.length > 1000 ? 3 : 5;
    pen.globalAlpha =
      Math.min(0.8, 40 / Math.sqrt(seen.length + 1) + 0.1) * (sought.length ? 0.5 : 1);
    for (const [step, some] of shades) {
      const end = colour(step < 0 ? "low" : "high");
      pen.fillStyle = mix(colour("neutral"), end, Math.abs(step) / SHADES);
      for (const p of some) pen.fillRect(across(p.x) - size / 2, down(p.y) - size / 2, size, size);
    }
    pen.globalAlpha = 1;
    pen.fillStyle = colour("ink");
    for (const p of sought) pen.fillRect(across(p.x) - 3, down(p.y) - 3, 6, 6);
    drawLabels(pen, colour);
  }

  function drawAxes(pen, colour) {
    const rule = (...ends) => {
      pen.beginPath();
      pen.moveTo(across(ends[0]), down(ends[1]));
      pen.lineTo(across(ends[2]), down(ends[3]));
      pen.stroke();
    };
    Object.assign(pen, {
      font: "12px system-ui",
      strokeStyle: colour("line"),
      fillStyle: colour("faint"),
    });
    Object.assign(pen, { textBaseline: "middle", textAlign: "right" });
    for (const at of ticks(bottom, top, height / 70)) {
      rule(left, at, right, at);
      pen.fillText(y.show(at), MARGIN.left - 5, down(at), MARGIN.left - 20);
    }
    pen.textAlign = "center";
    for (const at of ticks(left, right, width / 70)) {
      rule(at, bottom, at, top);
      pen.fillText(x.show(at), across(at), down(bottom) + 12);
    }
    const [from, to] = [Math.max(left, bottom), Math.min(right, top)];
    pen.strokeStyle = colour("faint");
    if (diagonal && from < to) rule(from, from, to, to);
    pen.fillText(`${x.title} →`, MARGIN.left + width / 2, down(bottom) + 32);
    pen.rotate(-Math.PI / 2);
    pen.fillText(`${y.title} →`, -MARGIN.top - height / 2, 7);
    pen.rotate(Math.PI / 2);
  }

  /** Each cell of a grid offers its first term, and those that have room are written. */
  function drawLabels(pen, colour) {
    const offered = new Map();
    for (const p of sought.length ? sought : seen) {
      const cell = sought.length
        ? p
        : Math.floor(across(p.x) / 80) * 1000 + Math.floor(down(p.y) / 30);
      if (!offered.has(cell)) offered.set(cell, p);
    }
    Object.assign(pen, {
      font: `${sought.length ? "bold 14" : 12}px system-ui`,
      lineWidth: 3,
      lineJoin: "round",
    });
    Object.assign(pen, { fillStyle: colour("ink"), strokeStyle: colour("card") });
    labels = [];
    for (const p of offered.values()) {
      if (labels.length === MOST_LABELS) break;
      const half = pen.measureText(p.row.term).width / 2 + 4;
      const at = clamp(across(p.x), MARGIN.left + half, MARGIN.left + width - half);
      const label = { p, half, x: at, y: Math.max(down(p.y) - 9, 8) };
      if (
        labels.some(
          (other) => Math.abs(other.x - at) < other.half + half && Math.abs(other.y - label.y) < 16,
        )
      )
        continue;
      labels.push(label);
      pen.fillRect(across(p.x) - 1, down(p.y) - 1, 2.5, 2.5);
      pen.strokeText(p.row.term, label.x, label.y);
      pen.fillText(p.row.term, label.x, label.y);
    }
  }

  function under({ offsetX, offsetY }) {
    let best = labels?.find(
      (l) => Math.abs(l.x - offsetX) < l.half && Math.abs(l.y - offsetY) < 8,
    )?.p;
    let least = best ? 0 : 10 ** 2;
    for (const p of seen) {
      const distance = (across(p.x) - offsetX) ** 2 + (down(p.y) - offsetY) ** 2;
      if (distance < least) [best, least] = [p, distance];
    }
    return best;
  }

  const sides = (event) =>
    ["offsetX", "offsetY"].map((key) => [dragged[key], event[key]].sort((a, b) => a - b));
  const place = (element, lengths) =>
    Object.entries(lengths).forEach(([side, length]) => (element.style[side] = `${length}px`));

  canvas.onpointerdown = ({ offsetX, offsetY, pointerId, button }) => {
    dragged = button === 0 && { offsetX, offsetY };
    canvas.setPointerCapture(pointerId);
  };
  canvas.onpointermove = (event) => {
    const p = !dragged && under(event);
    [tip.hidden, box.hidden] = [!p, !dragged];
    if (dragged) {
      const [[x0, x1], [y0, y1]] = sides(event);
      place(box, { left: x0, top: y0, width: x1 - x0, height: y1 - y0 });
    } else if (p) {
      fill(tip, `${p.row.term}: ${x.title} ${x.show(p.x)}, ${y.title} ${y.show(p.y)}`);
      place(tip, {
        left: clamp(event.offsetX + 12, 0, canvas.clientWidth - tip.offsetWidth),
        top: event.offsetY + 16,
      });
    }
  };
  canvas.onpointerup = (event) => {
    if (!dragged) return;
    const [[x0, x1], [y0, y1]] = sides(event);
    const atX = (pixel) => left + clamp((pixel - MARGIN.left) / width, 0, 1) * (right - left);
    const atY = (pixel) => top - clamp((pixel - MARGIN.top) / height, 0, 1) * (top - bottom);
    canvas.onpointercancel();
    if (Math.min(x1 - x0, y1 - y0) >= LEAST_DRAG) {
      go(
        changed({
          region: [atX(x0), atX(x1), atY(y1), atY(y0)].map((at) => at.toFixed(4)).join(","),
        }),
      );
    } else if (Math.max(x1 - x0, y1 - y0) < LEAST_DRAG && under(event)) {
      go(address("word", { term: under(event).row.term }));
    }
  };
  canvas.onpointercancel = canvas.onpointerleave = () => {
    dragged = null;
    tip.hidden = box.hidden = true;
  };

  const sizes = new ResizeObserver(draw);
  sizes.observe(canvas);
  const out = region && [" ", h("a", { href: changed({ region: null }) }, "Show everything")];
  return [
    h("div", { class: "plot" }, canvas, box, tip),
    h("p", { class: "hint" }, "Click a term to open it, or drag a box to look closer.", out),
  ];
}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** Of two colours written as #rrggbb. */
function mix(from, to, share) {
  const part = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => part(from, at) * (1 - share) + part(to, at) * share)})`;
}

function extent(points, side) {
  const [low, high] = [Math.min, Math.max].map((pick) =>
    points.reduce((end, p) => pick(end, p[side]), points[0]?.[side] ?? 0),
  );
  const room = (high - low) * 0.04 || 0.5;
  return [low - room, high + room];
}

function ticks(low, high, most) {
  const least = (high - low) / Math.max(most, 2);
  const step = [1, 2, 5, 10]
    .map((m) => m * 10 ** Math.floor(Math.log10(least)))
    .find((size) => size >= least);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}
