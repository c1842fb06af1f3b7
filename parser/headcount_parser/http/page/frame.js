// A drawing that is made to fit its room, and can be zoomed and saved.

import { button, fill, html, note } from "../shared/dom.js";
import { saveButtons } from "../shared/saving.js";

const ZOOMS = [0.25, 0.35, 0.5, 0.7, 1, 1.4, 2];

export class Frame {
  #view = html("div", { class: "drawing" });
  #overflowNote = Object.assign(note("Scroll sideways for the rest."), { hidden: true });
  element = html("div", {}, this.#view, this.#overflowNote);
  #zoom = ZOOMS.indexOf(1);
  #room = 0;
  #draw;
  #enliven;
  #smallestFit;

  /**
   * @param {string} name
   * @param {object} drawing
   * @param {(room: number) => SVGSVGElement} drawing.draw
   * @param {() => SVGSVGElement} drawing.picture The one to save.
   * @param {(drawing: SVGSVGElement) => unknown} drawing.enliven Called for each that goes on the page.
   * @param {number} drawing.smallestFit How far it may shrink, before it is scrolled instead.
   */
  constructor(name, { draw, picture, enliven, smallestFit }) {
    this.#draw = draw;
    this.#enliven = enliven;
    this.#smallestFit = smallestFit;
    this.tools = saveButtons(name, { picture });
    this.tools.prepend(
      button("−", () => this.#zoomBy(-1), { "aria-label": "Zoom out" }),
      button("+", () => this.#zoomBy(1), { "aria-label": "Zoom in" }),
    );
  }

  /** Draw it anew if its room has changed. */
  fit() {
    const room = this.#view.clientWidth / ZOOMS[this.#zoom];
    if (!room || room === this.#room) return;
    this.#room = room;
    const drawing = this.#draw(room);
    const width = ZOOMS[this.#zoom] * drawing.viewBox.baseVal.width;
    drawing.style.setProperty("--width", `clamp(${this.#smallestFit * width}px, 100%, ${width}px)`);
    this.#enliven(drawing);
    fill(this.#view, drawing);
    this.#overflowNote.hidden = this.#view.scrollWidth <= this.#view.clientWidth;
  }

  redraw() {
    this.#room = 0;
    this.fit();
  }

  /** @param {number} steps */
  #zoomBy(steps) {
    this.#zoom = Math.max(0, Math.min(ZOOMS.length - 1, this.#zoom + steps));
    this.fit();
  }
}
