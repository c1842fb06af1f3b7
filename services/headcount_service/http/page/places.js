// Where the page's links lead, as changes to the address.

import { go, readAddress } from "../shared/address.js";
import { html } from "../shared/dom.js";

/** @import {Row, Shown} from "./types.js" */

/** The address's parameters that belong to a list of sentences. */
export const NO_SENTENCES = { only: null, pick: null, page: null, sort: null };

/** Those that belong to one view. The counts do not depend on them. */
export const NO_VIEW = {
  ...NO_SENTENCES,
  view: null,
  of: null,
  left: null,
  right: null,
  measure: null,
  across: null,
  field: null,
};

/** @param {Row} row @param {string | null} view */
export const toView = ({ line }, view) => ({ ...NO_VIEW, view, of: line });

/**
 * The sentences behind a count, where the index has them. The view's own settings stay, to go back to.
 * @param {Row} row @param {Shown} shown
 * @param {string | null} only One of the NARROWINGS. @param {string[]} pick
 */
export function toSentences(row, { index }, only = null, pick = []) {
  if (!index.text || !row.counted?.total) return undefined;
  return { ...(only ? NO_SENTENCES : NO_VIEW), view: "examples", of: row.line, only, pick };
}

/** The address's value, if it is one of these. @param {string} name @param {string[]} choices */
export const chosenIn = (name, choices) =>
  choices.find((choice) => choice === readAddress().get(name)) ?? choices[0];

/**
 * A menu for one of the address's parameters. Changing it starts from the first page.
 * @param {string} label @param {string} name @param {string[][]} choices Values with their texts.
 * @param {string | number} chosen
 */
export function menu(label, name, choices, chosen) {
  const options = choices.map(
    ([value, text = value]) => new Option(text, value, false, value === `${chosen}`),
  );
  const select = html("select", { id: name }, options);
  select.addEventListener("change", () => go({ [name]: select.value || null, page: null }));
  return html("label", {}, `${label} `, select);
}
