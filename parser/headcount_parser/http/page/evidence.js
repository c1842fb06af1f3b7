// Why a word got its head, in sentences. The raw counts and features are for those who open them.

import { formatNumber, html, note, svg, table, words } from "../shared/dom.js";
import { wordWidth } from "../shared/measuring.js";
import { saveButtons } from "../shared/saving.js";
import { grammarOf, relationName } from "./names.js";

/** @import {Candidate, Explanation, Linker, Query, Word} from "./types.js" */

const PARTS = ["Counts of these pairs", "Each word’s usual company", "Grammar and all else"];
const MORE_THAN_CHANCE = 1.5;

/** @param {number} number */
const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
/** @param {import("../shared/dom.js").Child} text */
export const quoted = (text) => html("span", {}, "‘", html("b", {}, words(text)), "’");
/** @param {Candidate} candidate */
const named = ({ form }) => quoted(form);
/** @param {number} number */
const roughly = (number) => number.toLocaleString("en", { maximumSignificantDigits: 2 });

/** @param {Word} word @param {Explanation} explanation @param {Linker} linkTo */
export function evidence(word, explanation, linkTo) {
  const { chosen, rival } = explanation;
  const role = chosen.head
    ? [" depends on ", named(chosen), ` as ${relationName(word.label)}. `]
    : " is the root: no other word is its head. ";
  const lemma = word.lemma !== "_" && ["Lemma ", quoted(word.lemma), "; "];
  return [
    html("p", {}, quoted(word.form), role, verdict(explanation)),
    note(lemma, grammarOf(word), "."),
    html(
      "div",
      { class: "candidates" },
      candidate("Head", chosen, linkTo),
      rival && candidate("Rival", rival, linkTo),
      marginChart(word, explanation),
    ),
  ];
}

/** @param {Explanation} explanation */
function verdict({ rival, cause }) {
  if (!rival) return "No other head came close.";
  if (!cause)
    return rival.head ? ["The rival head is ", named(rival), "."] : "Else it would be the root.";
  const without = [
    "Without the counts it would ",
    ...(rival.head ? ["depend on ", named(rival)] : ["be the root"]),
    ". ",
  ];
  if (cause === "word_vectors") {
    return [
      ...without,
      "The company that each word keeps in the corpus speaks for the head, more than the pairs below do.",
    ];
  }
  return [...without, "The counts of the pairs below speak for the head."];
}

/** @param {Query[]} queries @param {"count" | "expected"} figure */
const sum = (queries, figure) => queries.reduce((all, own) => all + Number(own[figure]), 0);

/** @param {string} role @param {Candidate} found @param {Linker} linkTo */
function candidate(role, found, linkTo) {
  const { queries, features } = found;
  /** @type {Map<string, Query[]>} */
  const pairs = new Map();
  for (const query of queries.filter((own) => own.expected !== null)) {
    const key = `${query.slots[0]} ${query.slots.at(-1)}`;
    if (!pairs.get(key)?.some((own) => own.pattern === query.pattern))
      pairs.set(key, [...(pairs.get(key) ?? []), query]);
  }
  const widest = Math.max(...[...pairs.values()].map((gaps) => gaps.length));
  const counts = queries.map(({ pattern, count, at_least }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, html("a", { href: linkTo(pattern) }, words(pattern))),
      html(
        "td",
        { class: "number" },
        at_least && !count
          ? "too rare to be kept"
          : `${at_least ? "at least " : ""}${formatNumber(count)}`,
      ),
    ),
  );
  const weights = features.map(({ name, weight }) =>
    html(
      "tr",
      {},
      html("td", {}, html("code", {}, name)),
      html("td", { class: "number" }, signed(weight)),
    ),
  );
  return html(
    "section",
    {},
    html(
      "h3",
      { class: role.toLowerCase() },
      `${role}: `,
      found.head ? named(found) : "none, as the root",
    ),
    [...pairs.values()].map((gaps) => html("p", {}, aboutPair(gaps, linkTo))),
    role === "Head" && widest > 1 && note(`“…” stands for up to ${widest - 1} other words.`),
    !pairs.size && note("No pair of words was counted for this arc."),
    counts.length + weights.length > 0 &&
      html(
        "details",
        { class: "faint" },
        html("summary", {}, weights.length ? "Raw counts and features" : "Raw counts"),
        table(["query", "count"], counts),
        weights.length > 0 && table(["strongest features", "weight"], weights),
      ),
  );
}

