// A sentence's dependency arcs. It wraps as text does, and an arc runs on from line to line.

import { svg } from "../shared/dom.js";
import { labelWidth, wordWidth } from "../shared/measuring.js";
import { tagOf } from "./names.js";

/**
 * @import {Sentence, Word} from "./types.js"
 * @typedef {Word & {text: string, changed: boolean, lemmaShown: string, left: number, right: number}} Arc
 * @typedef {{x: number, half: number, line: number}} Place
 */

const STEP = 25; // Between one level of arcs and the next.
const PASSING_STEP = 10; // The same for an arc whose label is on another line.
const GAP = 16; // Between words.
const CORNER = 9;
const UNDER_ARCS = 58; // The word, its tag and its lemma.
const BETWEEN_LINES = 22;

/** Each word and its arc are one group, in the words' order. @param {Sentence} sentence @param {number} room */
export function drawArcs({ words, explanations }, room) {
  /** @type {Arc[]} */
  const arcs = words.map((word, i) => {
    const { changed } = explanations[i];
    const [left, right] = [word.head || word.id, word.id].sort((a, b) => a - b);
    const isTelling = word.lemma !== "_" && word.lemma.toLowerCase() !== word.form.toLowerCase();
    const text = changed ? `★ ${word.label}` : word.label;
    return { ...word, left, right, changed, text, lemmaShown: isTelling ? word.lemma : "" };
  });
  const places = placeWords(arcs, room);
  const width = Math.ceil(Math.max(...places.slice(1).map(({ x, half }) => x + half + GAP)));
  const groups = arcs.map((arc) => svg("g", { class: arc.changed ? "arc changed" : "arc" }));
  let top = 0;
  for (let line = 0; line <= places[arcs.length].line; line += 1) {
    const here = arcs.filter(
      (arc) => places[arc.left].line <= line && line <= places[arc.right].line,
    );
    const heights = stack(here, (arc) => (places[arc.id].line === line ? STEP : PASSING_STEP));
    const floor = top + Math.max(...heights.values()) + 12;
    for (const [arc, height] of heights) {
      /** Where an end of the arc is, if on this line, or else the edge that it leaves by. @param {number} id */
      const end = (id) =>
        places[id].line === line ? places[id].x : places[id].line < line ? 0 : width;
      const starts = arc.head > 0 && places[arc.head].line === line;
      const ends = places[arc.id].line === line;
      const from = end(arc.head || arc.id) + (starts ? footing(arc, arcs) : 0);
      groups[arc.id - 1].append(...course(from, end(arc.id), starts, ends, floor, floor - height));
      if (ends)
        groups[arc.id - 1].append(
          ...label(arc, from, end(arc.id), floor - height),
          ...word(arc, places[arc.id], floor),
        );
    }
    top = floor + UNDER_ARCS + BETWEEN_LINES;
  }
  return svg("svg", { viewBox: `0 0 ${width} ${top - BETWEEN_LINES + 4}` }, groups);
}

/** How far from its head's centre an arc starts: the longer, the nearer, so that none cross.
 * @param {Arc} arc @param {Arc[]} arcs
 */
function footing(arc, arcs) {
  const side = Math.sign(arc.id - arc.head);
  const longer = arcs.filter((other) => other.head === arc.head && side * (other.id - arc.id) > 0);
  return side * (7 + 4 * Math.min(longer.length, 3));
}

/** By id. Words are far enough apart for the labels of their arcs. @param {Arc[]} arcs @param {number} room */
function placeWords(arcs, room) {
  /** @type {Place[]} */
  const places = [{ x: 0, half: 0, line: 0 }];
  let [edge, line] = [GAP, 0];
  for (const own of arcs) {
    const texts = [tagOf(own), own.lemmaShown, own.text].map(labelWidth);
    const half = Math.max(wordWidth(own.form), ...texts) / 2;
    const closing = arcs.filter(
      (arc) => arc.head && arc.right === own.id && places[arc.left].line === line,
    );
    const needs = closing.map(
      (arc) => places[arc.left].x + labelWidth(arc.text) + 26 + Math.abs(footing(arc, arcs)),
    );
    let x = Math.max(edge + half, ...needs);
    if (x + half + GAP > room && edge > GAP) {
      const incoming = own.head && own.head < own.id ? labelWidth(own.text) + 24 : 0;
      [x, line] = [Math.max(GAP + half, incoming), line + 1];
    }
    places.push({ x, half, line });
    edge = x + half + GAP;
  }
  return places;
}

/** Each arc's height, above the shorter arcs that it overlaps. @param {Arc[]} arcs @param {(arc: Arc) => number} step */
function stack(arcs, step) {
  /** @type {Map<Arc, number>} */
  const heights = new Map();
  /** @param {Arc} arc */
  const length = (arc) => (arc.head ? arc.right - arc.left : Number.MAX_SAFE_INTEGER);
  for (const arc of arcs.toSorted((a, b) => length(a) - length(b))) {
    const under = [...heights].filter(
      ([other]) => !arc.head || (other.left < arc.right && arc.left < other.right),
    );
    const clear = under.map(([other, height]) => height + (step(arc) + step(other)) / 2);
    heights.set(arc, Math.max(STEP, ...clear));
  }
  return heights;
}

/**
 * One line's part of an arc, which runs along `far`, with a foot where it starts or ends here.
 * @param {number} from @param {number} to @param {boolean} starts @param {boolean} ends
 * @param {number} floor @param {number} far
 */
function course(from, to, starts, ends, floor, far) {
  const [across, bend] = [Math.sign(to - from) * CORNER, far + CORNER];
  const rise = starts
    ? `M${from},${floor} V${bend} Q${from},${far} ${from + across},${far}`
    : `M${from},${far}`;
  const d = `${rise} ${ends ? `H${to - across} Q${to},${far} ${to},${bend} V${floor - 5}` : `H${to}`}`;
  const tip = ends ? [svg("path", { class: "tip", d: `M${to},${floor} l-4,-8 h8 z` })] : [];
  return [svg("path", { class: "reach", d }), svg("path", { class: "line", d }), ...tip];
}

/** In the middle of the arc or, where that is too short, over its word. @param {Arc} arc @param {number} from @param {number} to @param {number} y */
function label({ text }, from, to, y) {
  const width = labelWidth(text) + 10;
  const x = Math.abs(to - from) > width + CORNER ? (from + to) / 2 : to;
  return [
    svg("rect", { class: "label", x: x - width / 2, y: y - 9, width, height: 18, rx: 9 }),
    svg("text", { class: "relation", x, y: y + 4 }, text),
  ];
}

/** @param {Arc} arc @param {Place} place @param {number} floor */
function word(arc, { x, half }, floor) {
  return [
    svg("rect", {
      class: "word",
      x: x - half - 5,
      y: floor + 2,
      width: 2 * half + 10,
      height: UNDER_ARCS - 2,
      rx: 6,
    }),
    svg("text", { class: "form", x, y: floor + 21 }, arc.form),
    svg("text", { class: "tag", x, y: floor + 37 }, tagOf(arc)),
    svg("text", { class: "tag lemma", x, y: floor + 52 }, arc.lemmaShown),
  ];
}
