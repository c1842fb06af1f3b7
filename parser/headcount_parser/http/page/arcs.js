// A sentence's dependency arcs. Each is a button; the selected word's rival is drawn underneath.

import { svg } from "../shared/dom.js";
import { labelWidth, scaledSvg, wordWidth } from "./svg_layout.js";

const STEP = 27; // Between one level of arcs and the next.
const GAP = 20; // Between words.
const CORNER = 11;
const UNDER_ARCS = 46; // The words and their tags.
const RIVAL_DEPTH = 22;

/** Calls `onSelect` with a word's explanation and arc. Returns the drawing, and a way to select an arc. */
export function drawArcs({ words, explanations }, onSelect) {
  const arcs = words.map((word, i) => {
    const { changed } = explanations[i];
    const [left, right] = [word.head || word.id, word.id].sort((a, b) => a - b);
    return { ...word, left, right, changed, text: changed ? `★ ${word.label}` : word.label };
  });
  const { centres, width } = placeWords(words, arcs);
  const floor = STEP * stack(arcs) + 14;
  const rival = svg("g", { class: "arc rival", "aria-hidden": "true" });

  const buttons = arcs.map((arc) => {
    const from = arc.head ? centres[arc.head] + footing(arc, arcs) : centres[arc.id];
    const head = arc.head ? `depends on ${words[arc.head - 1].form} as ${arc.label}` : "is the root";
    const button = svg("g", {
      class: arc.changed ? "arc changed" : "arc",
      role: "button",
      tabindex: 0,
      "aria-pressed": false,
      "aria-label": `${arc.form} ${head}${arc.changed ? ", changed by the counts" : ""}`,
    }, arrow(from, centres[arc.id], floor, floor - STEP * arc.level, arc.text));
    button.addEventListener("click", () => select(arc.id));
    button.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1, Enter: 0, " ": 0 }[event.key];
      if (step === undefined || !buttons[arc.id - 1 + step]) return;
      event.preventDefault();
      buttons[arc.id - 1 + step].focus();
      select(arc.id + step);
    });
    return button;
  });

  function select(id) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === id - 1));
    const explanation = explanations[id - 1];
    const [base, other] = [floor + UNDER_ARCS, explanation.rival];
    const text = other?.head ? "rival" : "rival: root";
    rival.replaceChildren(...(other ? arrow(centres[other.head || id], centres[id], base, base + RIVAL_DEPTH, text) : []));
    onSelect(explanation, buttons[id - 1]);
  }

  const height = floor + UNDER_ARCS + RIVAL_DEPTH + 12;
  const labels = words.flatMap(({ id, form, upos, xpos }) => [
    svg("text", { class: "form", x: centres[id], y: floor + 21 }, form),
    svg("text", { class: "tag", x: centres[id], y: floor + 38 }, upos === "_" ? xpos : upos),
  ]);
  const drawing = scaledSvg(width, height, { role: "group", "aria-label": "Dependency arcs" }, labels, buttons, rival);
  return { drawing, select };
}

/** How far from its head's centre an arc starts: the longer, the nearer, so that none cross. */
function footing(arc, arcs) {
  const side = Math.sign(arc.id - arc.head);
  const longer = arcs.filter((other) => other.head === arc.head && side * (other.id - arc.id) > 0);
  return side * (7 + 4 * Math.min(longer.length, 3));
}

/** Each word's centre by its id, far enough apart for the label of an arc between neighbours. */
function placeWords(words, arcs) {
  const centres = [0];
  let edge = GAP;
  for (const { id, form, upos } of words) {
    const half = Math.max(wordWidth(form), labelWidth(upos)) / 2;
    const spans = arcs.filter((arc) => arc.head && arc.right === id);
    centres[id] = Math.max(edge + half, ...spans.map((arc) => centres[arc.left] + labelWidth(arc.text) + 28 + Math.abs(footing(arc, arcs))));
    edge = centres[id] + half + GAP;
  }
  return { centres, width: Math.ceil(edge) + GAP };
}

/** Give each arc a level above the shorter arcs that it overlaps. Returns the highest. */
function stack(arcs) {
  const placed = [];
  const length = (arc) => (arc.head ? arc.right - arc.left : arcs.length);
  for (const arc of [...arcs].sort((a, b) => length(a) - length(b))) {
    const under = placed.filter((other) => !arc.head || (other.left < arc.right && arc.left < other.right));
    arc.level = 1 + Math.max(0, ...under.map((other) => other.level));
    placed.push(arc);
  }
  return Math.max(...arcs.map((arc) => arc.level));
}

/** An arrow that leaves the line `base` at `from`, runs along `far`, and comes back at `to`. */
function arrow(from, to, base, far, text) {
  const [across, away] = [Math.sign(to - from) * CORNER, Math.sign(far - base)];
  const bend = far - away * CORNER;
  const outward = from === to ? `M${to},${far}` : `M${from},${base} V${bend} Q${from},${far} ${from + across},${far} H${to - across} Q${to},${far} ${to},${bend}`;
  const d = `${outward} V${base + away * 5}`;
  const [middle, width] = [(from + to) / 2, labelWidth(text) + 10];
  return [
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d }),
    svg("path", { class: "tip", d: `M${to},${base} l-4,${away * 8} h8 z` }),
    svg("rect", { x: middle - width / 2, y: far - 9, width, height: 18, rx: 9 }),
    svg("text", { x: middle, y: far + 4 }, text),
  ];
}
