// The head's lead over its rival, as a chart of its parts.

import { html, note, svg } from "../shared/dom.js";
import { wordWidth } from "../shared/measuring.js";
import { saveButtons } from "../shared/saving.js";
import { signed } from "./wording.js";

/** @import {Contest, MarginUnit, Word} from "./types.js" */

const LABELS = [
  "The head’s pairs",
  "The rival’s pairs",
  "Each word’s usual company",
  "Grammar and all else",
  "The head’s lead",
];
const UNITS = {
  log_odds: "In log odds: each +0.69 doubles the head’s odds",
  points: "In the model’s points, which are not odds",
};
const [WIDTH, ROW, TITLE] = [326, 23, 28];
const [BARS_LEFT, BARS_WIDTH] = [190, 78];

/** In hundredths, so that the figures that are shown add up. @param {Contest} contest */
function valuesOf({ chosen, rival, parts, margin }) {
  const [whole, ofHead, ofRival, company] = [
    margin,
    chosen.web_score,
    -rival.web_score,
    parts.word_vectors,
  ].map((value) => Math.round(100 * Number(value.toFixed(2))));
  const rest = whole - ofHead - ofRival - company;
  return [ofHead, ofRival, company, rest, whole].map((hundredths) => hundredths / 100);
}

/** @param {Word} word @param {Contest} contest @param {MarginUnit} unit */
export function marginChart(word, contest, unit) {
  const values = valuesOf(contest);
  const names = [contest.chosen, contest.rival].map(({ head, form }) => (head ? form : "the root"));
  const title = `${word.form}: ${names.join(" against ")}`;
  return html(
    "section",
    { class: "margin" },
    html("h3", {}, "For the head (+), or its rival (−)"),
    draw(values, unit),
    note("The best whole tree with the head, against the best with the rival."),
    saveButtons("margin", { picture: () => draw(values, unit, title) }),
  );
}

/** @param {number[]} values @param {MarginUnit} unit @param {string} [title] */
function draw(values, unit, title) {
  const [low, high] = [Math.min(0, ...values), Math.max(0.01, ...values)];
  /** @param {number} value */
  const place = (value) => BARS_LEFT + (BARS_WIDTH * (value - low)) / (high - low);
  const top = title ? TITLE : 0;
  const rule = top + 5 + ROW * (values.length - 1);
  const rows = values.map((value, at) => {
    const y = at < values.length - 1 ? top + 18 + ROW * at : rule + 19;
    const width = Math.max(1, Math.abs(place(value) - place(0)));
    const bar = { x: place(Math.min(0, value)), y: y - 11, width, height: 13 };
    return [
      svg("text", { class: "from-left", x: 2, y }, LABELS[at]),
      value !== 0 && svg("rect", { class: value < 0 ? "against" : "for", ...bar }),
      svg("text", { class: "part from-right", x: WIDTH - 2, y }, signed(value)),
    ];
  });
  const spoken = [...LABELS.map((label, at) => `${label} ${signed(values[at])}`), UNITS[unit]];
  const width = Math.ceil(Math.max(WIDTH, wordWidth(title ?? "") + 8));
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${rule + 46}`, role: "img", "aria-label": spoken.join(", ") },
    title && svg("text", { class: "form from-left", x: 2, y: 18 }, title),
    rows,
    svg("line", { class: "branch to-word", x1: 2, x2: WIDTH - 2, y1: rule, y2: rule }),
    svg("text", { class: "tag unit from-left", x: 2, y: rule + 40 }, UNITS[unit]),
  );
}
