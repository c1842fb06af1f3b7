// The text box. What is typed and not yet asked outlives a reload, a link and the Back button.

import { visit } from "./address.js";

export class Draft {
  #field;
  #key = "";
  #isSubmitted = false;

  /** @param {HTMLTextAreaElement} field */
  constructor(field) {
    this.#field = field;
    field.addEventListener("input", () => this.#keep());
  }

  /** Show the address's text, or what was typed over it on this visit. @param {string} asked */
  follow(asked) {
    const key = `draft ${location.pathname} ${visit() || asked}`;
    if (key !== this.#key && !this.#isSubmitted) {
      const typedEarly = !this.#key && this.#field.value;
      this.#field.value = sessionStorage.getItem(key) ?? (typedEarly || asked);
    }
    this.#key = key;
    this.#isSubmitted = false;
  }

  /** The box's text is about to be asked, and stays as it is. */
  submit() {
    sessionStorage.removeItem(this.#key);
    this.#isSubmitted = true;
  }

  #keep() {
    try {
      sessionStorage.setItem(this.#key, this.#field.value);
    } catch {
      // The storage is full. The text is still in the box.
    }
  }
}

/** @param {KeyboardEvent} event */
export const isPlainEnter = (event) =>
  event.key === "Enter" && !event.shiftKey && !event.isComposing;
