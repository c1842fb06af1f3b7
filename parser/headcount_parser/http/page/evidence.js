// Why a word got its head, in sentences.

import { html, note } from "../shared/dom.js";
import { marginChart } from "./margin.js";
import { grammarOf, relationName } from "./names.js";
import { candidateSection, pairsNote } from "./pairs.js";
import { quoted, roughly } from "./wording.js";

/** @import {Contest, Explanation, Linker, MarginUnit, Word} from "./types.js" */

const [BARELY_LIKELIER, FAR_LIKELIER] = [1.15, 1_000_000];
/** A part of less than this share of the largest is not worth a mention. */
const MINOR_SHARE = 0.2;
const SOURCES = {
  pair_counts: "the pairs’ counts",
  word_vectors: "each word’s usual company",
  rest: "grammar and context",
};

/** @param {Word} word @param {Explanation} explanation @param {Linker} linkTo @param {MarginUnit} unit */
export function evidence(word, explanation, linkTo, unit) {
  const { chosen, rival, parts, margin } = explanation;
  const contest = rival && parts && margin !== null && { ...explanation, rival, parts, margin };
  const role = chosen.head
    ? [" depends on ", quoted(chosen.form), ` as ${relationName(word.label)}. `]
    : " is the root: no other word is its head. ";
  const lemma = word.lemma !== "_" && ["Lemma ", quoted(word.lemma), "; "];
  const verdict = contest
    ? [...lead(contest, unit), ...reason(contest)]
    : "The parser had no other head in the running.";
  return [
    html("p", {}, quoted(word.form), role, html("span", { class: "verdict" }, verdict)),
    note(lemma, grammarOf(word), "."),
    html(
      "div",
      { class: "candidates" },
      candidateSection("Head", chosen, linkTo, Boolean(contest)),
      contest && [
        candidateSection("Rival", contest.rival, linkTo, true),
        marginChart(word, contest, unit),
      ],
    ),
    pairsNote(rival ? [chosen, rival] : [chosen]),
  ];
}

/** @param {Contest} contest @param {MarginUnit} unit */
function lead({ rival, margin }, unit) {
  const other = rival.head ? ["depending on ", quoted(rival.form)] : ["being the root"];
  if (unit === "points") return [`This scores ${margin.toFixed(2)} points more than `, ...other];
  const odds = Math.exp(margin);
  if (odds < BARELY_LIKELIER) return ["The parser rates this barely likelier than ", ...other];
  const times = odds > FAR_LIKELIER ? "over a million" : roughly(odds);
  return [`The parser rates this ${times} times as likely as `, ...other];
}

/** It ends the sentence that `lead` begins. @param {Contest} contest */
function reason({ parts, cause }) {
  if (cause) return [`, which would win without the counts. It is tipped by ${SOURCES[cause]}.`];
  const names = /** @type {(keyof typeof SOURCES)[]} */ (Object.keys(SOURCES));
  const [main, ...others] = names.sort((a, b) => parts[b] - parts[a]);
  /** @param {string} opening @param {number} sign */
  const aside = (opening, sign) => {
    const named = others.filter((name) => sign * parts[name] > MINOR_SHARE * parts[main]);
    return named.length ? `, ${opening} ${named.map((name) => SOURCES[name]).join(" and ")}` : "";
  };
  return [
    `, mainly because of ${SOURCES[main]}${aside("helped by", 1)}${aside("in spite of", -1)}.`,
  ];
}
