// What fills a pattern, and its variants: a chart that can be saved.

import { formatNumber, note } from "../shared/dom.js";
import { saveButtons } from "../shared/saving.js";
import { barPicture, barTable } from "./charts.js";
import { boundCell, figure, rate, versionOf } from "./figures.js";

/** @import {Filler, Shown, Top} from "./types.js" */

/** @param {Top} counted */
export const hasFillers = ({ top, total }) =>
  top.some((filler) => filler.fill.length || filler.count < total);

/** @param {Filler} filler */
export const fillerText = ({ fill }) => fill.join(" ") || "(nothing)";

/**
 * @param {"filler" | "variant"} kind @param {string} pattern @param {Shown} shown
 * @param {Top} found
 */
export function listing(kind, pattern, { index, size }, { top, total, distinct, atLeast }) {
  const bars = top.map((filler) => ({
    label: fillerText(filler),
    value: Number(filler.count),
    figures: [
      figure(filler.count, filler.atLeast),
      // A share of a total that may be short would mislead.
      ...(atLeast ? [] : [`${((100 * Number(filler.count)) / Number(total)).toFixed(1)}%`]),
      rate(filler.perMillion ?? 0),
    ],
    leadsTo: kind === "variant" ? { q: [filler.fill.join(" ")], view: null, of: null } : undefined,
  }));
  const headings = [kind, "count", ...(atLeast ? [] : ["share"]), ...(size ? ["per million"] : [])];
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
  const caption = `Counts in ${versionOf(index)}, of ${figure(total, atLeast)} in all`;
  return [
    barTable(headings, bars),
    note(`${formatNumber(top.length)} of ${figure(distinct, atLeast)} different ${kind}s`),
    saveButtons(`${kind}s`, { table, picture: () => barPicture(pattern, caption, bars) }),
  ];
}
