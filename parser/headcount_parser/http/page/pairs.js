// The counts behind one candidate head: each pair of words against chance, and the raw figures.

import { formatNumber, html, note, table, words } from "../shared/dom.js";
import { quoted, roughly, signed } from "./wording.js";

/**
 * @import {Candidate, Linker, Query} from "./types.js"
 * @typedef {{gaps: Query[], count: number, expected: number, isPartial: boolean}} Pair Two words,
 * with each number of words between them.
 */

const MORE_THAN_CHANCE = 1.5;
const SLIGHT = 0.05;

/** @param {Query[]} queries @param {"count" | "expected"} figure */
const sum = (queries, figure) => queries.reduce((all, query) => all + Number(query[figure]), 0);

/** @param {Candidate} candidate @returns {Pair[]} */
function pairsOf({ queries }) {
  /** @type {Map<string, Map<string, Query>>} */
  const byWords = new Map();
  for (const query of queries.filter(({ expected }) => expected !== null)) {
    const key = `${query.slots[0]} ${query.slots.at(-1)}`;
    byWords.set(key, (byWords.get(key) ?? new Map()).set(query.pattern, query));
  }
  return [...byWords.values()].map((byPattern) => {
    const gaps = [...byPattern.values()];
    // A gap that was too rare to be kept has no part in the margin, so it has none in the ratio.
    const known = gaps.filter(({ count, at_least }) => count || !at_least);
    const [count, expected] = [sum(known, "count"), sum(known, "expected")];
    return { gaps, count, expected, isPartial: known.length < gaps.length };
  });
}

/** @param {Candidate} candidate */
const hasCounts = ({ queries }) => queries.some(({ count }) => count > 0);

/** @param {"Head" | "Rival"} role @param {Candidate} candidate @param {Linker} linkTo @param {boolean} isContested */
export function candidateSection(role, candidate, linkTo, isContested) {
  const pairs = pairsOf(candidate);
  const name = candidate.head ? quoted(candidate.form) : "none, as the root";
  return html(
    "section",
    {},
    html("h3", { class: role.toLowerCase() }, `${role}: `, name),
    pairs.map((pair) => html("p", {}, aboutPair(pair, linkTo))),
    isContested && pairs.length > 0 && html("p", { class: "weight" }, weight(candidate, pairs)),
    !pairs.length && note("No pair of words was counted for this arc."),
    rawFigures(candidate, linkTo),
  );
}

/** How to read the sentences about pairs. @param {Candidate[]} candidates */
export function pairsNote(candidates) {
  const pairs = candidates.flatMap(pairsOf);
  const widest = Math.max(...pairs.map(({ gaps }) => gaps.length));
  const isPartial = pairs.some((pair) => pair.isPartial && pair.count);
  return (
    widest > 1 &&
    note(
      `“…” stands for up to ${widest - 1} other words.`,
      isPartial && " Chance is reckoned only for the distances at which the index kept the pair.",
    )
  );
}

/** @param {Pair} pair @param {Linker} linkTo */
function aboutPair(pair, linkTo) {
  const [{ pattern, slots }] = pair.gaps;
  const [first, last] = pattern.split(" ");
  const href = linkTo(`${first} *{0,${pair.gaps.length - 1}} ${last}`);
  return [quoted(html("a", { href }, slots.join(" … "))), ` ${frequency(pair)}.`];
}

/** @param {Pair} pair */
function frequency({ gaps, count, expected }) {
  const atLeast = gaps.some((query) => query.at_least) ? "at least " : "";
  if (!count && atLeast)
    return "is too rare for this index to keep, so the corpus may or may not have it";
  if (!count)
    return `never occurs, where chance would give ${expected < 0.5 ? "none either" : `about ${roughly(expected)}`}`;
  const times = `${atLeast}${count === 1 ? "once" : `${formatNumber(count)} times`}`;
  if (!expected) return `occurs ${times}`;
  const ratio = count / expected;
  if (ratio >= MORE_THAN_CHANCE)
    return `occurs ${atLeast}${roughly(ratio)} times as often as chance (${times})`;
  if (atLeast) return `occurs ${times}, where chance would give ${roughly(expected)}`;
  return `occurs ${ratio * MORE_THAN_CHANCE > 1 ? "about as often as" : "less often than"} chance (${times})`;
}

/** What the model makes of the pairs, which is this candidate's bar. @param {Candidate} candidate @param {Pair[]} pairs */
function weight(candidate, pairs) {
  const score = candidate.web_score;
  if (!hasCounts(candidate)) return "That says nothing for or against it.";
  if (Math.abs(score) < SLIGHT) return "The parser makes next to nothing of that.";
  const verdict = `${score > 0 ? "for" : "against"} it, by ${Math.abs(score).toFixed(2)}`;
  const counted = pairs.filter(({ count }) => count);
  return counted.some(({ count, expected }) => Math.sign(count - expected) === Math.sign(score))
    ? `That speaks ${verdict}.`
    : `Yet that speaks ${verdict}, since the parser also weighs the distance and each word’s role.`;
}

/** @param {Candidate} candidate @param {Linker} linkTo */
function rawFigures({ queries, features }, linkTo) {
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
  const weights = features.map((feature) =>
    html(
      "tr",
      {},
      html("td", {}, html("code", {}, feature.name)),
      html("td", { class: "number" }, signed(feature.weight)),
    ),
  );
  return (
    counts.length + weights.length > 0 &&
    html(
      "details",
      { class: "faint" },
      html("summary", {}, weights.length ? "Raw counts and features" : "Raw counts"),
      table(["query", "count"], counts),
      weights.length > 0 && table(["strongest features", "weight"], weights),
    )
  );
}
