// What fills a pattern, and its variants: a chart that can be saved.

import { formatNumber, note } from "../shared/dom.js";
import { topRequest } from "./asking.js";
import { barPicture, barTable } from "./charts.js";
import { codeButtons } from "./code.js";
import { boundCell, figure, rate } from "./figures.js";
import { saveResult } from "./files.js";
import { hasVariants } from "./notation.js";
import { NO_VIEW, toSentences } from "./places.js";

/** @import {Filler, Row, Shown, Top, View} from "./types.js" */

/** @param {Top} counted */
export const hasFillers = ({ top, total }) =>
  top.some((filler) => filler.fill.length || filler.count < total);

/** @param {Filler} filler */
export const fillerText = ({ fill }) => fill.join(" ") || "(nothing)";

/** @type {View} */
export const variantsView = {
  title: () => "Variants",
  applies: ({ pattern, counted }) => Boolean(counted?.total) && hasVariants(pattern),
  async load(row, shown, signal) {
    const request = topRequest(shown);
    const [found] = await shown.client.variants([row.pattern], shown.k, { ...request, signal });
    const code = codeButtons("variants", { queries: [row.pattern], ...request });
    return [...listing("variant", row, shown, found), code];
  },
};

/** @param {"filler" | "variant"} kind @param {Row} row @param {Shown} shown @param {Top} found */
export function listing(kind, row, shown, { top, total, distinct, atLeast }) {
  const [{ pattern }, { index, size, layer }] = [row, shown];
  const bars = top.map((filler) => {
    const sentences = toSentences(row, shown, kind, filler.fill);
    const byItself = kind === "variant" ? { ...NO_VIEW, q: [filler.fill.join(" ")] } : undefined;
    return {
      label: fillerText(filler),
      value: Number(filler.count),
      figures: [
        figure(filler.count, filler.atLeast),
        // A share of a total that may be short would mislead.
        ...(atLeast ? [] : [`${((100 * Number(filler.count)) / Number(total)).toFixed(1)}%`]),
        rate(filler.perMillion ?? 0),
      ],
      leadsTo: sentences ?? byItself,
      figuresLeadTo: [sentences],
    };
  });
  const headings = [
    layer ? `${kind}, by ${layer}` : kind,
    "count",
    ...(atLeast ? [] : ["share"]),
    ...(size ? ["per million"] : []),
  ];
  const table = () => [
    [kind, "count", "count is", "per million", "pattern", "index", "fingerprint"],
    ...top.map((filler) => [
      filler.fill.join(" "),
      filler.count,
      boundCell(filler.atLeast),
      filler.perMillion ?? null,
      pattern,
      index.name,
      index.fingerprint,
    ]),
  ];
  const listed = `${formatNumber(top.length)} of ${figure(distinct, atLeast)} different ${kind}s`;
  return [
    barTable(headings, bars),
    note(
      listed,
      index.text ? ". Click one for its sentences." : ". This index keeps no sentences.",
    ),
    saveResult(`${kind}s`, shown, {
      table,
      layer,
      details: { pattern, listed },
      caption: `Counts, of ${figure(total, atLeast)} in all`,
      picture: (captions) => barPicture(pattern, captions, bars),
    }),
  ];
}
