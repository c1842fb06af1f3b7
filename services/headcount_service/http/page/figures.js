// Figures in words.

import { formatNumber } from "../shared/dom.js";

/** @import {Count, Index, Shown} from "./types.js" */

/** @param {Count} count @param {boolean} [atLeast] */
export const figure = (count, atLeast) => `${atLeast ? "at least " : ""}${formatNumber(count)}`;

/** @param {number} perMillion */
export const rate = (perMillion) =>
  perMillion.toLocaleString(
    "en",
    perMillion < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

/** @param {boolean} [atLeast] */
export const boundCell = (atLeast) => (atLeast ? "at least" : "exact");

/** @param {Index} index */
export const versionOf = ({ name, fingerprint }) => `${name} ${fingerprint.slice(0, 8)}`;

/** @param {Index} index */
export const longestIn = ({ text, orders }) =>
  text ? 256 : Math.max(...Object.keys(orders).map(Number));

/** Those that fillers can be grouped by. @param {Index} index */
export const layersOf = ({ text }) =>
  Object.keys(text?.layers ?? {}).filter((name) => name !== "head");

/** @param {Shown} shown */
export function describe({ index, size, reading }) {
  const { name, orders, words, lowercase, fingerprint, text } = index;
  return [
    `${name}: ${formatNumber(words)} distinct tokens`,
    size &&
      `rates are per million of ${figure(size.words, size.atLeast)} words${reading.where ? " in these documents" : ""}, without punctuation`,
    `patterns of ${text ? `up to ${longestIn(index)}` : Object.keys(orders).join(", ")} tokens`,
    layersOf(index).length > 0 && `layers: ${layersOf(index).join(", ")}`,
    lowercase ? "lower-cased" : "case kept",
    describePruning(Object.values(orders)),
    `fingerprint ${fingerprint}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Index["orders"][string][]} orders */
function describePruning(orders) {
  if (orders.every((order) => order.exact === "all")) return "no cut-off";
  if (orders.some((order) => order.exact === "none"))
    return "summed from counts that lack rare n-grams";
  const cutOff = Math.max(...orders.map((order) => order.min_count));
  return `rare n-grams dropped${cutOff > 1 ? ` (cut-off up to ${formatNumber(cutOff)})` : ""}`;
}
