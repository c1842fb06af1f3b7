// One kind of request, with a status of its own: at work, waiting, or failed.

import { asSentence, button, fill, html, reveal } from "./dom.js";

const PATIENCE_MS = 4000;
// Of the window. On a phone, the form alone fills it.
const SHARE_FOR_A_FAILURE = 0.45;

export class Task {
  element = html("div", { class: "status" });
  #running = new AbortController();

  /**
   * Run `work` in place of any earlier one.
   * @param {string} label
   * @param {(signal: AbortSignal, say: (label: string) => void) => Promise<void>} work
   */
  async run(label, work) {
    this.stop();
    const { signal } = this.#running;
    const text = html("span", {}, label);
    const busy = html("p", { class: "busy", role: "status" }, text);
    /** @param {string} message @param {import("./dom.js").Child} [remedy] */
    const fail = (message, remedy) => {
      this.stop();
      const again = remedy ?? button("Try again", () => this.run(label, work));
      fill(this.element, html("p", { class: "error", role: "alert" }, message, " ", again));
      reveal(this.element, SHARE_FOR_A_FAILURE);
    };
    const waiting = setTimeout(() => {
      const stop = button("Stop", () => fail("Stopped."));
      busy.append(" The server is taking its time. ", stop);
    }, PATIENCE_MS);
    fill(this.element, busy);
    try {
      await work(signal, (progress) => text.replaceChildren(progress));
      if (!signal.aborted) fill(this.element);
    } catch (error) {
      // The client's `reason` is its message without the query's position.
      const { message, reason, remedy } = /** @type {Failure & {reason?: string}} */ (error);
      if (!signal.aborted) fail(asSentence(reason ?? message), remedy);
    } finally {
      clearTimeout(waiting);
    }
  }

  stop() {
    this.#running.abort();
    this.#running = new AbortController();
    fill(this.element);
  }
}

export class Failure extends Error {
  /**
   * @param {string} message
   * @param {import("./dom.js").Child} [remedy] Offered in place of trying again.
   */
  constructor(message, remedy) {
    super(message);
    this.remedy = remedy;
  }
}
