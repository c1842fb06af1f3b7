// What a result leads to: its variants, its collocates, its sentences, and other corpora.

import { amend, go, link, numberIn, readAddress } from "../shared/address.js";
import { inContext } from "../shared/client/headcount.js";
import { asSentence, byId, formatNumber, html, note, table, words } from "../shared/dom.js";
import { saveButtons } from "../shared/saving.js";
import { Failure } from "../shared/task.js";
import { barPicture, barTable, trendPicture } from "./charts.js";
import { codeButtons } from "./code.js";
import { boundCell, figure, longestIn, rate, versionOf } from "./figures.js";
import { listing } from "./listings.js";

/**
 * @import {Collocate, Compared, Count, Row, Shown} from "./types.js"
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
  const { client, reading, k, size } = shown;
  const options = { ...reading, k, per_million: Boolean(size) };
  const [found] = await client.variants([pattern], k, { ...options, signal });
  const code = codeButtons("variants", { queries: [pattern], ...options });
  return [...listing("variant", pattern, shown, found), code];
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
  const { client, index, reading, k, wordsOnly } = shown;
  const ranking = rankingOf(row, shown);
  if (!ranking.left && !ranking.right) throw new Failure("Choose some words before or after.", "");
  const options = { ...reading, ...ranking, k, min_count: MIN_COUNT, words_only: wordsOnly };
  /** @type {Collocate[]} */
  const found = (await client.collocates([row.pattern], k, { ...options, signal }))[0].top;
  if (!found.length) return note(`No word stands there ${MIN_COUNT} times or more.`);
  const measure = MEASURES[ranking.measure];
  const bars = found.map((collocate) => ({
    label: collocate.word,
    value: collocate.score,
    figures: [
      `${collocate.scoreApproximate ? "about " : ""}${collocate.score.toFixed(2)}`,
      figure(collocate.count, collocate.atLeast),
      figure(collocate.wordCount, collocate.wordCountAtLeast),
    ],
  }));
  const headings = ["collocate", measure, "together", "in all"];
  const cells = () => [
    [...headings, "together is", "pattern", "before", "after", "index", "fingerprint"].concat(
      "in all is",
      "score is",
    ),
    ...found.map((collocate) => [
      collocate.word,
      collocate.score,
      collocate.count,
      collocate.wordCount,
      boundCell(collocate.atLeast),
      row.pattern,
      ranking.left,
      ranking.right,
      index.name,
      index.fingerprint,
      boundCell(collocate.wordCountAtLeast),
      collocate.scoreApproximate ? "approximate" : "exact",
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
    codeButtons("collocates", { queries: [row.pattern], ...options }),
  ];
}

/** @type {View["load"]} */
async function examples({ pattern, counted }, { client, reading, index }, signal) {
  const pages = Math.ceil(Number(counted?.total) / EXAMPLES_A_PAGE);
  const page = numberIn("page", 1, pages, 1);
  const offset = (page - 1) * EXAMPLES_A_PAGE;
  const options = { ...reading, k: EXAMPLES_A_PAGE, offset };
  /** @type {{total: Count, examples: {tokens: string[], start: number, end: number, joined: number[], source: string}[]}} */
  const found = (await client.examples([pattern], options.k, { ...options, signal }))[0];
  const lines = found.examples.map((example) => [...inContext(example), example.source]);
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
    codeButtons("examples", { queries: [pattern], ...options }),
  ];
}

/**
 * One index that can't answer fails a whole comparison. Asking each alone shows which. The rest
 * are then asked together, so that they treat letter case alike; an index's last entry holds.
 * @param {string} pattern @param {string[]} indexes @param {Shown} shown @param {AbortSignal} signal
 * @returns {Promise<Compared[]>}
 */
async function compare(pattern, indexes, shown, signal) {
  if (!indexes.length) return [];
  const { ignore_case, tokenize } = shown.reading;
  const options = { indexes, ignore_case, tokenize, errors: "report", signal };
  const found = await shown.client.compare([pattern], options);
  if (found[0]) return found[0];
  if (indexes.length === 1) return [failed(indexes[0], found.errors[0].message)];
  const alone = [];
  for (const version of indexes) alone.push(...(await compare(pattern, [version], shown, signal)));
  const able = alone.filter((corpus) => !corpus.error).map(fullName);
  if (able.length === indexes.length) return alone;
  return [...alone, ...(await compare(pattern, able, shown, signal))];
}

/** @param {string} version @param {string} error @returns {Compared} */
function failed(version, error) {
  const [name, fingerprint] = version.split("@");
  return { name, fingerprint, error };
}

/** @param {{name: string, fingerprint: string}} index */
const fullName = ({ name, fingerprint }) => `${name}@${fingerprint}`;

/** @type {View["load"]} */
async function corpora({ pattern }, shown, signal) {
  const { server, index, reading } = shown;
  const current = server.indexes.filter((other) =>
    other.name === index.name ? other === index : other.current,
  );
  const newest = current.map(fullName).sort();
  const given = readAddress().getAll("across");
  const across = given.length ? given : newest;
  amend({ across });
  const served = new Set(server.indexes.map(fullName));
  const asked = across.filter((version) => served.has(version));
  const found = await compare(pattern, asked, shown, signal);
  const all = across.map(
    (version) =>
      found.findLast((corpus) => fullName(corpus) === version) ??
      failed(version, "this version is not served to you"),
  );
  const bars = all.map((corpus) => ({
    label: corpus.name,
    value: corpus.perMillion ?? 0,
    figures: corpus.error
      ? []
      : [
          rate(corpus.perMillion ?? 0),
          figure(corpus.count ?? 0, corpus.atLeast),
          figure(corpus.wordTotal ?? 0, corpus.wordTotalAtLeast),
        ],
    remark: (corpus.error || corpus.note) && asSentence(corpus.error ?? corpus.note ?? ""),
    leadsTo: corpus.error
      ? undefined
      : { ...NO_VIEW, index: corpus.name, fingerprint: corpus.fingerprint },
  }));
  const periods = bars.filter((bar) => /^\d{4}s?$/.test(bar.label) && bar.figures.length);
  const caption = `Per million words${all.some((corpus) => corpus.atLeast) ? ", from lower bounds" : ""}`;
  const cells = () => [
    ["index", "per million", "count", "count is", "words", "note", "pattern", "fingerprint"],
    ...all.map((corpus) => [
      corpus.name,
      corpus.perMillion ?? null,
      corpus.count ?? null,
      corpus.error ? null : boundCell(corpus.atLeast),
      corpus.wordTotal ?? null,
      corpus.error ?? corpus.note ?? null,
      pattern,
      corpus.fingerprint,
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
    codeButtons("compare", {
      queries: [pattern],
      indexes: all.filter((corpus) => !corpus.error).map(fullName),
      ignore_case: reading.ignore_case,
      tokenize: reading.tokenize,
    }),
  ];
}
