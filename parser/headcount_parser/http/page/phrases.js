// A phrase tree, drawn from its brackets, with all the words on one line.

import { svg } from "../shared/dom.js";
import { labelWidth, scaledSvg, wordWidth } from "./svg_layout.js";

const STEP = 38;
const GAP = 18;

/** `forms` are the words as typed; the brackets hold them escaped. */
export function drawPhrases(brackets, forms) {
  const unplaced = [...forms];
  const parts = [];
  let edge = GAP / 2;
  let root = readBrackets(brackets);
  if (root.children.length === 1 && root.children[0].children.length) [root] = root.children;
  const depth = (node) => 1 + Math.max(0, ...node.children.map(depth));
  const floor = STEP * depth(root) + 8;

  /** Draw a node and all below it; returns its x. */
  function draw({ label, children }, y) {
    let x;
    if (children.length) {
      const below = children.map((child) => draw(child, y + STEP));
      x = (below[0] + below.at(-1)) / 2;
      parts.push(...below.map((x2) => svg("line", { class: "branch", x1: x, y1: y + 5, x2, y2: y + STEP - 13 })));
    } else {
      const form = unplaced.shift();
      const width = Math.max(wordWidth(form), labelWidth(label) + 8) + GAP;
      x = (edge += width) - width / 2;
      parts.push(
        svg("line", { class: "branch to-word", x1: x, y1: y + 5, x2: x, y2: floor - 17 }),
        svg("text", { class: "form", x, y: floor }, form),
      );
    }
    parts.push(svg("text", { class: children.length ? "phrase" : "tag", x, y }, label));
    return x;
  }

  draw(root, 16);
  return scaledSvg(Math.ceil(edge + GAP / 2), floor + 10, { role: "img", "aria-label": brackets }, parts);
}

function readBrackets(brackets) {
  const open = [{ children: [] }];
  for (const [, label] of brackets.matchAll(/\(([^\s()]*)|\)/g)) {
    if (label === undefined) {
      open.pop();
    } else {
      const node = { label, children: [] };
      open.at(-1).children.push(node);
      open.push(node);
    }
  }
  return open[0].children[0];
}
