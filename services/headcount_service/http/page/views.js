// What a result leads to: its variants, its collocates, its sentences, and other corpora.

import { amend, go, link, numberIn, readAddress } from "../shared/address.js";
import { call } from "../shared/api.js";
import { asSentence, byId, formatNumber, html, note, table, words } from "../shared/dom.js";
import { saveButtons } from "../shared/saving.js";
import { Failure } from "../shared/task.js";
import { settle } from "./asking.js";
import { barPicture, barTable, trendPicture } from "./charts.js";
import { codeButtons } from "./code.js";
import { boundCell, figure, longestIn, rate, versionOf } from "./figures.js";
import { listing } from "./listings.js";

/**
 * @import {Collocate, Count, Row, Shown} from "./types.js"
 * @import {Child} from "../shared/dom.js"
 * @typedef {object} View
 * @property {string} title
 * @property {(row: Row, shown: Shown) => boolean} applies
 * @property {(row: Row, shown: Shown) => Child} [controls]
 * @property {(row: Row, shown: Shown, signal: AbortSignal) => Promise<Child>} load
 */

const MEASURES = {
  logdice: "logDice",
  mi: "mutual information",
  tscore: "t-score",
  loglikelihood: "log-likelihood",
};
const MIN_COUNT = 5;
const EXAMPLES_A_PAGE = 20;

/** The address's parameters that belong to one view. */
export const NO_VIEW = {
  view: null,
  of: null,
  left: null,
  right: null,
  measure: null,
  page: null,
  across: null,
};

/** @type {Record<string, View>} */
export const VIEWS = {
  variants: {
    title: "Variants",
    applies: ({ pattern }) => /[^\s\\][*|]|\*\S/.test(pattern),
    load: variants,
  },
  collocates: {
    title: "Collocates",
    applies: (row, shown) => 1 in shown.index.orders && widestWindow(row, shown) > 0,
    controls: windowControls,
    load: collocates,
  },
  examples: { title: "Examples", applies: (_, { index }) => index.text !== null, load: examples },
  corpora: {
    title: "Across corpora",
    applies: (_, { server }) => server.indexes.filter((index) => index.current).length > 1,
    load: corpora,
  },
};

/** @type {View["load"]} */
async function variants({ pattern }, shown, signal) {
  const request = {
    ...shown.reading,
    queries: [pattern],
    k: shown.k,
    per_million: Boolean(shown.size),
  };
  const reply = await call("v1/variants", request, signal);
  const bounds = { atLeast: reply.at_least[0], fillersAtLeast: reply.fillers_at_least[0] };
  const found = { ...reply.results[0], ...bounds };
  return [...listing("variant", pattern, shown, found), codeButtons("variants", request)];
}

/** @param {Row} row @param {Shown} shown */
function widestWindow({ pattern, counted }, { index }) {
  const tokens = counted?.tokens ?? pattern.split(" ");
  const lengths = tokens.map((token) => Number(token?.match(/^\*\{(?:\d*,)?(\d+)\}$/)?.[1] ?? 1));
  return Math.min(4, longestIn(index) - lengths.reduce((sum, length) => sum + length, 0));
}

/** @param {Row} row @param {Shown} shown */
function rankingOf(row, shown) {
  const [widest, measure] = [widestWindow(row, shown), readAddress().get("measure") ?? ""];
  return {
    left: numberIn("left", 0, widest, widest),
    right: numberIn("right", 0, widest, widest),
    measure: /** @type {keyof typeof MEASURES} */ (
      Object.hasOwn(MEASURES, measure) ? measure : "logdice"
    ),
  };
}

