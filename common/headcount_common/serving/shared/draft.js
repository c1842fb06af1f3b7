// The text box. What is typed and not yet asked outlives a reload, a link and the Back button.

import { visit } from "./address.js";

const PREFIX = "draft ";
/** Says which draft is in the box, and over which text it was typed. */
const SHOWN = `${PREFIX}shown at ${location.pathname}`;

/** @type {Draft[]} */
const drafts = [];

export class Draft {
  #field;
  #key = "";
  #asked = "";
  #isSubmitted = false;

  /** @param {HTMLTextAreaElement} field */
  constructor(field) {
    this.#field = field;
    field.addEventListener("input", () => this.#keep());
    drafts.push(this);
  }

  /** Show the address's text, or what was typed over it on this visit. @param {string} asked */
  follow(asked) {
    const [key, isFirst] = [`${PREFIX}${location.pathname} ${visit() || asked}`, !this.#key];
    const isOtherVisit = key !== this.#key && !this.#isSubmitted;
    [this.#key, this.#asked, this.#isSubmitted] = [key, asked, false];
    if (!isOtherVisit) return;
    const kept = (isFirst ? ofLostVisit(asked) : null) ?? sessionStorage.getItem(key);
    const typed = kept ?? ((isFirst && this.#field.value) || null);
    this.#field.value = typed ?? asked;
    if (typed === null) sessionStorage.removeItem(SHOWN);
    else this.#keep();
  }

  /** The box's text is about to be asked, and stays as it is. */
  submit() {
    sessionStorage.removeItem(this.#key);
    sessionStorage.removeItem(SHOWN);
    this.#isSubmitted = true;
  }

  #keep() {
    try {
      sessionStorage.setItem(this.#key, this.#field.value);
      sessionStorage.setItem(SHOWN, JSON.stringify({ key: this.#key, asked: this.#asked }));
    } catch {
      // The storage is full. The text is still in the box.
    }
  }
}

/**
 * After a reload that fails, the browser keeps the address but drops the visit's number.
 * @param {string} asked
 */
function ofLostVisit(asked) {
  const shown = JSON.parse(sessionStorage.getItem(SHOWN) ?? "{}");
  return !visit() && shown.asked === asked ? sessionStorage.getItem(shown.key) : null;
}

/** All that the tab has kept. The address must have been emptied. */
export function forgetDrafts() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
  }
  for (const draft of drafts) draft.follow("");
}

/** @param {KeyboardEvent} event */
export const isPlainEnter = (event) =>
  event.key === "Enter" && !event.shiftKey && !event.isComposing;
