// A pattern's shapes: `can't|may *{0,1}` has `ca n't`, `ca n't *`, `may` and `may *`.

import { expressionFor, itemsOf, literally } from "./notation.js";

/**
 * @import {Choice, Item} from "./notation.js"
 * @import {Shown} from "./types.js"
 * @typedef {object} Slot
 * @property {"fixed" | "wildcard" | "term"} role A filler has the last two; a variant, the last.
 * @property {string} written As a pattern.
 * @property {string} [test] A term's condition. A sentence mark has none.
 * @property {string[]} [tokens] Those of a fixed word, which may be several.
 * @typedef {Slot[]} Shape
 * @typedef {(word: string) => string[]} Split
 */

/** @param {string} token */
export const isSentenceMark = (token) => /^<\/?s>$/i.test(token);

/** @param {Shape} shape */
export const lengthOf = (shape) => shape.reduce((sum, slot) => sum + (slot.tokens?.length ?? 1), 0);

/** @param {Shape} shape */
export const writtenShape = (shape) => shape.map((slot) => slot.written).join(" ");

/** For a pattern that the server has counted. @param {string} pattern @param {Shown} shown @param {AbortSignal} signal */
export async function shapesOf(pattern, { client, reading }, signal) {
  const items = itemsOf(pattern);
  const typed = [...new Set(wordsIn(items))];
  const options = { tokenize: reading.tokenize, errors: "report", signal };
  const found = await client.countsWithBounds(typed.map(literally), options);
  const tokens = new Map(typed.map((word, at) => [word, found[at]?.tokens]));
  return shapesOfRun(items, (word) => tokens.get(word) ?? [word], false);
}

/** @param {Item[]} items @returns {string[]} */
function wordsIn(items) {
  return items.flatMap((item) => {
    if (item.kind === "group") return item.ways.flatMap(wordsIn);
    if (item.kind === "choices")
      return item.choices.filter((choice) => !choice.isGlob).map((choice) => choice.text);
    return item.kind === "word" ? [item.text] : [];
  });
}

/** @param {Item[]} items @param {Split} split @param {boolean} isInGroup @returns {Shape[]} */
function shapesOfRun(items, split, isInGroup) {
  return items
    .map((item) => {
      const shapes = shapesOfPart(item, split, isInGroup || Boolean(item.times));
      return item.times ? repeated(shapes, item.times) : shapes;
    })
    .reduce(product, [[]]);
}

/** @param {Item} item @param {Split} split @param {boolean} isTerm @returns {Shape[]} */
function shapesOfPart(item, split, isTerm) {
  switch (item.kind) {
    case "any":
      return [[{ role: "wildcard", written: "*" }]];
    case "condition":
      return [[term(item.test)]];
    case "group":
      return merged(item.ways.flatMap((way) => shapesOfRun(way, split, true)));
    case "choices":
      return merged(item.choices.map((choice) => shapeOfChoice(choice, split)));
    default:
      if (isTerm) return [split(item.text).map(termForToken)];
      return [[{ role: "fixed", written: literally(item.text), tokens: split(item.text) }]];
  }
}

/** @param {Choice} choice @param {Split} split */
const shapeOfChoice = ({ text, isGlob, expression }, split) =>
  isGlob ? [term(`word="${expression}"`)] : split(text).map(termForToken);

/** @param {string} test @returns {Slot} */
const term = (test) => ({ role: "term", written: `[${test}]`, test });

/** @param {string} token @returns {Slot} */
export const termForToken = (token) =>
  isSentenceMark(token)
    ? { role: "term", written: token.toUpperCase() }
    : term(`word="${expressionFor(token)}"`);

/** Alternatives of one token share a slot, so that the shapes stay few. @param {Shape[]} shapes */
function merged(shapes) {
  const single = shapes.filter((shape) => shape.length === 1 && shape[0].test);
  if (single.length < 2) return shapes;
  const either = term(single.map(([slot]) => slot.test).join(" | "));
  return [[either], ...shapes.filter((shape) => !single.includes(shape))];
}

/** @param {Shape[]} shapes @param {[number, number]} times */
function repeated(shapes, [least, most]) {
  /** @type {Shape[][]} */
  const powers = [[[]]];
  while (powers.length <= most) powers.push(product(powers[powers.length - 1], shapes));
  return powers.slice(least).flat();
}

/** @param {Shape[]} starts @param {Shape[]} ends */
function product(starts, ends) {
  const joined = starts.flatMap((start) => ends.map((end) => [...start, ...end]));
  return [...new Map(joined.map((shape) => [writtenShape(shape), shape])).values()];
}
