// Asking for many things at once, so that a bad one costs only its own answer.

import { call } from "../shared/api.js";
import { Failure } from "../shared/task.js";

/** @import {Row, Shown} from "./types.js" */

const PATTERNS_A_REQUEST = 1000;
const ABOUT_THE_ITEMS = ["bad_query", "work_limit", "too_large"];

/**
 * Gives the items to `ask`, in parts where the server refuses. One refused alone gets an `error`.
 * @template {{error?: string}} Item
 * @param {Item[]} items @param {(items: Item[]) => Promise<void>} ask
 * @param {boolean} areQueries Then the server names the item at fault.
 */
export async function settle(items, ask, areQueries) {
  const parts = [items];
  for (let part = parts.pop(); part; part = parts.pop()) {
    try {
      if (part.length) await ask(part);
    } catch (error) {
      if (!(error instanceof Failure && ABOUT_THE_ITEMS.includes(error.code))) throw error;
      const isNamed = areQueries && error.code === "bad_query";
      if (isNamed && error.position === null) throw error;
      if (isNamed || part.length === 1) {
        const at = isNamed ? Number(error.position) : 0;
        part[at].error = error.message;
        parts.push(part.slice(at + 1), part.slice(0, at));
      } else {
        parts.push(part.slice(part.length >> 1), part.slice(0, part.length >> 1));
      }
    }
  }
}

/** The request behind the counts and fillers, without its queries. @param {Shown} shown */
export function topRequest({ reading, k, wordsOnly, index }) {
  return {
    ...reading,
    k,
    ...(wordsOnly && { words_only: true }),
    ...(1 in index.orders && { per_million: true }),
  };
}

/** Gives each of the rows its answer. @param {Shown} shown @param {AbortSignal} signal @param {(done: number) => void} progress */
export async function countRows(shown, signal, progress) {
  const rows = shown.rows.filter((row) => row.pattern);
  /** @param {Row[]} part */
  const ask = async (part) => {
    progress(rows.indexOf(part[0]));
    const queries = part.map((row) => row.pattern);
    const reply = await call("v1/top", { ...topRequest(shown), queries, explain: true }, signal);
    if (reply.word_total)
      shown.size = { words: reply.word_total, atLeast: reply.word_total_at_least };
    part.forEach((row, i) => {
      row.counted = {
        ...reply.results[i],
        perMillion: reply.per_million?.[i],
        atLeast: reply.at_least[i],
        fillersAtLeast: reply.fillers_at_least[i],
        reason: reply.reasons[i],
        remedy: reply.remedies[i],
        tokens: reply.tokens?.[i],
      };
    });
  };
  const size = Math.min(PATTERNS_A_REQUEST, shown.server.limits.max_queries);
  for (let start = 0; start < rows.length; start += size) {
    await settle(rows.slice(start, start + size), ask, true);
  }
}
