// A sentence, coloured by how much each token surprises the index's language model.

import { link } from "../shared/address.js";
import { HeadcountError } from "../shared/client/headcount.js";
import { html, note, table, words } from "../shared/dom.js";
import { barPicture } from "./charts.js";
import { codeButtons } from "./code.js";
import { rate } from "./figures.js";
import { saveResult } from "./files.js";
import { isPlainText, literally, unescaped } from "./notation.js";
import { NO_VIEW } from "./places.js";
import { isSentenceMark } from "./shapes.js";

/**
 * @import {Row, Score, Shown, View} from "./types.js"
 * @typedef {{token: string, log10: number, bits: number, ngram: string[], isUnknown: boolean}} Scored
 */

const FEWEST_WORDS = 3;
const DARKEST_BITS = 20;
/** Stupid Backoff gives no probabilities, so its bits are no surprisal. */
const WORDING = {
  "kneser-ney": { title: "Surprisal", model: "Kneser-Ney", darker: "more surprising" },
  "stupid-backoff": { title: "Penalty", model: "Stupid Backoff", darker: "a worse fit" },
};

/** @param {Row} row */
const isSentence = ({ pattern }) =>
  pattern.split(" ").length >= FEWEST_WORDS && isPlainText(pattern);

/** The index's kind of model, if it has one and a row could use it.
 * @param {Shown} shown @param {AbortSignal} signal @returns {Promise<Shown["model"]>}
 */
export async function modelFor({ client, index, rows }, signal) {
  if (!rows.some(isSentence)) return undefined;
  const request = { sentences: [], index: index.name, fingerprint: index.fingerprint };
  try {
    return (await client.request("/v1/scores", request, { signal })).model;
  } catch (error) {
    if (error instanceof HeadcountError) return undefined;
    throw error;
  }
}

/** @type {View} */
export const scoresView = {
  title: ({ model = "stupid-backoff" }) => WORDING[model].title,
  applies: (row, { model }) => Boolean(model) && isSentence(row),
  async load({ pattern }, shown, signal) {
    const { client, index } = shown;
    // The model is of the whole index, and has no switch but this one.
    const { where, ignore_case, ...reading } = shown.reading;
    const sentence = unescaped(pattern);
    /** @type {Score} */
    const score = (await client.scores([sentence], { ...reading, signal }))[0];
    const [scored, { title, model, darker }] = [tokensOf(score), WORDING[score.model]];
    const measure = title.toLowerCase();
    const total = `${bitsOf(score.total).toFixed(1)} bits in all`;
    const caption = `${title} in bits, under ${model} of order ${score.order}`;
    const bars = scored.map(({ token, bits }) => ({
      label: token,
      value: bits,
      figures: [bits.toFixed(1)],
    }));
    const cells = () => [
      ["token", measure, "log10", "n-gram", "unknown", "index", "fingerprint"],
      ...scored.map(({ token, bits, log10, ngram, isUnknown }) =>
        [token, bits, log10, ngram.join(" "), isUnknown ? "yes" : "no"].concat(
          index.name,
          index.fingerprint,
        ),
      ),
    ];
    const isUnsplit =
      !index.tokenizer &&
      !reading.tokenize &&
      scored.some(({ token, isUnknown }) => isUnknown && /\p{L}\p{P}/u.test(token));
    return [
      isUnsplit &&
        html(
          "p",
          { class: "reason" },
          "This index's text came split into tokens, and yours is split only at spaces. ",
          link({ tokenize: true }, "Tokenize it"),
        ),
      html("p", { class: "scored", dir: "auto" }, scored.map(coloured)),
      note(
        `${caption}: stronger colour is ${darker}. ${total}`,
        score.perplexity ? `; perplexity ${rate(score.perplexity)}.` : ".",
        scored.some((token) => token.isUnknown) && " The index lacks the underlined words.",
        (where || ignore_case) && " Scores are of the whole index, and do not ignore case.",
      ),
      html(
        "details",
        {},
        html("summary", {}, "The n-gram behind each score"),
        table(
          ["token", measure, "longest n-gram found"],
          scored.map((token) => detail(token, shown)),
        ),
      ),
      saveResult(
        "scores",
        { ...shown, reading, wordsOnly: false },
        {
          table: cells,
          caption,
          details: { sentence, model, order: score.order },
          picture: (captions) => barPicture(sentence, captions, bars),
        },
      ),
      codeButtons("scores", { sentences: [sentence], ...reading }),
    ];
  },
};

/** @param {number} log10 */
const bitsOf = (log10) => 0 - log10 / Math.log10(2);

/** With the last sentence's end, where the index scores ends. @param {Score} score @returns {Scored[]} */
function tokensOf({ tokens, log10, lengths, unknown }) {
  const history = ["<S>"];
  return [...tokens, "</S>"].flatMap((token, at) => {
    history.push(token);
    const ngram = unknown[at] || !lengths[at] ? [] : history.slice(-lengths[at]);
    if (isSentenceMark(token)) history.push("<S>");
    if (isSentenceMark(token) && !lengths[at]) return [];
    return [{ token, log10: log10[at], bits: bitsOf(log10[at]), ngram, isUnknown: unknown[at] }];
  });
}

/** @param {Scored} scored */
function coloured({ token, bits, isUnknown }) {
  const made = html(
    "span",
    { class: isUnknown ? "token unknown" : "token" },
    isSentenceMark(token) ? html("i", {}, "end") : words(token),
    html("small", {}, bits.toFixed(1)),
  );
  made.style.setProperty("--strength", `${Math.min(1, bits / DARKEST_BITS)}`);
  return made;
}

/** @param {Scored} scored @param {Shown} shown */
function detail({ token, bits, ngram }, { index }) {
  const counted = {
    ...NO_VIEW,
    q: [ngram.map(literally).join(" ")],
    view: index.text && "examples",
    where: null,
    ignore_case: null,
    // These are tokens already, and `No.` would be split again.
    literal: Boolean(index.tokenizer),
    tokenize: null,
  };
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, words(token)),
    html("td", {}, bits.toFixed(2)),
    html("td", {}, ngram.length ? link(counted, words(ngram.join(" "))) : "none"),
  );
}