/** @param {Row} row @param {Shown} shown */
function windowControls(row, shown) {
  const ranking = rankingOf(row, shown);
  const places = Array.from({ length: widestWindow(row, shown) + 1 }, (_, n) => [`${n}`, `${n}`]);
  /** @param {string} label @param {keyof typeof ranking} name @param {string[][]} choices */
  const choice = (label, name, choices) => {
    const options = choices.map(
      ([value, text]) => new Option(text, value, false, value === `${ranking[name]}`),
    );
    const select = html("select", { id: name }, options);
    select.addEventListener("change", () => go({ [name]: select.value }));
    return html("label", {}, `${label} `, select);
  };
  return html(
    "div",
    { class: "row" },
    choice("Words before", "left", places),
    choice("Words after", "right", places),
    choice("Rank by", "measure", Object.entries(MEASURES)),
  );
}

/** @type {View["load"]} */
async function collocates(row, shown, signal) {
  const { index, reading, k, wordsOnly } = shown;
  const ranking = rankingOf(row, shown);
  if (!ranking.left && !ranking.right) throw new Failure("Choose some words before or after.", "");
  const request = {
    ...reading,
    ...ranking,
    queries: [row.pattern],
    k,
    min_count: MIN_COUNT,
    words_only: wordsOnly,
  };
  const reply = await call("v1/collocates", request, signal);
  /** @type {Collocate[]} */
  const found = reply.results[0].top;
  if (!found.length) return note(`No word stands there ${MIN_COUNT} times or more.`);
  const [atLeast, measure] = [reply.collocates_at_least[0], MEASURES[ranking.measure]];
  const bars = found.map((own) => ({
    label: own.word,
    value: own.score,
    figures: [
      `${own.score_approximate ? "about " : ""}${own.score.toFixed(2)}`,
      figure(own.count, atLeast),
      figure(own.word_count, Boolean(own.word_count_at_least)),
    ],
  }));
  const headings = ["collocate", measure, "together", "in all"];
  const cells = () => [
    [...headings, "together is", "pattern", "before", "after", "index", "fingerprint"].concat(
      "in all is",
      "score is",
    ),
    ...found.map((own) => [
      own.word,
      own.score,
      own.count,
      own.word_count,
      boundCell(atLeast),
      row.pattern,
      ranking.left,
      ranking.right,
      index.name,
      index.fingerprint,
      boundCell(Boolean(own.word_count_at_least)),
      own.score_approximate ? "approximate" : "exact",
    ]),
  ];
  const caption = `${measure}, ${ranking.left} before and ${ranking.right} after, in ${versionOf(index)}`;
  return [
    barTable(headings, bars),
    note(`Of the words that stand there ${MIN_COUNT} times or more, within the sentence.`),
    saveButtons("collocates", {
      table: cells,
      picture: () => barPicture(`Collocates of ${row.pattern}`, caption, bars),
    }),
    codeButtons("collocates", request),
  ];
}

/** @type {View["load"]} */
async function examples({ pattern, counted }, { reading, index }, signal) {
  const pages = Math.ceil(Number(counted?.total) / EXAMPLES_A_PAGE);
  const page = numberIn("page", 1, pages, 1);
  const offset = (page - 1) * EXAMPLES_A_PAGE;
  const request = { ...reading, queries: [pattern], k: EXAMPLES_A_PAGE, offset };
  /** @type {{total: Count, examples: {tokens: string[], start: number, end: number, source: string}[]}} */
  const found = (await call("v1/examples", request, signal)).results[0];
  const lines = found.examples.map(({ tokens, start, end, source }) => [
    ...[[0, start], [start, end], [end]].map((range) => tokens.slice(...range).join(" ")),
    source,
  ]);
  const rows = lines.map(([before, match, after, source]) =>
    html(
      "tr",
      {},
      html("td", {}, words(before), " "),
      html("td", {}, html("mark", {}, words(match)), " ", words(after)),
      html("td", { class: "faint" }, source),
    ),
  );
  const cells = () => [
    ["before", "match", "after", "source", "index", "fingerprint"],
    ...lines.map((line) => [...line, index.name, index.fingerprint]),
  ];
  const range = `${formatNumber(offset + 1)} to ${formatNumber(offset + rows.length)}`;
  return [
    table(["before", "match", "source"], rows, "concordance"),
    html(
      "p",
      { class: "row faint" },
      `${range} of ${formatNumber(found.total)}, in a fixed random order`,
      page > 1 && link({ page: page - 1 }, "Previous", { id: "previous" }),
      page < pages && link({ page: page + 1 }, "Next", { id: "next" }),
    ),
    saveButtons("examples", { table: cells }),
    codeButtons("examples", request),
  ];
}

