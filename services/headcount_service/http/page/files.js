// Saving a result. Every file says what was asked, with which switches, and of which index.

import { saveButtons } from "../shared/saving.js";
import { versionOf } from "./figures.js";
import { describeWhere } from "./filters.js";

/**
 * @import {Forms} from "../shared/saving.js"
 * @import {Cell} from "../shared/workbook.js"
 * @import {Shown} from "./types.js"
 * @typedef {object} Result
 * @property {Forms["table"]} table
 * @property {(captions: string[]) => SVGSVGElement} [picture]
 * @property {string} [caption] What the picture's figures are.
 * @property {Record<string, Cell>} [details] What was asked besides the switches.
 * @property {string} [layer] The one that its rows are grouped by.
 */

/** @param {string} name @param {Shown} shown @param {Result} result */
export function saveResult(name, shown, { table, picture, caption = "", details = {}, layer }) {
  const { index, reading, wordsOnly } = shown;
  const isLiteral = !(reading.tokenize ?? Boolean(index.tokenizer));
  const documents = describeWhere(reading.where);
  const asked = () => [
    ["question", name],
    ...Object.entries(details),
    ["index", index.name],
    ["fingerprint", index.fingerprint],
    ["documents", documents || "all"],
    ["ignore case", yesOrNo(reading.ignore_case)],
    ["words only", yesOrNo(wordsOnly)],
    ["literal", yesOrNo(isLiteral)],
    ["grouped by", layer ?? "word"],
  ];
  const settings = [
    `Index ${versionOf(index)}`,
    documents && `only ${documents}`,
    reading.ignore_case && "ignoring case",
    wordsOnly && "words only",
    reading.tokenize !== undefined && (isLiteral ? "literal" : "tokenized"),
    layer && `by ${layer}`,
  ];
  const captions = [caption, settings.filter(Boolean).join(" · ")];
  return saveButtons(name, { table, asked, picture: picture && (() => picture(captions)) });
}

/** @param {boolean} [isOn] */
const yesOrNo = (isOn) => (isOn ? "yes" : "no");
