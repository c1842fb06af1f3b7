// Charts. On the page bars are a table, so that a screen reader and a copy both get the numbers.

import { link } from "../shared/address.js";
import { html, svg, table, words } from "../shared/dom.js";
import { labelWidth, wordWidth } from "../shared/measuring.js";

/** @import {Bar} from "./types.js" */

export const MARGIN = 16;
const ROW = 26;
const LONGEST_BAR = 320;
const LONGEST_LABEL = 60;
const CAPTION_LINE = 18;
export const BELOW_TITLE = 40;

/** Each bar's length, from 0 to 1. @param {Bar[]} bars */
function lengths(bars) {
  const most = Math.max(...bars.map((bar) => bar.value));
  return bars.map((bar) => (bar.value > 0 ? bar.value / most : 0));
}

/** The first heading is the labels', and the others are the figures'. @param {string[]} headings @param {Bar[]} bars */
export function barTable([first, ...others], bars) {
  const rows = lengths(bars).map((length, at) => {
    const { label, figures, remark, leadsTo, figuresLeadTo = [] } = bars[at];
    const bar = html("div", { class: "bar" });
    bar.style.width = length ? `max(2px, ${100 * length}%)` : "0";
    const row = html(
      "tr",
      {},
      html("th", { scope: "row" }, leadsTo ? link(leadsTo, words(label)) : words(label)),
      html("td", {}, bar),
      others.map((_, place) => {
        const target = figuresLeadTo[place];
        // The keyboard need not stop twice for one place.
        const attributes = { title: "Its sentences", tabindex: target === leadsTo && -1 };
        const content = target ? link(target, figures[place], attributes) : figures[place];
        return html("td", { class: place ? "number faint" : "number" }, content);
      }),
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

/** @param {string} title @param {string[]} captions @param {Bar[]} bars */
export function barPicture(title, captions, bars) {
  const left = MARGIN + Math.max(0, ...bars.map((bar) => wordWidth(shortened(bar.label)))) + 10;
  const texts = bars.map((bar) => bar.figures[0] ?? "not counted");
  const figures = Math.max(0, ...texts.map(labelWidth));
  const parts = lengths(bars).map((length, at) => {
    const [y, width] = [BELOW_TITLE + ROW * (at + 1), LONGEST_BAR * length];
    return [
      svg("text", { class: "form from-right", x: left - 10, y }, shortened(bars[at].label)),
      svg("rect", { class: "column", x: left, y: y - 14, width, height: 16 }),
      svg("text", { class: "from-left", x: left + width + 6, y: y - 1 }, texts[at]),
    ];
  });
  return framed(
    title,
    captions,
    left + LONGEST_BAR + figures + 6,
    BELOW_TITLE + ROW * bars.length,
    parts,
  );
}

/**
 * The captions stand below, on as many lines as they need.
 * @param {string} title @param {string[]} captions @param {number} right @param {number} bottom
 * @param {import("../shared/dom.js").Child} parts
 */
export function framed(title, captions, right, bottom, parts) {
  const room = Math.max(right - MARGIN, wordWidth(shortened(title)));
  const whole = shortened(title) === title ? [] : [title];
  const lines = [...whole, ...captions].flatMap((caption) => wrapped(caption, room));
  const width = Math.ceil(Math.max(room, ...lines.map(labelWidth)) + 2 * MARGIN);
  const viewBox = `0 0 ${width} ${bottom + 24 + CAPTION_LINE * lines.length}`;
  return svg(
    "svg",
    { viewBox, role: "img", "aria-label": [title, ...captions].filter(Boolean).join(". ") },
    svg("text", { class: "form from-left", x: MARGIN, y: 26 }, shortened(title)),
    parts,
    lines.map((line, at) =>
      svg("text", { class: "tag from-left", x: MARGIN, y: bottom + 28 + CAPTION_LINE * at }, line),
    ),
  );
}

/** @param {string} text @param {number} room */
function wrapped(text, room) {
  const [first, ...others] = text.split(" ");
  const lines = [first];
  for (const word of others) {
    const longer = `${lines.at(-1)} ${word}`;
    if (labelWidth(longer) <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