/**
 * @typedef {{name: string, fingerprint: string, error?: string, count?: Count, rate?: number,
 *   atLeast?: boolean, words?: Count, wordsAtLeast?: boolean, note?: string}} Corpus
 * @type {View["load"]}
 */
async function corpora({ pattern }, { server, index, reading }, signal) {
  const current = server.indexes.filter((own) =>
    own.name === index.name ? own === index : own.current,
  );
  const newest = current.map((own) => `${own.name}@${own.fingerprint}`).sort();
  const given = readAddress().getAll("across");
  const across = given.length ? given : newest;
  amend({ across });
  /** @type {Corpus[]} */
  const all = across.map((version) => {
    const [name, fingerprint] = version.split("@");
    const isServed = server.indexes.some(
      (own) => own.name === name && own.fingerprint === fingerprint,
    );
    return { name, fingerprint, error: isServed ? undefined : "this version is not served to you" };
  });
  const { ignore_case, tokenize } = reading;
  /** @param {Corpus[]} part */
  const request = (part) => {
    const indexes = part.map((own) => `${own.name}@${own.fingerprint}`);
    return { queries: [pattern], indexes, ignore_case, tokenize };
  };
  /** @param {Corpus[]} part */
  const ask = async (part) => {
    const reply = await call("v1/compare", request(part), signal);
    const { counts, per_million, at_least, notes } = reply.results[0];
    for (const [i, own] of part.entries()) {
      Object.assign(own, {
        count: counts[i],
        rate: per_million[i],
        atLeast: at_least[i],
        words: reply.indexes[i].word_total,
        wordsAtLeast: reply.indexes[i].word_total_at_least,
        note: notes[i] ?? undefined,
      });
    }
  };
  await settle(
    all.filter((own) => !own.error),
    ask,
    false,
  );
  const bars = all.map((own) => ({
    label: own.name,
    value: own.rate ?? 0,
    figures: own.error
      ? []
      : [
          rate(own.rate ?? 0),
          figure(own.count ?? 0, Boolean(own.atLeast)),
          figure(own.words ?? 0, Boolean(own.wordsAtLeast)),
        ],
    remark: (own.error || own.note) && asSentence(own.error ?? own.note ?? ""),
    leadsTo: own.error ? undefined : { ...NO_VIEW, index: own.name, fingerprint: own.fingerprint },
  }));
  const periods = bars.filter((bar) => /^\d{4}s?$/.test(bar.label) && bar.figures.length);
  const caption = `Per million words${all.some((own) => own.atLeast) ? ", from lower bounds" : ""}`;
  const cells = () => [
    ["index", "per million", "count", "count is", "words", "note", "pattern", "fingerprint"],
    ...all.map((own) => [
      own.name,
      own.rate ?? null,
      own.count ?? null,
      own.error ? null : boundCell(Boolean(own.atLeast)),
      own.words ?? null,
      own.error ?? own.note ?? null,
      pattern,
      own.fingerprint,
    ]),
  ];
  const isTrend = periods.length > 2;
  const picture = () =>
    isTrend ? trendPicture(pattern, caption, periods) : barPicture(pattern, caption, bars);
  const room = byId("results").clientWidth - 34;
  return [
    isTrend && html("div", { class: "plot" }, trendPicture("", caption, periods, room)),
    barTable(["index", "per million", "count", "words"], bars),
    `${across}` !== `${newest}` &&
      note(
        "The server has other versions or indexes by now. ",
        link({ across: null }, "Compare those"),
      ),
    saveButtons("corpora", { table: cells, picture }),
    codeButtons("compare", request(all.filter((own) => !own.error))),
  ];
}
