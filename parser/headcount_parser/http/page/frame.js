// A drawing that is made to fit its room, and can be zoomed and saved.

import { button, fill, html } from "../shared/dom.js";
import { saveButtons } from "../shared/saving.js";

const ZOOMS = [0.25, 0.35, 0.5, 0.7, 1, 1.4, 2];
const SMALLEST_FIT = 0.85;
const ROOM_WHEN_SAVED = 1600;

export class Frame {
  element = html("div", { class: "drawing" });
  #zoom = ZOOMS.indexOf(1);
  #room = 0;
  #draw;
  #enliven;

  /**
   * @param {string} name
   * @param {(room: number) => SVGSVGElement} draw
   * @param {(drawing: SVGSVGElement) => void} enliven Called for each that goes on the page.
   */
  constructor(name, draw, enliven) {
    this.#draw = draw;
    this.#enliven = enliven;
    this.tools = saveButtons(name, { picture: () => draw(ROOM_WHEN_SAVED) });
    this.tools.prepend(
      button("−", () => this.#zoomBy(-1), { "aria-label": "Zoom out" }),
      button("+", () => this.#zoomBy(1), { "aria-label": "Zoom in" }),
    );
  }

  /** Draw it anew if its room has changed. */
  fit() {
    const room = this.element.clientWidth / ZOOMS[this.#zoom];
    if (!room || room === this.#room) return;
    this.#room = room;
    const drawing = this.#draw(room);
    const width = ZOOMS[this.#zoom] * drawing.viewBox.baseVal.width;
    drawing.style.setProperty("--width", `clamp(${SMALLEST_FIT * width}px, 100%, ${width}px)`);
    this.#enliven(drawing);
    fill(this.element, drawing);
  }

  /** @param {number} steps */
  #zoomBy(steps) {
    this.#zoom = Math.max(0, Math.min(ZOOMS.length - 1, this.#zoom + steps));
    this.fit();
  }
}