/** Two words, with each number of words between them. @param {Query[]} gaps @param {Linker} linkTo */
function aboutPair(gaps, linkTo) {
  const [count, expected] = [sum(gaps, "count"), sum(gaps, "expected")];
  const atLeast = gaps.some((query) => query.at_least) ? "at least " : "";
  const [first, last] = gaps[0].pattern.split(" ");
  const href = linkTo(`${first} *{0,${gaps.length - 1}} ${last}`);
  const pair = quoted(html("a", { href }, gaps[0].slots.join(" … ")));
  const times = `${atLeast}${count === 1 ? "once" : `${formatNumber(count)} times`}`;
  if (!count && atLeast)
    return [pair, " is too rare for this index to keep, so the corpus may or may not have it."];
  if (!count)
    return [
      pair,
      ` never occurs, where chance would give ${expected < 0.5 ? "none either" : `about ${roughly(expected)}`}.`,
    ];
  const ratio = count / expected;
  if (!expected) return [pair, ` occurs ${times}.`];
  if (ratio >= MORE_THAN_CHANCE)
    return [pair, ` occurs ${atLeast}${roughly(ratio)} times as often as chance (${times}).`];
  if (atLeast) return [pair, ` occurs ${times}, where chance would give ${roughly(expected)}.`];
  return [
    pair,
    ` occurs ${ratio * MORE_THAN_CHANCE > 1 ? "about as often as" : "less often than"} chance (${times}).`,
  ];
}

/** @param {Word} word @param {Explanation} explanation */
function marginChart(word, { chosen, rival, parts, margin }) {
  if (!parts || !rival || margin === null) return null;
  // In hundredths, so that the figures that are shown add up.
  const [whole, pairs, company] = [margin, parts.pair_counts, parts.word_vectors].map((n) =>
    Math.round(100 * n),
  );
  const values = [pairs, company, whole - pairs - company, whole].map(
    (hundredths) => hundredths / 100,
  );
  const labels = [...PARTS, "The head’s lead"];
  const [low, high] = [Math.min(0, ...values), Math.max(0.01, ...values)];
  /** @param {number} value */
  const place = (value) => 186 + (84 * (value - low)) / (high - low);
  const title = `${word.form}: ${[chosen, rival].map((own) => (own.head ? own.form : "the root")).join(" against ")}`;
  const draw = (top = 0) =>
    svg(
      "svg",
      {
        viewBox: `0 0 ${top ? Math.max(326, wordWidth(title) + 8) : 326} ${top + 100}`,
        role: "img",
        "aria-label": labels.map((label, i) => `${label} ${signed(values[i])}`).join(", "),
      },
      top > 0 && svg("text", { class: "form from-left", x: 2, y: 18 }, title),
      values.map((value, i) => {
        const y = top + 18 + 23 * i + (i === PARTS.length ? 6 : 0);
        return [
          svg("text", { class: "from-left", x: 2, y }, labels[i]),
          svg("rect", {
            class: value < 0 ? "against" : "for",
            x: place(Math.min(0, value)),
            y: y - 11,
            width: Math.max(1, Math.abs(place(value) - place(0))),
            height: 13,
          }),
          svg("text", { class: "part from-right", x: 324, y }, signed(value)),
        ];
      }),
      svg("line", { class: "branch to-word", x1: 2, x2: 324, y1: top + 74, y2: top + 74 }),
    );
  return html(
    "section",
    { class: "margin" },
    html("h3", {}, "For the head (+), or its rival (−)"),
    draw(),
    note("The best whole tree with the head, against the best with the rival."),
    saveButtons("margin", { picture: () => draw(28) }),
  );
}
