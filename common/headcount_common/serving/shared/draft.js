// The text box. What is typed and not yet asked outlives a reload, a link and the Back button.

export class Draft {
  #field;
  /** The address's text, which the draft began as. @type {string | undefined} */
  #asked;

  /** @param {HTMLTextAreaElement} field */
  constructor(field) {
    this.#field = field;
    field.addEventListener("input", () => this.#keep());
  }

  /** Follow the address, unless it still has the same text. @param {string} asked */
  follow(asked) {
    if (asked === this.#asked) return;
    const typedEarly = this.#asked === undefined && this.#field.value;
    this.#asked = asked;
    this.#field.value = sessionStorage.getItem(this.#key) ?? (typedEarly || asked);
  }

  /** The box's text is about to be asked, in this form. @param {string} asked */
  submit(asked) {
    sessionStorage.removeItem(this.#key);
    this.#asked = asked;
    sessionStorage.removeItem(this.#key);
  }

  get #key() {
    return `draft ${location.pathname} ${this.#asked}`;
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
