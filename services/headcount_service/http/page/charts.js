// Charts. On the page bars are a table, so that a screen reader and a copy both get the numbers.

import { link } from "../shared/address.js";
import { html, svg, table, words } from "../shared/dom.js";
import { labelWidth, wordWidth } from "../shared/measuring.js";
import { rate } from "./figures.js";

/** @import {Bar} from "./types.js" */

const MARGIN = 16;
const ROW = 26;
const LONGEST_BAR = 320;
const LONGEST_LABEL = 60;
const PLOT = { left: 56, top: 40, height: 200 };

/** Each bar's length, from 0 to 1. @param {Bar[]} bars */
function lengths(bars) {
  const most = Math.max(...bars.map((bar) => bar.value));
  return bars.map((bar) => (bar.value > 0 ? bar.value / most : 0));
}

/** The first heading is the labels', and the others are the figures'. @param {string[]} headings @param {Bar[]} bars */
export function barTable([first, ...others], bars) {
  const rows = lengths(bars).map((length, at) => {
    const { label, figures, remark, leadsTo } = bars[at];
    const bar = html("div", { class: "bar" });
    bar.style.width = length ? `max(2px, ${100 * length}%)` : "0";
    const row = html(
      "tr",
      {},
      html("th", { scope: "row" }, leadsTo ? link(leadsTo, words(label)) : words(label)),
      html("td", {}, bar),
      others.map((_, place) =>
        html("td", { class: place ? "number faint" : "number" }, figures[place]),
      ),
    );
    return [
      row,
      remark && html("tr", {}, html("td", { class: "reason", colspan: 2 + others.length }, remark)),
    ].flat();
  });
  return table([first, "", ...others], rows, "bars");
}

/** @param {string} text */
const shortened = (text) =>
  text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL)}…` : text;

/** @param {string} title @param {string} caption @param {Bar[]} bars */
export function barPicture(title, caption, bars) {
  const left = MARGIN + Math.max(...bars.map((bar) => wordWidth(shortened(bar.label)))) + 10;
  const texts = bars.map((bar) => bar.figures[0] ?? "not counted");
  const figures = Math.max(...texts.map(labelWidth));
  const parts = lengths(bars).map((length, at) => {
    const [y, width] = [PLOT.top + ROW * (at + 1), LONGEST_BAR * length];
    return [
      svg("text", { class: "form from-right", x: left - 10, y }, shortened(bars[at].label)),
      svg("rect", { class: "column", x: left, y: y - 14, width, height: 16 }),
      svg("text", { class: "from-left", x: left + width + 6, y: y - 1 }, texts[at]),
    ];
  });
  return framed(
    title,
    caption,
    left + LONGEST_BAR + figures + 6,
    PLOT.top + ROW * bars.length,
    parts,
  );
}

/** Rates over time. The labels are years or decades. @param {string} title @param {string} caption @param {Bar[]} bars */
export function trendPicture(title, caption, bars, width = 640) {
  const years = bars.map((bar) => Number.parseInt(bar.label, 10));
  const [first, last, floor] = [Math.min(...years), Math.max(...years), PLOT.top + PLOT.height];
  const room = width - PLOT.left - 2 * MARGIN;
  const points = lengths(bars).map((length, at) => ({
    x: PLOT.left + 12 + ((room - 24) * (years[at] - first)) / (last - first || 1),
    y: floor - PLOT.height * length,
  }));
  const most = Math.max(...bars.map((bar) => bar.value));
  const scale = (most ? [0, 0.5, 1] : [0]).map((share) => {
    const y = floor - PLOT.height * share;
    return [
      svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.left + room, y1: y, y2: y }),
      svg("text", { class: "tag from-right", x: PLOT.left - 6, y: y + 4 }, rate(most * share)),
    ];
  });
  let free = 0;
  const marks = points.map(({ x, y }, at) => {
    const hasRoom = x >= free;
    if (hasRoom) free = x + 48;
    return [
      svg("circle", { class: "column", cx: x, cy: y, r: 3 }),
      hasRoom && svg("text", { class: "tag", x, y: floor + 18 }, bars[at].label),
    ];
  });
  const line = svg("polyline", {
    class: "trend",
    points: points.map(({ x, y }) => `${x},${y}`).join(" "),
  });
  return framed(title, caption, width - MARGIN, floor + 18, [...scale, [line], ...marks]);
}

/**
 * @param {string} title @param {string} caption @param {number} right @param {number} bottom
 * @param {import("../shared/dom.js").Child} parts
 */
function framed(title, caption, right, bottom, parts) {
  const width =
    Math.max(right, MARGIN + wordWidth(shortened(title)), MARGIN + labelWidth(caption)) + MARGIN;
  const viewBox = `0 0 ${Math.ceil(width)} ${bottom + 42}`;
  return svg(
    "svg",
    { viewBox, role: "img", "aria-label": `${title}: ${caption}` },
    svg("text", { class: "form from-left", x: MARGIN, y: 26 }, shortened(title)),
    parts,
    svg("text", { class: "tag from-left", x: MARGIN, y: bottom + 28 }, caption),
  );
}
