// Reads a pattern into its items, to tell what it can lead to. Only the server judges a pattern.

/**
 * @typedef {{text: string, isGlob: boolean, expression: string}} Choice
 * @typedef {{kind: "any"} | {kind: "word", text: string} | {kind: "choices", choices: Choice[]}
 *   | {kind: "condition", test: string} | {kind: "group", ways: Item[][]}} Part
 * @typedef {Part & {times?: [number, number]}} Item
 */

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[“„][^“”]*[”“]|‘[^’]*’`;
const CONDITION = new RegExp(
  String.raw`\[(?=(?:[\s!(]|head\.|child\.)*\w+\s*[!=]?=\s*["'“„‘])((?:${QUOTED}|[^\]"'“„‘])*)\]`,
  "iy",
);
const COUNTED = /\{(?=[\d,])(\d*)(,?)(\d*)\}/y;
const OPTIONAL = /\?(?=[\s|)]|$)/y;
const AFTER_A_GROUP = /(?=[\s()|[]|$)/y;
const REPEATED = /^(?!(?:\\\*|\[\]|\.)\{)(.*[^\\^_|])\{(?=[\d,])(\d*)(,?)(\d*)\}$/;
const TOKEN = /\S+/y;
const TOKEN_IN_A_GROUP = /(?:\\.|\([^\s()|]*\)|[^\s|)])+/y;
const SPACE = /\s*/y;

/** @param {string} pattern */
export const itemsOf = (pattern) => new Reader(pattern).sequence(false);

/** Whether it is only words, as a sentence is. @param {string} pattern */
export const isPlainText = (pattern) =>
  itemsOf(pattern).every((item) => item.kind === "word" && !item.times);

/** @param {string} pattern */
export const hasVariants = (pattern) =>
  itemsOf(pattern).some((item) => item.times || !["word", "any"].includes(item.kind));

/** A pattern's token that matches this word alone. @param {string} word */
export const literally = (word) => word.replace(/[\\*|()[\]{}]/g, "\\$&");

/** @param {string} token */
export const unescaped = (token) => token.replace(/\\(.)/g, "$1");

/** A condition's expression that matches this value alone. @param {string} value */
export const expressionFor = (value) => value.replace(/[\][\\.*+?(){}|^$"]/g, "\\$&");

class Reader {
  #text;
  #at = 0;
  /** Places of brackets that turned out to be ordinary text. */
  #notGroups = new Set();

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
  }

  /** @param {boolean} isInGroup @returns {Item[]} */
  sequence(isInGroup) {
    const items = [];
    while (this.#take(SPACE) && this.#at < this.#text.length) {
      if (isInGroup && "|)".includes(this.#text[this.#at])) break;
      items.push(this.#condition() ?? this.#group() ?? this.#token(isInGroup));
    }
    return items;
  }

  /** @param {RegExp} sticky */
  #take(sticky) {
    sticky.lastIndex = this.#at;
    const found = sticky.exec(this.#text);
    if (found) this.#at = sticky.lastIndex;
    return found;
  }

  /** @returns {Item | null} */
  #condition() {
    const found = this.#take(CONDITION);
    return found && { kind: "condition", test: found[1], times: this.#times() };
  }

  /** @returns {Item | null} */
  #group() {
    const start = this.#at;
    if (this.#text[start] !== "(" || this.#notGroups.has(start)) return null;
    const ways = [];
    do {
      this.#at += 1;
      ways.push(this.sequence(true));
    } while (this.#text[this.#at] === "|");
    if (this.#text[this.#at] === ")") {
      this.#at += 1;
      const [isCounted, times] = [this.#text[this.#at] === "{", this.#times()];
      const hasBar = ways.length > 1 || ways[0].some((item) => item.kind === "group");
      if ((hasBar || isCounted) && ways.flat().length && this.#take(AFTER_A_GROUP))
        return { kind: "group", ways, times };
    }
    this.#notGroups.add(start);
    this.#at = start;
    return null;
  }

  /** @returns {Item["times"]} */
  #times() {
    const found = this.#take(COUNTED);
    if (found) return timesOf(found.slice(1));
    return this.#take(OPTIONAL) ? [0, 1] : undefined;
  }

  /** @param {boolean} isInGroup @returns {Item} */
  #token(isInGroup) {
    const token = this.#take(isInGroup ? TOKEN_IN_A_GROUP : TOKEN)?.[0] ?? "";
    const repeated = token.match(REPEATED);
    return repeated ? { ...partOf(repeated[1]), times: timesOf(repeated.slice(2)) } : partOf(token);
  }
}

/** @param {string[]} written @returns {[number, number]} */
const timesOf = ([least, comma, most]) => [Number(least), Number(comma ? most : least)];

/** @param {string} token @returns {Part} */
function partOf(token) {
  if (token === "*") return { kind: "any" };
  /** @type {string[][]} */
  const spelled = [[]];
  for (const piece of token.match(/\\.|\*+|./gsu) ?? []) {
    if (piece === "|") spelled.push([]);
    else spelled[spelled.length - 1].push(piece);
  }
  const choices = spelled.map((pieces) => ({
    text: unescaped(pieces.join("")),
    isGlob: pieces.some((piece) => piece[0] === "*"),
    expression: pieces
      .map((piece) => (piece[0] === "*" ? ".*" : expressionFor(unescaped(piece))))
      .join(""),
  }));
  const isWord =
    /^\*+$/.test(token) ||
    choices.some((choice) => !choice.text) ||
    (choices.length === 1 && !choices[0].isGlob);
  return isWord ? { kind: "word", text: unescaped(token) } : { kind: "choices", choices };
}
