// A pattern's count and rate for each value of a field.

import { formatNumber, note } from "../shared/dom.js";
import { barTable } from "./charts.js";
import { codeButtons } from "./code.js";
import { figure, rate } from "./figures.js";
import { saveResult } from "./files.js";
import { fieldsOf } from "./filters.js";
import { chosenIn, menu, toSentences } from "./places.js";
import { ratesChart } from "./trend.js";

/** @import {FieldValue, View} from "./types.js" */

const MOST_BARS = 100;

/** @type {View} */
export const fieldsView = {
  title: () => "By field",
  applies: ({ counted }, { index }) => Boolean(counted?.total) && fieldsOf(index).length > 0,
  async load(row, shown, signal, offer) {
    const [{ pattern }, { client, index, reading }] = [row, shown];
    const fields = fieldsOf(index);
    const likeliest = fields.filter((field) => /^(genre|year|date\.year)$/i.test(field));
    const by = chosenIn("field", [...likeliest, ...fields]);
    offer(
      menu(
        "Field",
        "field",
        fields.map((field) => [field]),
        by,
      ),
    );
    /** @type {FieldValue[]} */
    const values = (await client.breakdown([pattern], by, { ...reading, signal }))[0];
    const bars = values.map(({ value, count, perMillion, wordTotal }) => {
      const sentences = count ? toSentences(row, shown, "value", [by, value]) : undefined;
      return {
        label: value,
        value: perMillion,
        figures: [rate(perMillion), figure(count), figure(wordTotal)],
        leadsTo: sentences,
        figuresLeadTo: [undefined, sentences],
      };
    });
    const areMany = bars.length > MOST_BARS;
    const listed = areMany ? bars.toSorted((a, b) => b.value - a.value).slice(0, MOST_BARS) : bars;
    const part = areMany
      ? `The ${MOST_BARS} highest rates of ${formatNumber(bars.length)}. The spreadsheet has them all.`
      : "";
    const caption = `Per million words, by ${by}`;
    const { plot, picture } = ratesChart(pattern, caption, bars, listed);
    const table = () => [
      [by, "per million", "count", "words", "pattern", "index", "fingerprint"],
      ...values.map(({ value, perMillion, count, wordTotal }) =>
        [value, perMillion, count, wordTotal].concat(pattern, index.name, index.fingerprint),
      ),
    ];
    return [
      plot,
      barTable([by, "per million", "count", "words"], listed),
      part && note(part),
      saveResult("breakdown", shown, {
        table,
        picture,
        caption: areMany && !plot ? `${caption}: the ${MOST_BARS} highest` : caption,
        details: { pattern, field: by },
      }),
      codeButtons("counts", { queries: [pattern], by, ...reading }, "breakdown"),
    ];
  },
};
