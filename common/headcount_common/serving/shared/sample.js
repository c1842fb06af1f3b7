// Words that an index really has, for examples that find something in any language.

/**
 * @import {Client} from "./client/headcount.js"
 * @typedef {{orders: Record<string, unknown>}} Index
 */

const PLAIN = /^[\p{L}\p{M}\p{N}]+$/u;
// The very commonest words are too dull for an example.
const DULL_RANKS = 50;
const LETTERS_OF_A_GOOD_WORD = 5;

/**
 * The commonest runs of up to three plain words that start with one fairly common word.
 * @param {Client} client @param {Index} index @param {AbortSignal} signal
 * @returns {Promise<string[][]>}
 */
export async function sampleRuns(client, { orders }, signal) {
  /** @param {(string | null)[]} slots @param {number} k @returns {Promise<string[][]>} */
  const plainFills = async (slots, k) => {
    const options = { words_only: true, errors: "report", signal };
    /** @type {{fill: string[]}[]} */
    const top = (await client.top([slots], k, options))[0]?.top ?? [];
    return top.map(({ fill }) => fill).filter((fill) => fill.every((word) => PLAIN.test(word)));
  };
  const lengths = Object.keys(orders).map(Number);
  const common = await plainFills(Array(lengths[0]).fill(null), 4 * DULL_RANKS);
  const isGood = (/** @type {string[]} */ [word]) => word.length >= LETTERS_OF_A_GOOD_WORD;
  const seed = common.slice(DULL_RANKS).find(isGood) ?? common.find(isGood) ?? common[0];
  if (!seed) return [];
  for (const length of [3, 2].filter((length) => lengths.includes(length))) {
    const fills = await plainFills([seed[0], ...Array(length - 1).fill(null)], 30);
    if (fills.length) return fills.map((fill) => [seed[0], ...fill]);
  }
  return [seed];
}
