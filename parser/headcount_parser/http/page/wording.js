// Words and numbers, as the page's sentences give them.

import { html, words } from "../shared/dom.js";

/** @param {import("../shared/dom.js").Child} text */
export const quoted = (text) => html("span", {}, "‘", html("b", {}, words(text)), "’");

/** @param {number} number */
export const roughly = (number) => number.toLocaleString("en", { maximumSignificantDigits: 2 });

/** @param {number} number */
export function signed(number) {
  const size = Math.abs(number).toFixed(2);
  return Number(size) ? `${number < 0 ? "−" : "+"}${size}` : size;
}
