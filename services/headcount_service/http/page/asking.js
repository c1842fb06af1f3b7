// The request for the counts and fillers of the page's patterns.

/** @import {Shown} from "./types.js" */

// Each request has its own allowance of remedies for zeros.
const PATTERNS_A_REQUEST = 1000;

/** The request behind the counts and fillers, without its queries. @param {Shown} shown */
export function topRequest({ reading, k, wordsOnly, layer, index }) {
  return {
    ...reading,
    k,
    ...(wordsOnly && { words_only: true }),
    ...(layer && { by: layer }),
    ...(1 in index.orders && { per_million: true }),
  };
}

/**
 * Gives each of the rows its answer or its error.
 * @param {Shown} shown @param {AbortSignal} signal @param {(done: number) => void} progress
 */
export async function countRows(shown, signal, progress) {
  const rows = shown.rows.filter((row) => row.pattern);
  const options = { ...topRequest(shown), explain: true, errors: "report", signal };
  for (let start = 0; start < rows.length; start += PATTERNS_A_REQUEST) {
    progress(start);
    const part = rows.slice(start, start + PATTERNS_A_REQUEST);
    const patterns = part.map((row) => row.pattern);
    const found = await shown.client.top(patterns, shown.k, options);
    for (const [at, row] of part.entries()) row.counted = found[at];
    for (const { position, message } of found.errors) part[position].error = message;
  }
  const { wordTotal, wordTotalAtLeast } = rows.find((row) => row.counted)?.counted ?? {};
  if (wordTotal) shown.size = { words: wordTotal, atLeast: wordTotalAtLeast };
}
