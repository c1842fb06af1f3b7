// The words around a pattern.

import { numberIn } from "../shared/address.js";
import { note } from "../shared/dom.js";
import { Failure } from "../shared/task.js";
import { barPicture, barTable } from "./charts.js";
import { codeButtons } from "./code.js";
import { boundCell, figure, longestIn } from "./figures.js";
import { saveResult } from "./files.js";
import { itemsOf } from "./notation.js";
import { chosenIn, menu, toSentences } from "./places.js";
import { lengthOf, shapesOf } from "./shapes.js";

/**
 * @import {Shape} from "./shapes.js"
 * @import {Collocate, Row, Shown, View} from "./types.js"
 */

/** @type {Record<string, string>} */
const MEASURES = {
  logdice: "logDice",
  mi: "mutual information",
  tscore: "t-score",
  loglikelihood: "log-likelihood",
};
const MIN_COUNT = 5;
const WIDEST = 4;

/** The address's window, within what the index holds beside the longest shape.
 * @param {Shape[]} shapes @param {Shown} shown
 */
export function windowOf(shapes, { index }) {
  const room = longestIn(index) - Math.max(...shapes.map(lengthOf));
  const widest = Math.max(0, Math.min(WIDEST, room));
  return {
    widest,
    left: numberIn("left", 0, widest, widest),
    right: numberIn("right", 0, widest, widest),
  };
}

/** @type {View} */
export const collocatesView = {
  title: () => "Collocates",
  applies({ pattern, counted }, { index }) {
    const length = (counted?.tokens ?? itemsOf(pattern)).length;
    return Boolean(counted?.total) && 1 in index.orders && length < longestIn(index);
  },
  async load(row, shown, signal, offer) {
    const { client, reading, k, wordsOnly, layer } = shown;
    const { widest, left, right } = windowOf(await shapesOf(row.pattern, shown, signal), shown);
    if (!widest) return note("This index holds no n-grams that are longer than this pattern.");
    const measure = chosenIn("measure", Object.keys(MEASURES));
    const places = Array.from({ length: widest + 1 }, (_, place) => [`${place}`]);
    offer(
      menu("Words before", "left", places, left),
      menu("Words after", "right", places, right),
      menu("Rank by", "measure", Object.entries(MEASURES), measure),
    );
    if (!left && !right) throw new Failure("Choose some words before or after.", "");
    const ranking = { left, right, measure, min_count: MIN_COUNT };
    const request = { ...reading, ...ranking, k, words_only: wordsOnly, by: layer };
    const [{ top }] = await client.collocates([row.pattern], k, { ...request, signal });
    if (!top.length) return note(`No word stands there ${MIN_COUNT} times or more.`);
    return [
      ...chart(top, row, shown, ranking),
      codeButtons("collocates", { queries: [row.pattern], ...request }),
    ];
  },
};

/**
 * @param {Collocate[]} found @param {Row} row @param {Shown} shown
 * @param {{left: number, right: number, measure: string}} ranking
 */
function chart(found, row, shown, { left, right, measure }) {
  const [{ pattern }, { index }] = [row, shown];
  const bars = found.map((collocate) => {
    const together = toSentences(row, shown, "collocate", [collocate.word]);
    return {
      label: collocate.word,
      value: collocate.score,
      figures: [
        `${collocate.scoreApproximate ? "about " : ""}${collocate.score.toFixed(2)}`,
        figure(collocate.count, collocate.atLeast),
        figure(collocate.wordCount, collocate.wordCountAtLeast),
      ],
      leadsTo: together,
      figuresLeadTo: [undefined, together, toSentences(row, shown, "word", [collocate.word])],
    };
  });
  const headings = ["collocate", MEASURES[measure], "together", "in all"];
  const table = () => [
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
      pattern,
      left,
      right,
      index.name,
      index.fingerprint,
      boundCell(collocate.wordCountAtLeast),
      collocate.scoreApproximate ? "approximate" : "exact",
    ]),
  ];
  return [
    barTable(headings, bars),
    note(`Of the words that stand there ${MIN_COUNT} times or more, within the sentence.`),
    saveResult("collocates", shown, {
      table,
      layer: shown.layer,
      details: {
        pattern,
        "words before": left,
        "words after": right,
        "ranked by": MEASURES[measure],
        "least count": MIN_COUNT,
      },
      caption: `${MEASURES[measure]}, ${left} before and ${right} after`,
      picture: (captions) => barPicture(`Collocates of ${pattern}`, captions, bars),
    }),
  ];
}
