// The pattern that matches just the sentences behind one row of a table.

import { Failure } from "../shared/task.js";
import { windowOf } from "./collocates.js";
import { expressionFor, unescaped } from "./notation.js";
import { isSentenceMark, shapesOf, termForToken, writtenShape } from "./shapes.js";

/**
 * @import {Shape, Slot} from "./shapes.js"
 * @import {FieldValue, Shown} from "./types.js"
 * @typedef {object} Narrowed
 * @property {string} pattern
 * @property {Record<string, string[]>} [where]
 * @property {string} [layer] The one that the row's values are of.
 * @property {string} [caveat] Why the number of matches may not be the row's count.
 * @typedef {object} Narrowing
 * @property {string | null} view The one that lists such rows.
 * @property {(picked: string[]) => string} label
 * @property {(picked: string[], pattern: string, shown: Shown, signal: AbortSignal) => Promise<Narrowed>} narrow
 */

const YEAR_OR_MONTH = /^\d{4}([-/]\d\d?)?$/;

/** By the address's `only`. The row's own values are its `pick`. @type {Record<string, Narrowing>} */
export const NARROWINGS = {
  filler: {
    view: null,
    label: (fill) => `with the filler “${fill.join(" ")}”`,
    narrow: fittingEachShape(withFiller),
  },
  variant: {
    view: "variants",
    label: (tokens) => `of the variant “${tokens.join(" ")}”`,
    narrow: fittingEachShape(asVariant),
  },
  collocate: {
    view: "collocates",
    label: ([word]) => `with “${word}” nearby`,
    narrow: nearby,
  },
  word: {
    view: "collocates",
    label: ([word]) => `of “${word}” anywhere`,
    narrow: async ([word = ""], _, shown) => ({
      pattern: `[${testFor(word, shown)}]`,
      layer: shown.layer,
    }),
  },
  arc: {
    view: "sketch",
    label: ([pattern]) => `of ${pattern}`,
    narrow: async ([pattern = ""]) => ({ pattern }),
  },
  value: {
    view: "fields",
    label: ([field, value]) => `where ${field} is ${value}`,
    narrow: withValue,
  },
};

/**
 * @param {(shape: Shape, picked: string[], shown: Shown) => (string | null)[] | null} fit
 * Gives the narrowed slots, or a null where the shape can't have these values.
 * @returns {Narrowing["narrow"]}
 */
function fittingEachShape(fit) {
  return async (picked, pattern, shown, signal) => {
    const ways = (await shapesOf(pattern, shown, signal))
      .map((shape) => fit(shape, picked, shown))
      .filter((slots) => slots?.length && !slots.includes(null))
      .map((slots) => slots?.join(" ") ?? "");
    if (!ways.length) throw new Failure("The pattern has no such match.", "");
    return { pattern: anyOf(ways), layer: shown.layer };
  };
}

/** @param {Shape} shape @param {string[]} fill @param {Shown} shown */
function withFiller(shape, fill, shown) {
  if (shape.filter((slot) => slot.role !== "fixed").length !== fill.length) return null;
  let next = 0;
  return shape.map((slot) =>
    slot.role === "fixed" ? slot.written : holding(slot, fill[next++], shown),
  );
}

/** @param {Shape} shape @param {string[]} variant @param {Shown} shown */
function asVariant(shape, variant, shown) {
  const rest = [...variant];
  const slots = shape.map((slot) => {
    if (!rest.length || (rest[0] === "*") !== (slot.role === "wildcard")) return null;
    if (slot.tokens) return takeFixed(slot.tokens.join(""), rest);
    const token = unescaped(rest.shift() ?? "");
    return slot.role === "term" ? holding(slot, token, shown) : slot.written;
  });
  return rest.length ? null : slots;
}

/** Take the tokens that spell a fixed word. `No.` is one in some variants, and two in others.
 * @param {string} word @param {string[]} rest
 */
function takeFixed(word, rest) {
  const taken = [];
  while (rest.length && !isAlike(taken.join(""), word)) taken.push(unescaped(rest.shift() ?? ""));
  return isAlike(taken.join(""), word) ? writtenShape(taken.map(termForToken)) : null;
}

const isAlike = (/** @type {string} */ one, /** @type {string} */ other) =>
  one.localeCompare(other, "en", { sensitivity: "base" }) === 0;

/** The server then tells whether the value passes the slot's own test.
 * @param {Slot} slot @param {string} value @param {Shown} shown
 */
function holding({ role, written, test }, value, shown) {
  if (isSentenceMark(value)) return role === "wildcard" || written === value ? value : null;
  if (role === "wildcard") return `[${testFor(value, shown)}]`;
  return test ? `[${testFor(value, shown)} & (${test})]` : null;
}

/** Rows keep their spellings apart, even where the pattern ignores case.
 * @param {string} value @param {Shown} shown
 */
function testFor(value, { layer, reading }) {
  const expression = expressionFor(value);
  return `${layer ?? "word"}="${reading.ignore_case ? `(?-i:${expression})` : expression}"`;
}

/** @type {Narrowing["narrow"]} */
async function nearby([word = ""], pattern, shown, signal) {
  const shapes = await shapesOf(pattern, shown, signal);
  const { left, right } = windowOf(shapes, shown);
  const [node, collocate] = [anyOf(shapes.map(writtenShape)), `[${testFor(word, shown)}]`];
  const ways = [
    left ? [`${collocate} *{0,${left - 1}} ${node}`] : [],
    right ? [`${node} *{0,${right - 1}} ${collocate}`] : [],
  ];
  const caveat = "A stretch that holds two such pairs is listed once.";
  return { pattern: anyOf(ways.flat()), layer: shown.layer, caveat };
}

/** As a filter, the date `2011` also chooses `2011-05-04`, which has a row of its own.
 * @type {Narrowing["narrow"]}
 */
async function withValue([field = "", value = ""], pattern, { client, reading }, signal) {
  const where = { ...reading.where, [field]: [value] };
  if (!YEAR_OR_MONTH.test(value)) return { pattern, where };
  /** @type {FieldValue[]} */
  const chosen = (await client.breakdown([pattern], field, { ...reading, where, signal }))[0];
  const hasOthers = chosen.some((other) => other.count && other.value !== value);
  const caveat = hasOthers ? `${value} also takes in the dates within it.` : undefined;
  return { pattern, where, caveat };
}

/** @param {string[]} ways */
function anyOf(ways) {
  const distinct = [...new Set(ways)];
  return distinct.length === 1 ? distinct[0] : `(${distinct.join(" | ")})`;
}
