// A word's partners in each grammatical relation.

import { link } from "../shared/address.js";
import { formatNumber, html, note, words } from "../shared/dom.js";
import { barTable } from "./charts.js";
import { codeButtons } from "./code.js";
import { figure } from "./figures.js";
import { saveResult } from "./files.js";
import { expressionFor, itemsOf } from "./notation.js";
import { toSentences } from "./places.js";
import { isSentenceMark } from "./shapes.js";

/** @import {Partner, Row, Shown, View} from "./types.js" */

const RELATIONS_AT_FIRST = 9;
/** What the partners are, in the commoner relations. @type {Record<string, string>} */
const MEANINGS = {
  acl: "clauses that describe it",
  "acl:relcl": "its relative clauses",
  advcl: "its adverbial clauses",
  advcl_of: "adverbial clause of",
  advmod: "its adverbs",
  advmod_of: "adverb of",
  amod: "its adjectives",
  amod_of: "adjective of",
  aux: "its auxiliaries",
  case: "its prepositions",
  case_of: "preposition of",
  cc: "its conjunctions",
  ccomp: "its complement clauses",
  ccomp_of: "complement clause of",
  compound: "ends compounds with",
  compound_of: "starts compounds with",
  conj: "and, or: after it",
  conj_of: "and, or: before it",
  cop: "its copulas",
  det: "its determiners",
  det_of: "determiner of",
  mark: "its subordinators",
  nmod: "nouns that modify it",
  nmod_of: "modifies the noun",
  "nmod:poss": "its possessors",
  nsubj: "its subjects",
  nsubj_of: "subject of",
  "nsubj:pass": "its passive subjects",
  "nsubj:pass_of": "passive subject of",
  nummod: "its numbers",
  obj: "its objects",
  obj_of: "object of",
  obl: "its obliques",
  obl_of: "oblique of",
  xcomp: "its open complements",
  xcomp_of: "open complement of",
};

/** @type {View} */
export const sketchView = {
  title: () => "Sketch",
  applies({ pattern, counted }, { index }) {
    if (!counted?.total || isSentenceMark(pattern)) return false;
    const [item, ...others] = itemsOf(pattern);
    const isOneToken = !others.length && !item.times && (counted.tokens?.length ?? 1) === 1;
    const isParsed = Boolean(index.text?.layers.head && index.text.layers.deprel);
    return isParsed && isOneToken && !["any", "group"].includes(item.kind);
  },
  async load(row, shown, signal) {
    const { client, index, reading, k } = shown;
    const test = await testOf(row, shown, signal);
    const node = `[${test}]`;
    /** @type {{total: number, partners: Partner[]}} */
    const { total, partners } = (await client.sketch([node], k, { ...reading, signal }))[0];
    const names = [...new Set(partners.map((partner) => partner.relation))];
    const relations = names.map((name) =>
      relation(
        partners.filter((partner) => partner.relation === name),
        test,
        (pattern) => toSentences(row, shown, "arc", [pattern]),
      ),
    );
    const rarer = relations.slice(RELATIONS_AT_FIRST);
    const table = () => [
      ["relation", "partner", "count", "logDice", "relation's count", "partner's count"].concat(
        "pattern",
        "index",
        "fingerprint",
      ),
      ...partners.map((partner) => [
        partner.relation,
        partner.partner,
        partner.count,
        partner.score,
        partner.relationCount,
        partner.partnerCount,
        partner.pattern,
        index.name,
        index.fingerprint,
      ]),
    ];
    const all = toSentences(row, shown, "arc", [node]);
    return [
      note(
        words(node),
        " counts ",
        all && link(all, formatNumber(total)),
        ". Its partners are ranked by logDice, and each leads to its sentences.",
      ),
      html("div", { class: "sketch" }, relations.slice(0, RELATIONS_AT_FIRST)),
      rarer.length > 0 &&
        html(
          "details",
          {},
          html("summary", {}, `Rarer relations: ${rarer.length}`),
          html("div", { class: "sketch" }, rarer),
        ),
      saveResult("sketch", shown, { table, details: { pattern: row.pattern, "asked as": node } }),
      codeButtons("sketch", { queries: [node], ...reading, k }),
    ];
  },
};

/** A word stands for its commonest lemma, so that `storms` has the sketch of `storm`.
 * @param {Row} row @param {Shown} shown @param {AbortSignal} signal
 */
async function testOf({ pattern }, { client, index, reading }, signal) {
  const [[item], layer] = [itemsOf(pattern), index.text?.layers.lemma ? "lemma" : "word"];
  if (item.kind === "condition") return item.test;
  if (item.kind === "choices")
    return `word="${item.choices.map((choice) => choice.expression).join("|")}"`;
  const asWord = `word="${expressionFor(item.kind === "word" ? item.text : pattern)}"`;
  const [{ top }] = await client.top([`[${asWord}]`], 1, { ...reading, by: layer, signal });
  return top.length ? `${layer}="${expressionFor(top[0].fill[0])}"` : asWord;
}

/**
 * @param {Partner[]} partners Of one relation. @param {string} test The word's.
 * @param {(pattern: string) => ReturnType<typeof toSentences>} sentencesOf
 */
function relation(partners, test, sentencesOf) {
  const { relation: name, relationCount } = partners[0];
  const [label, dependent] = [name.replace(/_of$/, ""), name.endsWith("_of") ? "" : "head."];
  const all = sentencesOf(`[deprel="${expressionFor(label)}" & ${dependent}(${test})]`);
  const bars = partners.map(({ partner, score, count, pattern }) => ({
    label: partner,
    value: score,
    figures: [score.toFixed(1), figure(count)],
    leadsTo: sentencesOf(pattern),
    figuresLeadTo: [undefined, sentencesOf(pattern)],
  }));
  const meaning = Object.hasOwn(MEANINGS, name) ? MEANINGS[name] : "";
  return html(
    "section",
    { "aria-label": name },
    html(
      "h3",
      {},
      meaning || name,
      " ",
      html(
        "span",
        { class: "faint" },
        meaning && `${name} · `,
        all && link(all, figure(relationCount)),
      ),
    ),
    barTable(["partner", "logDice", "count"], bars),
  );
}
