// The examples at /docs, in the words of an index that this server has.

import { connect } from "./api.js";
import { sampleRuns } from "./sample.js";

/**
 * @typedef {{name: string, current: boolean, lowercase: boolean, orders: Record<string, unknown>,
 *   text: {layers: {head?: string[]}} | null}} Index
 */

/** @param {string} path @param {string[]} names Its fields'. @param {AbortSignal} signal */
export async function fieldsForThisServer(path, names, signal) {
  /** @type {{indexes: Index[], default?: string | null}} */
  const served = await connect().request("/v1/indexes", undefined, { signal });
  const current = served.indexes.filter((index) => index.current);
  const usual = current.filter((index) => index.name === served.default);
  const route = path.replace("/v1/", "");
  const chosen = [...usual, ...current].find((index) => canAnswer(index, route)) ?? current[0];
  if (!chosen) return {};
  const [run] = await sampleRuns(connect({ index: chosen.name }), chosen, signal);
  const reference = current.findLast(
    (index) => index !== chosen && index.lowercase === chosen.lowercase,
  );
  const fields = {
    index: chosen.name,
    reference: (reference ?? chosen).name,
    ...(run && inTheseWords(route, run)),
  };
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
}

/** @param {Index} index @param {string} route */
function canAnswer({ text }, route) {
  if (route === "sketch") return Boolean(text?.layers.head);
  return Boolean(text) || !["examples", "overlap"].includes(route);
}

/** More fields than the route has. @param {string} route @param {string[]} run */
function inTheseWords(route, run) {
  const [word, last] = [run[0], run[run.length - 1]];
  const slots = run.map((token, at) => (at === 1 ? null : token));
  const pattern = slots.map((slot) => slot ?? "*").join(" ");
  /** @type {Record<string, object>} */
  const special = {
    variants: { queries: [[`${[...word].slice(0, 3).join("")}*`, ...run.slice(1, 2)].join(" ")] },
    collocates: { queries: [word], min_count: 1 },
    sketch: { queries: [`[word="${word}"]`] },
    compare: { queries: [word] },
    overlap: { n: run.length },
  };
  return {
    q: [pattern],
    queries: [pattern, slots],
    first: [word],
    second: [last],
    sentences: [run.join(" ")],
    ...special[route],
  };
}
