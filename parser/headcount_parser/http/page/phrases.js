// A phrase tree: over its words, or as an outline. The brackets hold the words escaped, so a drawing
// takes them from the sentence.

import { svg } from "../shared/dom.js";
import { labelWidth, wordWidth } from "../shared/measuring.js";

/** @import {Phrase, Word} from "./types.js" */

const STEP = 38;
const GAP = 12;
const [ROW, INDENT] = [25, 14];

/** The top phrase, without a bare root above it. @param {string} brackets */
export function readPhrases(brackets) {
  /** @type {Phrase[]} */
  const open = [{ label: "", children: [], first: 1, last: 0 }];
  let words = 0;
  for (const [, label] of brackets.matchAll(/\(([^\s()]*)|\)/g)) {
    const inner = open[open.length - 1];
    if (label === undefined) {
      words += inner.children.length ? 0 : 1;
      inner.last = words;
      open.pop();
    } else {
      open.push({ label, children: [], first: words + 1, last: 0 });
      inner.children.push(open[open.length - 1]);
    }
  }
  const [root] = open[0].children;
  return root.children.length === 1 && root.children[0].children.length ? root.children[0] : root;
}

/** @param {Phrase} phrase @returns {number} */
const depthOf = (phrase) => 1 + Math.max(0, ...phrase.children.map(depthOf));

/** @param {Phrase} root @param {Word[]} words */
export function asTree(root, words) {
  /** @type {SVGElement[]} */
  const parts = [];
  const floor = STEP * depthOf(root) + 8;
  let edge = GAP / 2;

  /** Draw a node and all below it. @param {Phrase} phrase @param {number} y @returns {number} Its x. */
  function draw({ label, children, first }, y) {
    const below = children.map((child) => draw(child, y + STEP));
    let x = (below[0] + below[below.length - 1]) / 2;
    parts.push(
      ...below.map((x2) =>
        svg("line", { class: "branch", x1: x, y1: y + 5, x2, y2: y + STEP - 13 }),
      ),
    );
    if (!children.length) {
      const { form } = words[first - 1];
      const width = Math.max(wordWidth(form), labelWidth(label) + 8) + GAP;
      x = edge + width / 2;
      edge += width;
      parts.push(
        svg("line", { class: "branch to-word", x1: x, y1: y + 5, x2: x, y2: floor - 17 }),
        svg("text", { class: "form", x, y: floor }, form),
      );
    }
    parts.push(svg("text", { class: children.length ? "phrase" : "tag", x, y }, label));
    return x;
  }

  draw(root, 16);
  return svg("svg", { viewBox: `0 0 ${Math.ceil(edge + GAP / 2)} ${floor + 10}` }, parts);
}

/** @param {Phrase} root @param {Word[]} words */
export function asOutline(root, words) {
  /** @type {SVGElement[]} */
  const parts = [];
  let [bottom, right] = [-4, 0];

  /** @param {Phrase} phrase @param {number} x @returns {number} Its y. */
  function draw({ label, children, first }, x) {
    bottom += ROW;
    const y = bottom;
    parts.push(
      svg("text", { class: `${children.length ? "phrase" : "tag"} from-left`, x, y }, label),
    );
    if (!children.length) {
      const [{ form }, after] = [words[first - 1], x + labelWidth(label) + 6];
      parts.push(svg("text", { class: "form from-left", x: after, y }, form));
      right = Math.max(right, after + wordWidth(form));
    }
    for (const child of children) {
      parts.push(
        svg("path", {
          class: "branch",
          d: `M${x + 4},${y + 5} V${draw(child, x + INDENT) - 4} h${INDENT - 7}`,
        }),
      );
    }
    return y;
  }

  draw(root, 4);
  return svg("svg", { viewBox: `0 0 ${Math.ceil(right + 6)} ${bottom + 10}` }, parts);
}
